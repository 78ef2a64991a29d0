// Writes src/protocol.ts from the pydantic models. With --check, it fails if the file is out of date.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";

const file = "src/protocol.ts";
const schema = JSON.parse(execFileSync("python", ["../scripts/protocol_schema.py"], { encoding: "utf8" }));
const types = await compile(schema, "Protocol", {
  additionalProperties: false,
  bannerComment: "// Generated from shared/reposketch_shared/protocol by `npm run protocol`. Do not edit.",
});
if (!process.argv.includes("--check")) {
  writeFileSync(file, types);
} else if (readFileSync(file, "utf8").replaceAll("\r\n", "\n") !== types) {
  console.error(`${file} is out of date: run \`npm run protocol -w extension\`.`);
  process.exitCode = 1;
}

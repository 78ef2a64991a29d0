// Bundles the extension, its webviews and its tests into dist/.
import { buildSync } from "esbuild";

const common = { bundle: true, logLevel: "warning", external: ["vscode", "playwright-core"] };
buildSync({ ...common, entryPoints: ["src/extension.ts"], outdir: "dist", platform: "node", minify: true });
buildSync({
  ...common,
  entryPoints: ["webview/*.ts", "webview/*.css"],
  outdir: "dist/webview",
  minify: true,
});
buildSync({
  ...common,
  entryPoints: ["test/*.ts"],
  outdir: "dist/test",
  platform: "node",
  sourcemap: "inline",
});
buildSync({
  ...common,
  entryPoints: ["test/model/extension.ts"],
  outdir: "test/model/dist",
  platform: "node",
});

// The script behind the test extension's model: it answers for the "Library" template. For tests only.
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

const TODO = '    raise NotImplementedError("TODO")';
const TREE =
  ".\n└── shop\n    ├── __init__.py\n    ├── cart.py  # from shop.prices import with_tax;\n    └── prices.py";
const SKETCHES: Record<string, string> = {
  "shop/prices.py": `"""Single prices, in whole cents."""


def with_tax(cents: int, rate: int = 20) -> int:
    """Add rate percent, and round down."""
${TODO}


def cheapest(prices: list[int]) -> int:
    """The lowest of the prices."""
${TODO}`,
  "shop/cart.py": `from shop.prices import with_tax


def total(prices: list[int]) -> int:
    """The sum of the prices, with tax."""
${TODO}`,
  "shop/receipt.py": `from shop.cart import total


def receipt(prices: list[int]) -> str:
    """One line for the till."""
${TODO}`,
};

export class ScriptedModel {
  readonly prompts: string[] = [];
  /** By function. A test changes them as it goes. */
  readonly bodies: Record<string, string> = {
    with_tax: "def with_tax(cents, rate):\n    return cents * (100 + rate) // 100",
    cheapest:
      'def cheapest(prices):\n    if not prices:\n        raise ValueError("no prices")\n    return min(prices)',
    total: "def total(prices):\n    return with_tax(sum(prices))",
    receipt: 'def receipt(prices):\n    return f"{total(prices) / 100:.2f}"',
  };
  /** While it is set, a reply stops half-way, and waits here. */
  isHolding = false;
  readonly held: { response: ServerResponse; finish: () => void }[] = [];
  private readonly server = createServer(async (request, response) => {
    const prompt = Buffer.concat(await request.toArray()).toString();
    this.prompts.push(prompt);
    const reply = `\`\`\`python\n${this.answer(prompt.trimEnd().split("\n\n").at(-1) ?? "")}\n\`\`\``;
    const finish = () => void response.end(reply.slice(-12));
    response.write(reply.slice(0, -12));
    if (this.isHolding) this.held.push({ response, finish });
    else finish();
  });

  async start(): Promise<string> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/`;
  }

  release(): void {
    this.isHolding = false;
    for (const { finish } of this.held.splice(0)) finish();
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private answer(instruction: string): string {
    if (instruction.startsWith("List the files")) return TREE;
    const sketched = /sketch of (\S+):/.exec(instruction)?.[1];
    if (sketched) return SKETCHES[sketched] ?? "";
    if (instruction.includes("pytest")) return "";
    return Object.entries(this.bodies)
      .flatMap(([name, body]) => (instruction.includes(`\`${name}\``) ? [body] : []))
      .join("\n\n\n");
  }
}

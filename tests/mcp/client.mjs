// @ts-check
// Uses a router through the official TypeScript client, and prints what it saw as JSON.
// Arguments: `http URL TOKEN`, or `stdio BINARY REPOSITORY`.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CallToolResultSchema, ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [kind = "", target = "", detail = ""] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1.0.0" }, { capabilities: { elicitation: {} } });

/** @type {string[]} */
const questions = [];
client.setRequestHandler(ElicitRequestSchema, ({ params }) =>
  questions.push(params.message) > 1 ? { action: "accept", content: { confirm: true } } : { action: "decline" },
);

await client.connect(
  kind === "http"
    ? new StreamableHTTPClientTransport(new URL(target), {
        requestInit: { headers: { Authorization: `Bearer ${detail}` } },
      })
    : new StdioClientTransport({ command: target, args: ["-C", detail, "mcp"] }),
);

/**
 * @param {string} name
 * @param {Record<string, unknown>} input
 * @param {Record<string, unknown>} meta
 */
async function call(name, input, meta = {}) {
  const result = CallToolResultSchema.parse(await client.callTool({ name, arguments: input, _meta: meta }));
  const text = result.content.map((block) => (block.type === "text" ? block.text : "")).join("");
  const error = /** @type {{confirmation?: string} | undefined} */ (result["_meta"]?.["skillquay/error"]);
  return { text, value: result.structuredContent, token: error?.confirmation };
}

const { tools } = await client.listTools();
const { resources } = await client.listResources();
const file = await client.readResource({ uri: resources[0]?.uri ?? "" });
const payments = [await call("pay", { sum: 7 }), await call("pay", { sum: 7 })];
const token = payments[0]?.token;

console.log(
  JSON.stringify({
    tools: tools.map((tool) => tool.name),
    sum: (await call("math_add", { a: 2, b: 3 })).value,
    invalid: (await call("math_add", { a: "two" })).text,
    unknown: await call("subtract", {}).catch((error) => error.code),
    payments: payments.map((payment) => payment.text),
    questions,
    confirmed: token && (await call("pay", { sum: 7 }, { "skillquay/confirmation": token })).text,
    contrast: (await call("color_contrast", { foreground: "#000000", background: "#ffffff" })).value,
    file: file.contents[0],
    prompt: (await client.getPrompt({ name: "packing" })).messages[0]?.content,
  }),
);
await client.close();

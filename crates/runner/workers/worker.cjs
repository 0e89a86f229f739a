// @ts-check
// Loads one handler and answers calls to it, one at a time.
// The runner's `worker.rs` describes the frames.
"use strict";

const { writeSync } = require("node:fs");
const { pathToFileURL } = require("node:url");

/**
 * @typedef {"input" | "context" | "rest" | { property: string }} Parameter
 * @typedef {{ bundle: string, module: string, function: string, parameters: Parameter[] }} Setup
 * @typedef {(input: any, context: any) => unknown} Call
 */

const [RESULT, FAILURE] = ["R", "F"];
const replies = Number(process.argv.pop());
const requests = process.stdin;
// A handler may replace these, or change the prototypes behind them, for its own purposes.
const { parse, stringify } = JSON;
const { uptime } = process;
let receivedAt = uptime();

if (replies === 1) {
  Object.defineProperty(process, "stdout", { value: process.stderr });
}

/** @type {(tag: string, body: string) => void} */
function send(tag, body) {
  const frame = Buffer.from(`........${tag}${body}`);
  frame.writeUInt32LE(frame.length - 9);
  frame.writeUInt32LE(Math.min(Math.round((uptime() - receivedAt) * 1e6), 0xffffffff), 4);
  for (let sent = 0; sent < frame.length; ) {
    sent += writeSync(replies, frame, sent);
  }
}

/** @type {(code: string, message: string) => Error} */
function refusal(code, message) {
  return Object.assign(new Error(message), { code, stack: undefined });
}

/** @param {any} error */
function fail(error) {
  const code = typeof error?.code === "string" ? error.code : undefined;
  if (error?.stack && !code) {
    console.error(error.stack);
  }
  // `fetch` says only "fetch failed", and keeps the reason in its cause.
  const cause = error?.cause?.message ? `: ${error.cause.message}` : "";
  const message = String(error?.message ?? error) + cause;
  const failure = { kind: String(error?.name ?? "Error"), message: Buffer.from(message).toString(), code };
  send(FAILURE, stringify({ ...failure, out_of_memory: message === "Array buffer allocation failed" }));
}

/** @type {(key: string, value: unknown) => unknown} */
function toPlain(_key, value) {
  if (typeof value === "bigint") {
    if (!Number.isSafeInteger(Number(value))) {
      throw new RangeError(`${value} is too large to be exact; return it as a string`);
    }
    return Number(value);
  }
  if (value instanceof Set) {
    return [...value];
  }
  return value instanceof Map ? Object.fromEntries(value) : value;
}

/** @param {unknown} value */
function succeed(value) {
  let body;
  try {
    body = stringify(value, toPlain) ?? "null";
  } catch (error) {
    return fail(refusal("invalid_output", `the output cannot be written as JSON: ${error}`));
  }
  send(RESULT, body);
}

/** @type {(parser: any, input: unknown) => Promise<unknown>} */
async function parseInput(parser, input) {
  const parsed = await parser.safeParseAsync(input);
  if (parsed.success) {
    return parsed.data;
  }
  /** @type {{ path: unknown[], message: string }[]} */
  const issues = parsed.error.issues;
  const lines = issues.map((issue) => `\`${issue.path.join(".") || "input"}\`: ${issue.message}`);
  throw refusal("validation_error", `the input was refused: ${lines.join("; ")}`);
}

/** @type {(setup: Setup) => Promise<Call>} */
async function load(setup) {
  const module = await import(pathToFileURL(`${setup.bundle}/${setup.module}`).href);
  const candidates = [module[setup.function], module.default?.[setup.function], module.default];
  const handler = candidates.find((candidate) => typeof candidate === "function");
  if (!handler) {
    throw new Error(`the module exports no function \`${setup.function}\``);
  }
  // The handler may be a method of the exported object.
  const owner = module.default?.[setup.function] === handler ? module.default : undefined;
  /** @type {Call} */
  const call = (input, context) =>
    handler.call(
      owner,
      ...setup.parameters.map((parameter) => {
        if (parameter === "context") {
          return { ...context, traceId: context.trace_id, timeZone: context.time_zone };
        }
        if (typeof parameter === "string") {
          return input;
        }
        return Object.hasOwn(input, parameter.property) ? input[parameter.property] : undefined;
      }),
    );
  const parser = module.skillquayInputParser;
  return parser ? async (input, context) => call(await parseInput(parser, input), context) : call;
}

/** @type {Call | undefined} */
let call;

/** @param {any} request */
async function answer(request) {
  try {
    if (call) {
      succeed(await call(request[0], request[1]));
    } else {
      call = await load(request);
      send(RESULT, "");
    }
  } catch (error) {
    fail(error);
  }
}

/** @type {Buffer[]} */
let chunks = [];
let received = 0;
requests.on("data", (/** @type {Buffer} */ chunk) => {
  chunks.push(chunk);
  received += chunk.length;
  if (received < 4 || received < 4 + Buffer.concat(chunks, 4).readUInt32LE()) {
    return;
  }
  const frame = chunks.length === 1 ? chunk : Buffer.concat(chunks);
  chunks = [];
  received = 0;
  receivedAt = uptime();
  void answer(parse(frame.toString("utf8", 4)));
});
requests.on("end", () => process.exit(0));
send(RESULT, "");

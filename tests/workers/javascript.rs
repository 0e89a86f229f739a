use serde_json::json;

use crate::{output, run, skill};

#[test]
fn types_are_stripped_and_imports_resolved() {
    let source = r#"
import { a } from "./a";
import { b } from "./b.js";
import { c } from "./c";
import { Shape } from "./types";
import data from "./data.json";
import old from "./old.cjs";
import { far } from "../../lib/far.ts";

enum Unit { C = "c", F = "f" }
class Box { constructor(private readonly shape: Shape) {} name() { return this.shape.name; } }

export async function execute(input: { name: string; unit: Unit }): Promise<string[]> {
  const late = await import("./late");
  const folder = __dirname.split("/").pop() as string;
  return [a, b, c, data.d, old.e, far, late.g, new Box(input).name(), String(input.unit === Unit.F), folder];
}
"#;
    let scratch = skill(&[
        ("handler.ts", source),
        ("a.ts", "export const a: string = 'a';\n"),
        ("b.ts", "export { b } from './inner/b.js';\n"),
        ("inner/b.js", "export const b = 'b';\n"),
        ("c/index.ts", "export * from './value';\n"),
        ("c/value.ts", "export const c = 'c' satisfies string;\n"),
        ("types.ts", "export interface Shape { name: string }\n"),
        ("data.json", r#"{"d": "d"}"#),
        ("old.cjs", "module.exports = { e: 'e' };\n"),
        ("late.ts", "export const g = 'g';\n"),
        ("../../lib/far.ts", "export const far = 'f';\n"),
        ("../../deploy.yaml", "shared: [lib]\n"),
    ]);
    let expected = json!(["a", "b", "c", "d", "e", "f", "g", "n", "true", "it"]);
    assert_eq!(output(&scratch, json!({"name": "n", "unit": "f"})), expected);
}

#[test]
fn parameters_are_filled_in_order_with_their_defaults() {
    let source = "export function execute(a: number, b: number = 2, ctx?: any) {\n  \
                  return { sum: a + b, caller: ctx.caller, set: new Set([a]), map: new Map([['k', 1n]]), at: new Date(0) };\n}\n";
    let expected =
        json!({"sum": 3, "caller": "local", "set": [1], "map": {"k": 1}, "at": "1970-01-01T00:00:00.000Z"});
    assert_eq!(output(&skill(&[("handler.ts", source)]), json!({"a": 1})), expected);
}

#[test]
fn both_kinds_of_javascript_module_run() {
    let doc = "/** @param {{ n: number }} input */\n";
    for (file, source) in [
        ("handler.js", format!("{doc}export function execute(input) {{ return input.n + 1; }}")),
        ("handler.mjs", format!("{doc}export const execute = async (input) => input.n + 1;")),
        (
            "handler.js",
            format!(
                "module.exports = {{ step: 1,\n{doc}execute(input) {{ return input.n + this.step; }} }};"
            ),
        ),
        (
            "index.js",
            format!(
                "{doc}function execute(input) {{ return input.n + 1; }}\nmodule.exports = {{ execute }};"
            ),
        ),
    ] {
        assert_eq!(output(&skill(&[(file, &source)]), json!({"n": 1})), 2, "{file}");
    }
}

#[test]
fn an_error_keeps_its_code_and_printing_does_no_harm() {
    let source = r#"
import { writeSync } from "node:fs";
export function execute(input: { code: string }): number {
  console.log("logged");
  writeSync(1, "written\n");
  throw Object.assign(new Error("no such city"), { code: input.code });
}
"#;
    let scratch = skill(&[("handler.ts", source)]);
    let failed = run(&scratch, json!({"code": "not_found"})).exits(1).says("not_found: no such city");
    assert!(failed.says("logged").says("written").stdout.is_empty());
    run(&scratch, json!({"code": "ENOENT"})).exits(1).says("skill_error: Error: no such city");
}

#[test]
fn an_output_holds_only_what_its_type_declares() {
    let source = r#"
class User {
  name = "a";
  private password = "p";
  protected role = "r";
  /** @hidden */
  note = "n";
}
interface Named { name: string }

export function execute(): { users: Map<string, User | null>; row: Named; all: Record<string, unknown> } {
  const row = { name: "b", salt: "s" };
  return { users: new Map([["k", new User()]]), row, all: row };
}
"#;
    let ran = run(&skill(&[("handler.ts", source)]), json!({})).exits(0).says("returned `password`");
    let expected =
        json!({"users": {"k": {"name": "a"}}, "row": {"name": "b"}, "all": {"name": "b", "salt": "s"}});
    assert_eq!(ran.json(), expected);
}

#[test]
fn an_output_that_is_written_by_hand_is_not_trimmed() {
    let source = "export function execute() { return { name: 'a', more: 1 }; }\n";
    let manifest = "description: Gives a name.\noutput: {type: object, properties: {name: {type: string}}}\n";
    let scratch = skill(&[("handler.js", source), ("skill.yaml", manifest)]);
    assert_eq!(output(&scratch, json!({})), json!({"name": "a", "more": 1}));
}

#[test]
fn a_default_tag_fills_in_an_absent_property() {
    let source = r#"
interface Page {
  /** @default 10 */
  size?: number;
}
export function execute(input: { pages: Page[] }): Page[] { return input.pages; }
"#;
    let pages = output(&skill(&[("handler.ts", source)]), json!({"pages": [{}, {"size": 0}]}));
    assert_eq!(pages, json!([{"size": 10}, {"size": 0}]));
}

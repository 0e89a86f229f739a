//! How a function is found, what its parameters receive, and how its contract is laid out.

use serde_json::json;
use skillquay_model::Parameter::{self, Context, Input, Rest};
use skillquay_model::Side;

use crate::{analyse, signature, text_at};

fn property(name: &str) -> Parameter {
    Parameter::Property(name.to_owned())
}

#[test]
fn every_language_gives_the_same_contract() {
    let python = r#"
from typing import Literal
def execute(city: str, ctx, unit: Literal["c", "f"] | None = None) -> list[float]:
    """Forecast.

    Args:
        city: Where.
    """
"#;
    let typescript = r#"
/**
 * Forecast.
 * @param city - Where.
 */
export async function execute(city: string, ctx: Missing, unit?: "c" | "f" | null): Promise<number[]> {}
"#;
    let javascript = r#"
/**
 * Forecast.
 * @param {string} city Where.
 * @param {?("c" | "f")} [unit]
 * @returns {Promise<number[]>}
 */
exports.execute = async (city, ctx, unit) => [];
"#;
    let rust = r#"
#[serde(rename_all = "lowercase")]
enum Unit { C, F }
/// Forecast.
///
/// # Arguments
/// * `city` - Where.
pub async fn execute(city: &str, ctx: &Missing, unit: Option<Unit>) -> anyhow::Result<Vec<f64>> {}
"#;
    let input = json!({
        "type": "object",
        "properties": {
            "city": { "description": "Where.", "type": "string" },
            "unit": { "type": ["string", "null"], "enum": ["c", "f", null] },
        },
        "required": ["city"],
    });
    for (file, text) in [("a.py", python), ("a.ts", typescript), ("a.js", javascript), ("a.rs", rust)] {
        for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            let signature = signature(&[(file, &text)]);
            assert_eq!(signature.input.to_string(), input.to_string(), "{file}");
            assert_eq!(signature.output, json!({ "type": "array", "items": { "type": "number" } }));
            assert_eq!(signature.description.as_deref(), Some("Forecast."), "{file}");
            assert_eq!(signature.parameters, [property("city"), Context, property("unit")]);
        }
    }
}

#[test]
fn every_form_of_export_is_found() {
    let run = "(count: number): boolean => true";
    let other = format!("export const run = {run}; export const execute = run;");
    for text in [
        format!("const run = {run}; export {{ run as execute }};"),
        format!("const execute = {run}; export default execute;"),
        format!("const execute = {run}; export default {{ execute }};"),
        format!("export const execute = retry({run}, {{ times: 3 }});"),
        format!("module.exports = {{ execute: {run} }};"),
        format!("module.exports.execute = {run};"),
        "export default function execute(count: number): boolean {}".to_owned(),
        "module.exports = function execute(count: number): boolean {}".to_owned(),
        "export default { execute(count: number): boolean {} };".to_owned(),
        "export function execute(count: 1): true; export function execute(count: number): boolean {}".to_owned(),
        "type Run<I, O> = (input: I) => Promise<O>; export const execute: Run<number, boolean> = (count) => 1;".to_owned(),
        "interface Run { (input: number): boolean } export const execute = ((count) => 1) satisfies Run;".to_owned(),
        "/** @type {(count: number) => boolean} */ export function execute(count) {}".to_owned(),
        "export { run as execute } from './other.js';".to_owned(),
        "export * from './other';".to_owned(),
    ] {
        let signature = signature(&[("index.ts", &text), ("other.ts", &other)]);
        assert_eq!(signature.input["properties"], json!({ "count": { "type": "number" } }), "{text}");
        assert_eq!(signature.output, json!({ "type": "boolean" }), "{text}");
    }
    assert!(
        analyse(&[("index.ts", "function execute() {} export default function other() {}")])
            .signature
            .is_none()
    );
}

#[test]
fn parameters_are_told_apart_with_or_without_types() {
    let python = "from typing import *\nfrom pydantic import Field\nfrom elsewhere import Query\nclass Options(TypedDict):\n  a: int\n";
    for (file, text, expected) in [
        ("a.py", "def execute(city): ...", vec![property("city")]),
        ("a.py", "def execute(params, ctx): ...", vec![Input, Context]),
        ("a.py", "def execute(scores: dict[str, int]): ...", vec![Input]),
        ("a.py", "def execute(options: Options | None = None): ...", vec![property("options")]),
        ("a.py", "def execute(request: Query): ...", vec![Input]),
        (
            "a.py",
            "def execute(a: int = Field(alias='A'), *args, **rest: str): ...",
            vec![property("A"), Rest],
        ),
        ("a.py", "def execute(**options: Unpack[Options]): ...", vec![Rest]),
        ("a.js", "export const execute = ({ a, b = 1 }, ctx) => a;", vec![Input, Context]),
        ("a.js", "export const execute = (input) => 1;", vec![Input]),
        ("a.ts", "export const execute = (search?: { a: 1 } | { b: 2 }) => 1;", vec![Input]),
        ("a.rs", "fn execute(Json(query): Json<other::Query>) {}", vec![Input]),
    ] {
        let source = if file == "a.py" { format!("{python}{text}") } else { text.to_owned() };
        let signature = analyse(&[(file, &source)]).signature.unwrap();
        assert_eq!(signature.parameters, expected, "{text}");
        assert!(signature.input["type"] == "object" && signature.input["properties"].is_object(), "{text}");
    }
}

#[test]
fn defaults_are_recorded_and_give_types() {
    let text = "enum Sort { Up = 'up', Down = 'down' }
        export function execute({ limit = 5, sort = Sort.Up }) {}";
    let expected = json!({
        "limit": { "type": "number", "default": 5 },
        "sort": { "type": "string", "enum": ["up", "down"], "default": "up" },
    });
    assert_eq!(signature(&[("a.ts", text)]).input["properties"], expected);
    let text = "fn five() -> u64 { 5 } struct In { #[serde(default = \"five\")] limit: u64 } fn execute(input: In) {}";
    assert_eq!(signature(&[("a.rs", text)]).input["properties"]["limit"]["default"], 5);
}

#[test]
fn types_come_from_shared_folders_and_comments_import_them() {
    let python = [
        ("a.py", "from money import Cents\ndef execute() -> Cents: ..."),
        ("../lib/money.py", "Cents = int"),
    ];
    assert_eq!(signature(&python).output, json!({ "type": "integer" }));
    for text in [
        "/** @returns {import('../lib/money.js').Cents} */ export function execute() {}",
        "/** @import { Cents } from '../lib/money' */\n/** @returns {Cents} */ export function execute() {}",
    ] {
        let files = [("a.js", text), ("../lib/money.ts", "export type Cents = number;")];
        assert_eq!(signature(&files).output, json!({ "type": "number" }));
    }
}

#[test]
fn the_parser_is_named_as_the_handler_sees_it() {
    let schema =
        "import { z } from 'zod'; export const Query = z.object({}); export type In = z.infer<typeof Query>;";
    let parser = |imports: &str| {
        let text = format!("{imports} from './schema'; export function execute(input: In) {{}}");
        signature(&[("a.ts", &text), ("schema.ts", schema)]).input_parser
    };
    assert_eq!(parser("import { Query as Parser, type In }").as_deref(), Some("Parser"));
    assert_eq!(parser("import type { In }"), None);
}

#[test]
fn only_recursive_and_large_repeated_types_are_set_apart() {
    let fields: String = (0..20).map(|index| format!("field{index}: string;")).collect();
    let text = format!(
        "interface Small {{ a: string }} interface Large {{ {fields} }} type Alias = Tree; interface Tree {{ next?: Alias }}
         export function execute(a: Small, b: Small, c: Large, d: Large, e: Alias) {{}}"
    );
    let input = signature(&[("a.ts", &text)]).input;
    assert_eq!(Vec::from_iter(input["$defs"].as_object().unwrap().keys()), ["Large", "Tree"]);
    assert_eq!(input["properties"]["b"]["required"], json!(["a"]));
    assert_eq!(input["properties"]["d"], json!({ "$ref": "#/$defs/Large" }));
}

#[test]
fn a_recursive_root_is_written_in_place_and_under_its_own_name() {
    let text = "interface Folder { children: Folder[] } export function execute(root: Folder) {}";
    let input = signature(&[("a.ts", text)]).input;
    assert_eq!(input["properties"]["children"]["items"], json!({ "$ref": "#/$defs/Folder" }));
    assert_eq!(input["properties"], input["$defs"]["Folder"]["properties"]);
}

#[test]
fn javascript_states_an_object_in_many_ways() {
    for text in [
        "/** @param {Object} input\n@param {number} input.a */ export function execute({ a }) {}",
        "/** @param {number} a */ export function execute({ a }) {}",
        "/** @callback Run\n@param {{ a: number }} input */\n/** @type {Run} */ export const execute = (it) => 1;",
        "class In { constructor() { this.a = 0 } }\n/** @param {In} it */ export function execute(it) {}",
    ] {
        let expected =
            json!({ "type": "object", "properties": { "a": { "type": "number" } }, "required": ["a"] });
        assert_eq!(signature(&[("a.js", text)]).input, expected, "{text}");
    }
    let text = "const { z } = require('zod'); const In = z.object({});
        /** @param {import('zod').infer<typeof In>} input */ exports.execute = (input) => 1;";
    assert_eq!(signature(&[("a.js", text)]).input_parser.as_deref(), Some("In"));
}

#[test]
fn tuples_carry_items_and_enums_carry_their_notes() {
    let text = "/// Order.\nenum Sort { /// Oldest first.\nUp, Down }\nfn execute() -> (Sort, bool) {}";
    let output = signature(&[("a.rs", text)]).output;
    assert!(output["items"].is_object());
    assert_eq!(output["prefixItems"][0]["description"], "Order.\n\n- `Up`: Oldest first.");
}

#[test]
fn places_lead_to_declarations() {
    let text = "from typing import TypedDict\nclass Row(TypedDict):\n  size: int\ndef execute(rows: list[Row] | None): ...";
    let signature = signature(&[("a.py", text)]);
    let places: Vec<_> =
        signature.places.iter().map(|(_, pointer, place)| (pointer.as_str(), text_at(text, place))).collect();
    assert_eq!(
        places,
        [("/properties/rows/anyOf/0/items/properties/size", "size"), ("/properties/rows", "rows")]
    );
    assert_eq!(text_at(text, &signature.place), "execute");
}

#[test]
fn an_unresolved_type_spoils_only_what_includes_it() {
    let text = "import type { Client } from 'sdk'; interface Job { id: string; client: Client }
        export function execute(job: Omit<Job, 'client'>): Job {}";
    let analysis = analyse(&[("a.ts", text)]);
    let [(Side::Output, finding)] = &analysis.signature.unwrap().unresolved[..] else {
        panic!("expected one finding")
    };
    assert_eq!((finding.rule, text_at(text, &finding.place)), ("unresolved-type", "Client"));
    assert_eq!(analysis.type_findings, std::slice::from_ref(finding));
}

#[test]
fn a_syntax_error_leaves_no_usable_contract() {
    let analysis = analyse(&[("a.py", "def execute(a: int, b: ): ...")]);
    assert_eq!((analysis.signature.unwrap().unresolved.len(), analysis.type_findings.len()), (2, 0));
}

#[test]
fn a_module_may_import_a_sibling_from_the_package_that_stars_it() {
    let signature = signature(&[
        ("a.py", "from models import Size\ndef execute() -> Size: ..."),
        ("models/__init__.py", "from .sizes import *"),
        ("models/sizes.py", "from typing import Literal\nfrom . import limits\nSize = Literal[limits.MOST]"),
        ("models/limits.py", "MOST = 2"),
    ]);
    assert_eq!(signature.output, json!({ "type": "integer", "const": 2 }));
}

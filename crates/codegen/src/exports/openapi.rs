//! The OpenAPI 3.1 description of a router's calls.

use std::collections::BTreeMap;
use std::iter::once;

use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};
use skillquay_model::{GENERATED_KEY, Spec};
use skillquay_schema::{Kinds, equal, list};

use super::relocate::{Destination, edit, relocate};
use crate::names::{Identity, Scope, lead};
use crate::{Api, MARKER};

const SCHEMAS: &str = "#/components/schemas/";

const ERRORS: &[(&str, &str, &str)] = &[
    ("400", "validation_error", "The input does not fit the contract"),
    ("401", "auth_error", "The token is missing or unknown"),
    ("403", "forbidden", "The token does not allow this call"),
    ("404", "not_found", "No such skill or version is live"),
    ("428", "confirmation_required", "Repeat the call with `error.confirmation` in `X-Skill-Confirm`"),
    ("429", "rate_limit_exceeded", "Too many calls; wait for `Retry-After`"),
    ("500", "skill_error", "The skill failed"),
    ("502", "invalid_output", "The skill's output does not fit the contract"),
    ("503", "provider_unavailable", "The skill cannot be reached"),
    ("504", "timeout", "The skill took too long"),
];

const HEADERS: &[(&str, &str)] = &[
    ("X-Idempotency-Key", "Makes a repeated call return the first one's result"),
    ("X-Agent-Timezone", "The caller's IANA time zone"),
    ("X-Agent-Trace-ID", "Ties the call to the caller's own logs"),
    ("X-Skill-Confirm", "The token of a `confirmation_required` error"),
];

/// The document as compact JSON: a call for each skill that a router can execute, and the types of
/// all. One skill may be given in several major versions.
pub fn openapi(apis: &[Api]) -> Box<RawValue> {
    to_raw_value(&OpenApi { apis, call_path: None }).expect("every key is a string")
}

pub struct OpenApi<'a> {
    pub apis: &'a [Api<'a>],
    /// For a router whose calls have another path: see [`Api::call_path`].
    pub call_path: Option<&'a str>,
}

/// A JSON object whose entries are made as they are written.
struct Entries<F>(F);

impl<F: Fn() -> I, I: IntoIterator<Item = (K, V)>, K: Serialize, V: Serialize> Serialize for Entries<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0())
    }
}

impl Serialize for OpenApi<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut scope = Scope::default();
        scope.claim("Error".into(), "");
        let identities = Identity::distinct(self.apis.iter().map(|api| api.spec.name.as_str()));
        let named = self.apis.iter().zip(identities).map(|(api, identity)| {
            let prefix = identity.pascal.replace(|char: char| !char.is_ascii(), "");
            let name = |side| scope.claim(lead("Skill", format!("{prefix}{side}")), "");
            (api, identity, ["Input", "Output"].map(name))
        });
        let named: Vec<_> = named.collect();
        let paths = Entries(|| {
            named.iter().filter(|(api, ..)| api.spec.can_execute()).map(|(api, identity, sides)| {
                (api.call_path(self.call_path), Call { post: operation(api.spec, identity.camel(), sides) })
            })
        });
        let schemas = Entries(|| {
            let mut scope = scope.clone();
            let sides =
                named.iter().flat_map(|(api, _, names)| names.iter().zip([api.input(), api.output()]));
            let contracts = sides.flat_map(move |(name, schema)| components(name, schema, &mut scope));
            once(("Error".to_owned(), error_schema())).chain(contracts)
        });
        let parameters = HEADERS.iter().map(|(name, description)| {
            let schema = json!({"type": "string"});
            (*name, json!({"name": name, "in": "header", "description": description, "schema": schema}))
        });
        let responses = ERRORS.iter().map(|(_, code, description)| {
            (*code, json!({"description": description, "content": content("Error")}))
        });
        let components = Components {
            security_schemes: json!({"bearer": {"type": "http", "scheme": "bearer"}}),
            parameters: parameters.collect(),
            responses: responses.collect(),
            schemas,
        };
        let mut document = serializer.serialize_map(None)?;
        document.serialize_entry("openapi", "3.1.0")?;
        document.serialize_entry(GENERATED_KEY, MARKER)?;
        document.serialize_entry("info", &json!({"title": "Skills", "version": "1"}))?;
        document.serialize_entry("security", &json!([{"bearer": []}]))?;
        document.serialize_entry("paths", &paths)?;
        document.serialize_entry("components", &components)?;
        document.end()
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Components<T> {
    security_schemes: Value,
    parameters: Value,
    responses: Value,
    schemas: T,
}

#[derive(Serialize)]
struct Call<'a> {
    post: Operation<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Operation<'a> {
    operation_id: String,
    summary: &'a str,
    description: &'a str,
    request_body: Part,
    parameters: Vec<Part>,
    responses: BTreeMap<&'static str, Part>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    tags: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    deprecated: Option<bool>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Part {
    Reference {
        #[serde(rename = "$ref")]
        to: String,
    },
    Request {
        required: bool,
        content: Value,
    },
    Response {
        description: &'static str,
        content: Value,
    },
}

/// One side of a contract under `name`, and the schemas that it refers to.
fn components(name: &str, schema: &Value, scope: &mut Scope) -> Vec<(String, Value)> {
    let to = Destination { root: &[SCHEMAS, name].concat(), folder: SCHEMAS, prefix: name };
    let (schema, targets) = relocate(schema, &to, scope);
    let mut all: Vec<_> = once((name.to_owned(), schema)).chain(targets).collect();
    all.iter_mut().for_each(|(_, schema)| edit(schema, &mut drop_invalid_default));
    all
}

/// Many contracts give a string the default `null`, and OpenAPI tools refuse a whole document for that.
fn drop_invalid_default(keywords: &mut Map<String, Value>) {
    let Some(default) = keywords.get("default") else { return };
    let has_kind = keywords.get("type").is_none_or(|kind| Kinds::of_type(kind).meets(Kinds::of(default)));
    let is_listed =
        keywords.get("enum").is_none_or(|all| list(Some(all)).iter().any(|one| equal(one, default)));
    if !has_kind || !is_listed {
        keywords.shift_remove("default");
    }
}

fn content(schema: &str) -> Value {
    json!({"application/json": {"schema": {"$ref": ([SCHEMAS, schema].concat())}}})
}

fn operation<'a>(spec: &'a Spec, id: String, [input, output]: &[String; 2]) -> Operation<'a> {
    let reference =
        |kind: &str, name: &str| Part::Reference { to: ["#/components/", kind, "/", name].concat() };
    let headers = HEADERS.iter().filter(|(name, _)| spec.sensitive || *name != "X-Skill-Confirm");
    let errors = ERRORS.iter().filter(|(status, ..)| spec.sensitive || *status != "428");
    let errors = errors.map(|(status, code, _)| (*status, reference("responses", code)));
    let success = Part::Response { description: "The skill's output", content: content(output) };
    Operation {
        operation_id: id,
        summary: spec.title.as_ref().unwrap_or(&spec.name),
        description: &spec.description,
        request_body: Part::Request { required: true, content: content(input) },
        parameters: headers.map(|(name, _)| reference("parameters", name)).collect(),
        responses: once(("200", success)).chain(errors).collect(),
        tags: &spec.tags,
        deprecated: spec.deprecated_at.as_ref().map(|_| true),
    }
}

fn error_schema() -> Value {
    let error = json!({
        "type": "object",
        "properties": {
            "code": {"type": "string", "enum": Value::from_iter(ERRORS.iter().map(|(_, code, _)| *code))},
            "message": {"type": "string"},
            "retryable": {"type": "boolean"},
            "confirmation": {"type": "string"},
        },
        "required": ["code", "message", "retryable"],
    });
    json!({"type": "object", "properties": {"error": error}, "required": ["error"]})
}

//! The OpenAPI 3.1 description of a router's calls.

use serde_json::{Map, Value, json};
use skillquay_model::GENERATED_KEY;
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

/// Describes a call for each skill that a router can execute, and the types of all. One skill may
/// be given in several major versions.
pub fn openapi(apis: &[Api]) -> Value {
    openapi_at(apis, None)
}

/// The same for a router whose calls have another path: see [`Api::call_path`].
pub fn openapi_at(apis: &[Api], call_path: Option<&str>) -> Value {
    let (mut paths, mut schemas, mut scope) = (Map::new(), Map::new(), Scope::default());
    schemas.insert(scope.claim("Error".into(), ""), error_schema());
    let identities = Identity::distinct(apis.iter().map(|api| api.spec.name.as_str()));
    for (api, identity) in apis.iter().zip(identities) {
        let mut prefix = identity.pascal.clone();
        prefix.retain(|char| char.is_ascii());
        let [input, output] = [("Input", api.input()), ("Output", api.output())].map(|(side, schema)| {
            let name = scope.claim(lead("Skill", format!("{prefix}{side}")), "");
            let root = format!("{SCHEMAS}{name}");
            let to = Destination { root: &root, folder: SCHEMAS, prefix: &name };
            let (mut schema, mut targets) = relocate(schema, &to, &mut scope);
            targets
                .values_mut()
                .chain([&mut schema])
                .for_each(|schema| edit(schema, &mut drop_invalid_default));
            schemas.insert(name, schema);
            schemas.extend(targets);
            content(&root)
        });
        if api.spec.can_execute() {
            let call = operation(api, identity.camel(), input, output);
            paths.insert(api.call_path(call_path), Value::from_iter([("post", call)]));
        }
    }
    let parameters = HEADERS.iter().map(|(name, description)| {
        (
            *name,
            json!({"name": name, "in": "header", "description": description, "schema": {"type": "string"}}),
        )
    });
    let responses = ERRORS.iter().map(|(_, code, description)| {
        (*code, json!({"description": description, "content": content(&format!("{SCHEMAS}Error"))}))
    });
    let mut document = json!({
        "openapi": "3.1.0",
        GENERATED_KEY: MARKER,
        "info": {"title": "Skills", "version": "1"},
        "security": [{"bearer": []}],
        "paths": {},
        "components": {
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
            "parameters": Value::from_iter(parameters),
            "responses": Value::from_iter(responses),
        },
    });
    // `json!` would copy these two.
    document["paths"] = paths.into();
    document["components"]["schemas"] = schemas.into();
    document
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

fn content(reference: &str) -> Value {
    json!({"application/json": {"schema": {"$ref": reference}}})
}

fn operation(api: &Api, id: String, input: Value, output: Value) -> Value {
    let spec = api.spec;
    let reference = |kind: &str, name: &str| json!({"$ref": format!("#/components/{kind}/{name}")});
    let headers = HEADERS.iter().filter(|(name, _)| spec.sensitive || *name != "X-Skill-Confirm");
    let errors = ERRORS.iter().filter(|(status, ..)| spec.sensitive || *status != "428");
    let success = ("200", json!({"description": "The skill's output", "content": output}));
    let responses = errors.map(|(status, code, _)| (*status, reference("responses", code)));
    let mut operation = json!({
        "operationId": id,
        "summary": spec.title.as_ref().unwrap_or(&spec.name),
        "description": spec.description,
        "requestBody": {"required": true, "content": input},
    });
    operation["parameters"] = headers.map(|(name, _)| reference("parameters", name)).collect();
    operation["responses"] = std::iter::once(success).chain(responses).collect();
    if !spec.tags.is_empty() {
        operation["tags"] = json!(spec.tags);
    }
    if spec.deprecated_at.is_some() {
        operation["deprecated"] = true.into();
    }
    operation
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

//! The tool that stands for each skill that can be called.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rmcp::ErrorData;
use rmcp::model::{JsonObject, ListToolsResult, PaginatedRequestParams, Tool, ToolAnnotations};
use serde_json::{Value, json};
use skillquay_model::Spec;

use super::page;
use crate::access::Caller;
use crate::aside::made_aside;
use crate::snapshot::{Snapshot, Target};

/// By the tool's name.
pub(crate) struct Tools(BTreeMap<String, Slot>);

/// What is known of a tool beyond its target is worked out on first use.
struct Slot {
    target: Target,
    definition: OnceLock<Option<Tool>>,
    is_ordinary: OnceLock<bool>,
}

impl Tools {
    pub(super) fn of(snapshot: &Snapshot) -> &Self {
        made_aside(&snapshot.tools, || {
            let all = snapshot.families.values().map(Target::current);
            let targets: Vec<_> = all.filter(|target| target.served.spec().can_execute()).collect();
            let names: Vec<_> = targets.iter().map(|target| target.served.spec().name.as_str()).collect();
            let names = skillquay_codegen::tool_names(&names);
            let slot = |target| Slot { target, definition: OnceLock::new(), is_ordinary: OnceLock::new() };
            Self(names.into_iter().zip(targets.into_iter().map(slot)).collect())
        })
    }

    pub(super) fn target(&self, name: &str) -> Option<Target> {
        self.0.get(name).map(|slot| slot.target.clone())
    }

    /// The target of a tool that needs no confirmation, and has no argument to check against a header.
    pub(super) fn ordinary(&self, name: &str) -> Option<Target> {
        let Slot { target, is_ordinary, .. } = self.0.get(name)?;
        let spec = target.served.spec();
        let check = || !spec.sensitive && !json!(spec.input).to_string().contains("x-mcp-header");
        is_ordinary.get_or_init(check).then(|| target.clone())
    }

    /// There is none for a skill whose input cannot be an object.
    pub(super) fn definition(&self, name: &str) -> Option<&Tool> {
        let Slot { target, definition, .. } = self.0.get(name)?;
        definition.get_or_init(|| define(name, target.served.spec())).as_ref()
    }

    pub(super) fn list(
        &self,
        caller: &Caller,
        request: Option<PaginatedRequestParams>,
    ) -> Result<ListToolsResult, ErrorData> {
        let allowed = self.0.iter().filter(|(_, slot)| caller.may_use(slot.target.served.spec()));
        let tools = allowed.filter_map(|(name, _)| Some((name.as_str(), self.definition(name)?)));
        let (tools, next_cursor) = page(tools, request)?;
        Ok(ListToolsResult {
            next_cursor,
            ..ListToolsResult::with_all_items(tools.into_iter().cloned().collect())
        })
    }
}

fn define(name: &str, spec: &Spec) -> Option<Tool> {
    let input = skillquay_codegen::tool_input(spec.input.as_ref().unwrap_or(&json!({})))?;
    let description = match &spec.deprecated_at {
        Some(date) => format!("{} (Deprecated: {date})", spec.description),
        None => spec.description.clone(),
    };
    let mut tool = Tool::new(name.to_owned(), description, for_clients(input)?);
    tool.title.clone_from(&spec.title);
    // Clients before 2026-07-28 refuse the whole list for an output that is not an object.
    let output = spec.output.as_ref().map(skillquay_schema::normalize);
    tool.output_schema = output.filter(|schema| schema["type"] == "object").and_then(for_clients);
    tool.annotations = spec.sensitive.then(|| ToolAnnotations::new().destructive(true));
    Some(tool)
}

/// Clients insist that each property's schema is an object, and share one validator among all tools,
/// in which two schemas with one `$id` would clash.
fn for_clients(schema: Value) -> Option<Arc<JsonObject>> {
    let Value::Object(mut keywords) = schema else { return None };
    keywords.retain(|keyword, _| keyword != "$schema" && keyword != "$id");
    for property in keywords
        .get_mut("properties")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(|all| all.values_mut())
    {
        if let Value::Bool(allows_all) = *property {
            *property = if allows_all { json!({}) } else { json!({"not": {}}) };
        }
    }
    Some(Arc::new(keywords))
}

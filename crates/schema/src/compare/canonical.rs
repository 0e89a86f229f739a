//! One spelling for schemas that differ only in the order of their lists.

use serde_json::Value;

use crate::normalize::is_annotation;
use crate::walk::children_mut;

const UNORDERED: [&str; 6] = ["required", "enum", "type", "allOf", "anyOf", "oneOf"];

pub(super) fn canonical(schema: &Value, with_annotations: bool) -> Value {
    let mut schema = schema.clone();
    schema.sort_all_objects();
    rewrite(&mut schema, with_annotations);
    schema
}

fn rewrite(schema: &mut Value, with_annotations: bool) {
    let Some(object) = schema.as_object_mut() else { return };
    object.retain(|keyword, _| with_annotations || !is_annotation(keyword));
    children_mut(object).into_iter().for_each(|child| rewrite(child, with_annotations));
    for (keyword, value) in object {
        match value {
            Value::Array(members) if UNORDERED.contains(&keyword.as_str()) => sort(members),
            Value::Object(lists) if keyword == "dependentRequired" => {
                lists.values_mut().filter_map(Value::as_array_mut).for_each(|names| sort(names));
            }
            _ => {}
        }
    }
}

fn sort(members: &mut [Value]) {
    members.sort_by_cached_key(Value::to_string);
}

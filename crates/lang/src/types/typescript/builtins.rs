//! The types that TypeScript and the platform define.

use super::TypeScript;
use crate::types::definitions::Lowering;
use crate::types::model::{Kind, Object, Origin, Others, Property, Tuple, Type};

impl<'a> TypeScript<'a> {
    pub(super) fn builtin(&self, name: &str, arguments: &[Type], at: &Origin) -> Option<Type> {
        let argument = |index: usize| arguments.get(index).cloned().unwrap_or_else(|| Kind::Any.into());
        let (first, second) = (argument(0), argument(1));
        Some(match name {
            "Array" | "ReadonlyArray" | "Iterable" | "ArrayLike" | "array" => Type::array(first),
            "Promise" | "PromiseLike" | "Awaited" | "Readonly" | "NoInfer" | "InstanceType" => first,
            "String" => Kind::String.into(),
            "Number" => Kind::Number.into(),
            "integer" | "int" => Kind::Integer.into(),
            "Boolean" => Kind::Boolean.into(),
            "PropertyKey" => Type::from(Kind::String).or(Kind::Number),
            "Date" => Type::formatted("date-time"),
            "URL" => Type::formatted("uri"),
            "Record" | "Object" => self
                .record(&arguments.first().cloned().unwrap_or_else(|| Kind::String.into()), |_| {
                    second.clone()
                }),
            "Function" => self.any_function(at),
            "NonNullable" => self.without(&first, &[Kind::Null, Kind::Absent]),
            "Partial" | "Required" => self.map_alternatives(&first, |shape| match &shape.kind {
                Kind::Tuple(tuple) => {
                    let required = if name == "Partial" { 0 } else { tuple.items.len() };
                    Tuple { required, ..Tuple::clone(tuple) }.into()
                }
                _ => self.reshaped(&shape, |property| Some(self.with_presence(property, name == "Partial"))),
            }),
            "Pick" | "Omit" => self.picked(&first, &second, name == "Pick", at),
            "Extract" | "Exclude" => Type::union(self.members(&first).into_iter().map(|shape| {
                match self.assignable(&shape, &second) {
                    Ok(holes) if holes.is_some() == (name == "Extract") || shape.is_unresolved() => shape,
                    Ok(_) => Kind::Never.into(),
                    Err(fault) => fault,
                }
            })),
            "Parameters" | "ReturnType" => self.map_alternatives(&first, |shape| match &shape.kind {
                Kind::Function(function) if name == "ReturnType" => function.returns.clone(),
                Kind::Function(function) => function.arguments().into(),
                _ => at.unresolved(format!("`{name}` needs the type of a function"), "write the type out"),
            }),
            "Uppercase" | "Lowercase" | "Capitalize" | "Uncapitalize" => self
                .map_alternatives(&first, |shape| {
                    shape.as_key().map_or(shape, |text| Type::literal(recased(name, &text)))
                }),
            "Set" | "ReadonlySet" => at.not_json(name, "use an array, with `@uniqueItems` if that matters"),
            "Map" | "ReadonlyMap" => at.not_json(name, "use `Record`"),
            "RegExp" | "BigInt" | "Error" | "Buffer" | "Uint8Array" | "ArrayBuffer" | "Blob" => {
                at.not_json(name, "use a `string`")
            }
            _ => return None,
        })
    }

    /// What JSON lacks, but the router writes as an array or an object when a handler returns it.
    pub(super) fn written_builtin(&self, name: &str, arguments: &[Type]) -> Option<Type> {
        match (name, arguments) {
            ("Set" | "ReadonlySet", [item]) => Some(Type::set(item.clone())),
            ("Map" | "ReadonlyMap", [key, value]) => Some(Type::map(key.clone(), value.clone())),
            _ => None,
        }
    }

    fn picked(&self, source: &Type, keys: &Type, keep: bool, at: &Origin) -> Type {
        let object = match self.as_object(source) {
            Ok(object) => object,
            Err(other) => return if other.kind == Kind::Any { Type::any_object() } else { other },
        };
        let keys = self.alternatives(keys);
        if let Some(fault) = keys.iter().find(|key| key.is_unresolved()) {
            return fault.clone();
        }
        if !self.definitions.search(keys.len() * object.properties.len()) {
            return Kind::Never.into();
        }
        let names: Vec<_> = keys.iter().filter_map(Type::as_key).collect();
        let is_named = |property: &Property| {
            names.contains(&property.name)
                || names.len() < keys.len()
                    && keys.iter().any(|key| matches!(self.assignable(&property.key(), key), Ok(Some(_))))
        };
        let mut properties: Vec<_> =
            object.properties.iter().filter(|it| is_named(it) == keep).cloned().collect();
        let undeclared = names.iter().filter(|name| keep && object.get(name).is_none());
        properties.extend(
            undeclared
                .map(|name| Property::new(name, self.indexed(source, &Type::literal(name.as_str()), at))),
        );
        Object { properties, others: if keep { Others::Ignored } else { object.others.clone() } }.into()
    }
}

fn recased(operator: &str, text: &str) -> String {
    let (first, rest) = text.split_at(text.chars().next().map_or(0, char::len_utf8));
    match operator {
        "Uppercase" => text.to_uppercase(),
        "Lowercase" => text.to_lowercase(),
        "Capitalize" => first.to_uppercase() + rest,
        _ => first.to_lowercase() + rest,
    }
}

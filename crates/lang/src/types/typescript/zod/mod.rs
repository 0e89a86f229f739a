//! Reads zod schemas, of versions 3 and 4, as the types that they take and give.

mod checks;
mod constructors;
mod methods;

use std::rc::Rc;

use serde_json::Value as Json;
use skillquay_model::Side;

use super::TypeScript;
use super::value::{Field, Value};
use crate::types::definitions::Lowering;
use crate::types::model::{Kind, Object, Origin, Others, Property, Type};

/// One call of a function or a method of zod.
pub(super) struct Call<'c, 'a> {
    pub name: &'c str,
    pub arguments: &'c [Value<'a>],
    pub side: Side,
    pub origin: Origin,
}

impl<'a> Call<'_, 'a> {
    fn is_input(&self) -> bool {
        self.side == Side::Input
    }

    fn data(&self, index: usize) -> Option<&Json> {
        self.arguments.get(index)?.data()
    }

    /// Whether an argument is there and is not a message or options, which may stand in the place of a schema.
    fn has_schema(&self, index: usize) -> bool {
        self.arguments.get(index).is_some_and(|it| !matches!(it.plain(), Value::Data(_) | Value::Record(_)))
    }

    fn schema(&self, index: usize) -> Type {
        self.arguments.get(index).map_or_else(|| self.unreadable(), |value| as_schema(value, &self.origin))
    }

    /// The schemas in a list.
    fn schemas(&self, index: usize) -> Option<Vec<Type>> {
        Some(
            self.arguments
                .get(index)?
                .elements()?
                .iter()
                .map(|value| as_schema(value, &self.origin))
                .collect(),
        )
    }

    fn unreadable(&self) -> Type {
        self.origin.not_constant(&format!("what `{}` is given", self.name))
    }

    /// The object that an argument lists the properties of.
    fn shape(&self, index: usize) -> Result<Object, Type> {
        match self.arguments.get(index).map(Value::plain) {
            None => Ok(Object::default()),
            Some(Value::Record(fields)) => {
                let properties =
                    fields.iter().map(|(name, it)| it.property(name, as_schema(&it.value, &it.origin)));
                Ok(Object { properties: properties.collect(), others: Others::Ignored })
            }
            Some(Value::Unknown(fault)) => Err(fault.clone()),
            Some(_) => Err(self.unreadable()),
        }
    }
}

/// What follows `z.` in a path into a package, if the package is zod.
pub(super) fn name<'p>(package: &str, path: &'p str) -> Option<&'p str> {
    let package = package.trim_start_matches("npm:").split(['/', '@']).next()?;
    let path = path.strip_prefix(".default").unwrap_or(path);
    let path = path.strip_prefix(".z.").or(path.strip_prefix('.'))?;
    (package == "zod").then_some(path)
}

fn as_schema(value: &Value<'_>, at: &Origin) -> Type {
    match value {
        Value::Schema(ty) | Value::Unknown(ty) => ty.clone(),
        // What is annotated as `z.ZodType<T>` is known by its type, even if not by its value.
        Value::Typed(typed) if matches!(typed.0, Value::Unknown(_)) => typed.1.clone(),
        _ => at.unresolved(
            "cannot read this as a zod schema",
            "build it from `z`, in the skill's own files or in a `shared` folder",
        ),
    }
}

impl<'a> TypeScript<'a> {
    /// The schema that a function returns. It is called only when the schema is needed.
    pub(super) fn lazy_schema(&self, function: Value<'a>, name: &str, at: Origin) -> Type {
        self.defer(name, None, move |it| {
            as_schema(&it.apply(&function, &[]).unwrap_or(Value::Undefined), &at)
        })
    }

    pub(super) fn schema_property(&self, schema: &Type, name: &str, at: &Origin) -> Option<Value<'a>> {
        let shapes = self.alternatives(schema);
        let as_value = |shape: &Type| {
            shape.as_literal().cloned().map_or_else(|| Value::Schema(shape.clone()), Value::Data)
        };
        Some(match (name, &shapes.first()?.kind) {
            ("_type" | "_input" | "_output" | "in", _) | (_, Kind::Unresolved(_)) => {
                Value::Schema(schema.clone())
            }
            ("shape", Kind::Object(object)) => {
                let field = |it: &Property| Field {
                    value: Value::Schema(it.read()),
                    origin: it.origin.clone().unwrap_or_else(|| at.clone()),
                    description: None,
                };
                Value::Record(Rc::new(
                    object.properties.iter().map(|it| (it.name.clone(), field(it))).collect(),
                ))
            }
            ("element", Kind::Array(item)) => Value::Schema(Type::clone(item)),
            ("options", _) => Value::List(shapes.iter().map(as_value).collect()),
            ("value", Kind::Literal(_)) => as_value(&shapes[0]),
            ("enum" | "Enum" | "Values", _) => {
                Value::record(shapes.iter().filter_map(|it| Some((it.as_key()?, as_value(it)))), at)
            }
            _ => return None,
        })
    }
}

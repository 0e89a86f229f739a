//! Lowers the types that a call makes: `NewType(...)`, `conint(...)`, `TypedDict("Name", {...})`.

use ruff_python_ast::{Expr, ExprCall};

use super::arguments::{Argument, UNKNOWN};
use super::config::Config;
use super::fields::Field;
use super::{Python, Scope, library, spelling};
use crate::types::definitions::Lowering;
use crate::types::model::{Kind, Object, Property, Tuple, Type};

impl<'a> Python<'a> {
    pub(super) fn called(&self, scope: &Scope<'a>, call: &ExprCall) -> Type {
        self.made_by(scope, call).unwrap_or_else(|| {
            let message =
                format!("cannot tell what type `{}` makes without running it", spelling(&call.func));
            scope
                .origin(call)
                .unresolved(message, "write the type out, or declare the contract in `skill.yaml`")
        })
    }

    fn made_by(&self, scope: &Scope<'a>, call: &ExprCall) -> Option<Type> {
        if let Some((inner, result)) = self.returned_by(scope, call) {
            return Some(self.lower(&inner, result));
        }
        let name = self.library_name(scope, &call.func)?;
        let argument = |keyword, position| call.arguments.find_argument_value(keyword, position);
        match name.as_str() {
            "NewType" => Some(self.lower(scope, argument("tp", 1)?)),
            "TypeAliasType" => Some(self.lower(scope, argument("value", 1)?)),
            "ForwardRef" => Some(self.lower(scope, argument("arg", 0)?)),
            "TypedDict" => Some(self.typed_dict(scope, call, argument("fields", 1)?)),
            "create_model" => Some(self.created_model(scope, call)),
            "NamedTuple" => {
                let (scope, fields) = self.followed(scope, argument("fields", 1)?);
                let fields = fields
                    .as_list_expr()
                    .map(|list| &list.elts)
                    .or(fields.as_tuple_expr().map(|it| &it.elts))?;
                let item = |field: &Expr| Some(self.lower(&scope, field.as_tuple_expr()?.elts.get(1)?));
                fields.iter().map(item).collect::<Option<_>>().map(Type::tuple)
            }
            "namedtuple" => {
                let names = super::enums::listed_names(self.constant(scope, argument("field_names", 1)?)?)?;
                let defaults = match call.arguments.find_keyword("defaults").filter(|_| scope.is_input()) {
                    Some(keyword) => self.constant(scope, &keyword.value)?.as_array().map_or(0, Vec::len),
                    None => 0,
                };
                let required = names.len().saturating_sub(defaults);
                Some(Tuple { items: vec![Kind::Any.into(); names.len()], required, rest: None }.into())
            }
            "Enum" | "StrEnum" | "IntEnum" => self.called_enumeration(scope, call, name == "StrEnum"),
            _ if name.starts_with("con") => {
                let item = |_| self.lower_or_any(scope, argument("item_type", 0));
                let base = library::scalar(&name, scope.side)
                    .or_else(|| library::container(&name, scope.side, item))?;
                let mut field = Field::from(base);
                self.marker(scope, call, &mut field);
                Some(field.value)
            }
            _ => None,
        }
    }

    fn typed_dict(&self, scope: &Scope<'a>, call: &ExprCall, fields: &Expr) -> Type {
        let config = Config(self.keyword_arguments(scope, &call.arguments));
        let is_partial = self.setting(&config, "total") == Some(false.into());
        let property = |(name, scope, annotation): Argument<'a, '_>| {
            let mut field = self.field(&scope, Some(annotation), None);
            field.has_default |= is_partial;
            field.property(&scope, &named(name, annotation), None)
        };
        let fields = Config(self.entries(scope, fields));
        fields.fault().unwrap_or_else(|| {
            Object { properties: fields.0.into_iter().map(property).collect(), others: self.others(&config) }
                .into()
        })
    }

    fn created_model(&self, scope: &Scope<'a>, call: &ExprCall) -> Type {
        let mut object = Object::default();
        let mut own: Vec<Property> = Vec::new();
        for (name, scope, definition) in self.keyword_arguments(scope, &call.arguments) {
            match name.as_str() {
                UNKNOWN => return scope.origin(definition).not_constant("these fields"),
                "__base__" => match self.expand(&self.lower(&scope, definition)).kind {
                    Kind::Object(base) => object = Object::clone(&base),
                    other => return other.into(),
                },
                "__config__" => object.others = self.others(&Config(self.entries(&scope, definition))),
                _ if name.starts_with("__") => {}
                _ => {
                    let parts = super::items(definition);
                    let field = self.field(&scope, parts.first(), parts.get(1));
                    own.push(field.property(&scope, &named(name, definition), None));
                }
            }
        }
        own.into_iter().for_each(|property| self.put(&mut object, property));
        object.into()
    }
}

fn named(name: String, at: &Expr) -> ruff_python_ast::Identifier {
    ruff_python_ast::Identifier::new(name, ruff_text_size::Ranged::range(at))
}

//! Lowers one type expression.

use ruff_python_ast::{Expr, ExprStringLiteral, Operator};
use ruff_text_size::Ranged;
use serde_json::Value;

use super::fields::QUALIFIERS;
use super::names::Symbol;
use super::{Python, Scope, library, spelling, subscripted};
use crate::types::definitions::{Instance, Lowering};
use crate::types::model::{Kind, Tuple, Type};

impl<'a> Python<'a> {
    pub(super) fn lower(&self, scope: &Scope<'a>, expr: &Expr) -> Type {
        self.nested_type(|| match expr {
            Expr::NoneLiteral(_) => Kind::Null.into(),
            Expr::StringLiteral(text) => self.unquoted(scope, text, |scope, expr| self.lower(scope, expr)),
            Expr::BinOp(union) if union.op == Operator::BitOr => {
                Type::union([self.lower(scope, &union.left), self.lower(scope, &union.right)])
            }
            Expr::Starred(unpacked) => self.lower(scope, &unpacked.value),
            Expr::Call(call) => self.called(scope, call),
            Expr::Name(name) if let Some(ty) = scope.variable(&name.id) => ty.clone(),
            Expr::Name(_) | Expr::Attribute(_) | Expr::Subscript(_) => self.named(scope, expr),
            _ => scope.origin(expr).unresolved("this is not a type", "write a type hint such as `list[str]`"),
        })
    }

    pub(super) fn lower_or_any(&self, scope: &Scope<'a>, expr: Option<&Expr>) -> Type {
        expr.map_or(Kind::Any.into(), |expr| self.lower(scope, expr))
    }

    pub(super) fn unquoted(
        &self,
        scope: &Scope<'a>,
        text: &ExprStringLiteral,
        lower: impl FnOnce(&Scope<'a>, &Expr) -> Type,
    ) -> Type {
        // The limit on nesting that files have does not reach inside their strings.
        const MAX_QUOTED: usize = 4_000;
        let source = format!("({})", text.value.to_str());
        let parsed = (source.len() <= MAX_QUOTED).then(|| ruff_python_parser::parse_expression(&source));
        let Some(Ok(parsed)) = parsed else {
            return scope
                .origin(text)
                .unresolved("this string is not a type", "for a fixed value, write `Literal[...]`");
        };
        let quoted = scope.quoted.clone().or(Some(text.range().into()));
        lower(&Scope { quoted, ..scope.clone() }, parsed.expr())
    }

    /// The arguments of a generic, in a form that can tell its instances apart.
    pub(super) fn arguments(&self, scope: &Scope<'a>, written: Option<&[Expr]>) -> Vec<Type> {
        written.unwrap_or_default().iter().map(|argument| self.share(self.lower(scope, argument))).collect()
    }

    fn named(&self, scope: &Scope<'a>, expr: &Expr) -> Type {
        let (head, written) = subscripted(expr);
        match self.resolve(scope, head) {
            Some(Symbol::External(path)) => library::short_name(&path)
                .and_then(|name| self.library_type(scope, expr, name))
                .unwrap_or_else(|| scope.origin(head).foreign(&path)),
            Some(Symbol::Class(home, class)) => self.class(home, class, self.arguments(scope, written)),
            Some(Symbol::Alias(home, alias)) => {
                let arguments = self.arguments(scope, written);
                let (instance, origin) =
                    (Instance::of(alias, scope.side, &arguments), home.origin(&*alias.name));
                self.define(instance, &spelling(&alias.name), origin, move |python| {
                    python.lower(&python.bind(home, alias.type_params.as_deref(), &arguments), &alias.value)
                })
            }
            Some(Symbol::Assigned(home, name, value)) => match self.type_variable(&home, value) {
                Some(call) => scope.variable(name).cloned().unwrap_or_else(|| self.unbound(&home, call)),
                None => {
                    let arguments = self.arguments(scope, written);
                    let (instance, origin) =
                        (Instance::of(value, scope.side, &arguments), home.origin(value));
                    self.define(instance, name, origin, move |python| {
                        python.lower(&python.bind_free(home, [value], &arguments), value)
                    })
                }
            },
            _ => scope.origin(head).foreign(&spelling(head)),
        }
    }

    fn library_type(&self, scope: &Scope<'a>, expr: &Expr, name: &str) -> Option<Type> {
        let written = subscripted(expr).1;
        let arguments = written.unwrap_or_default();
        let argument = |index| self.lower_or_any(scope, arguments.get(index));
        Some(match name {
            "str" => Type::from(Kind::String).under(&scope.string_bounds),
            "Union" => Type::union((0..arguments.len()).map(argument)),
            "Literal" => Type::union(arguments.iter().map(|value| self.literal(scope, value))),
            "tuple" | "Tuple" => {
                written.map_or(Type::array(Kind::Any.into()), |items| self.tuple(scope, items))
            }
            "Self" => scope.variable("Self")?.clone(),
            "Callable" | "type" | "Type" | "IO" | "TextIO" | "BinaryIO" | "InstanceOf" => scope
                .origin(expr)
                .not_json(name, "use a type of data, such as a `Literal` that names the choice"),
            _ if QUALIFIERS.contains(&name) => self.field(scope, Some(expr), None).value,
            _ => {
                return library::scalar(name, scope.side)
                    .or_else(|| library::container(name, scope.side, argument));
            }
        })
    }

    fn literal(&self, scope: &Scope<'a>, expr: &Expr) -> Type {
        let is_nested = matches!(
            self.resolve(scope, expr),
            Some(Symbol::Alias(..) | Symbol::Assigned(_, _, Expr::Subscript(_)))
        );
        match self.constant(scope, expr.as_starred_expr().map_or(expr, |starred| &starred.value)) {
            Some(Value::Array(values)) => Type::union(values.into_iter().map(Type::literal)),
            Some(value) => Type::literal(value),
            None if is_nested || expr.is_subscript_expr() => self.lower(scope, expr),
            None => scope.origin(expr).not_constant("this member of `Literal`"),
        }
    }

    pub(super) fn is_unpacked(&self, scope: &Scope<'a>, expr: &Expr) -> bool {
        match expr {
            Expr::Starred(_) => true,
            Expr::StringLiteral(text) => {
                text.value.to_str().split('[').next().is_some_and(|head| head.ends_with("Unpack"))
            }
            _ => self.library_name(scope, subscripted(expr).0).as_deref() == Some("Unpack"),
        }
    }

    fn tuple(&self, scope: &Scope<'a>, written: &[Expr]) -> Type {
        if let [item, Expr::EllipsisLiteral(_)] = written {
            return Type::array(self.lower(scope, item));
        }
        let mut tuple = Tuple::default();
        for item in written {
            let ty = self.lower(scope, item);
            if !self.is_unpacked(scope, item) {
                tuple.push(ty, true);
            } else if let Err(fault) = tuple.spread(self, &ty, &scope.origin(item)) {
                return fault;
            }
        }
        tuple.into()
    }
}

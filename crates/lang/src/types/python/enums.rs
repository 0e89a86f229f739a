//! Lowers enumerations to the values of their members.

use ruff_python_ast::{Expr, ExprCall, ExprName, Stmt, StmtFunctionDef};
use serde_json::Value;

use super::functions::Function;
use super::lineage::Lineage;
use super::namespace::assignments;
use super::{Python, Scope, builtins, docs_of, docstring};
use crate::types::docs::Docs;
use crate::types::model::{Kind, Origin, Type, plain_text};

pub(super) struct Member<'a> {
    pub name: &'a str,
    /// Unknown if it is not a constant.
    pub value: Option<Value>,
    description: Option<String>,
    origin: Origin,
}

impl<'a> Python<'a> {
    pub(super) fn enumeration(&self, lineage: &Lineage<'a>) -> Type {
        Type::union(self.members(lineage).into_iter().map(|member| match member.value {
            Some(value) => Type::literal(value).described(member.description),
            None => member.origin.not_constant(&format!("`{}`", member.name)),
        }))
    }

    pub(super) fn members(&self, lineage: &Lineage<'a>) -> Vec<Member<'a>> {
        let Some((scope, class)) = lineage.classes.last() else { return Vec::new() };
        let mut scope = Scope { class: None, ..scope.clone() };
        let docs = docs_of(&class.body);
        let is_text = lineage.others.iter().any(|base| base.kind == Kind::String);
        let mut members: Vec<Member<'a>> = Vec::new();
        for (index, statement) in class.body.iter().enumerate() {
            members.extend(self.unpacked_members(&scope, statement).unwrap_or_default());
            for (name, expr) in assignments(statement) {
                let call = expr.as_call_expr();
                let helper = call.and_then(|call| self.library_name(&scope, &call.func));
                let value = match helper.as_deref() {
                    _ if name.starts_with("__") || name.starts_with('_') && name.ends_with('_') => continue,
                    _ if expr.is_lambda_expr() => continue,
                    Some("nonmember") => continue,
                    Some("auto") => self.automatic(lineage, name, &members),
                    Some("member") => {
                        call.and_then(|call| self.constant(&scope, call.arguments.args.first()?))
                    }
                    _ => self.constant(&scope, stored_part(lineage, expr)),
                };
                let value = value.map(|value| if is_text { plain_text(&value).into() } else { value });
                scope.locals.extend(value.clone().map(|value| (name.into(), Some(value.into()))));
                let below = docstring(class.body.get(index + 1)).and_then(|text| Docs::parse(text).summary);
                members.push(Member {
                    name,
                    value,
                    description: below.or_else(|| docs.of(name)),
                    origin: scope.origin(expr),
                });
            }
        }
        members
    }

    /// The members of `LOW, HIGH = range(2)`.
    fn unpacked_members(&self, scope: &Scope<'a>, statement: &'a Stmt) -> Option<Vec<Member<'a>>> {
        let assignment = statement.as_assign_stmt().filter(|it| !it.value.is_tuple_expr())?;
        let names = assignment.targets.first()?.as_tuple_expr()?.elts.iter().filter_map(Expr::as_name_expr);
        let values = self.constant(scope, &assignment.value).and_then(builtins::iterate);
        let mut values = values.into_iter().flatten();
        let member = |name: &'a ExprName| Member {
            name: &name.id,
            value: values.next(),
            description: None,
            origin: scope.origin(name),
        };
        Some(names.map(member).collect())
    }

    /// The value of `auto()`.
    fn automatic(&self, lineage: &Lineage<'a>, name: &str, earlier: &[Member<'a>]) -> Option<Value> {
        if let Some((scope, generator)) = method(lineage, "_generate_next_value_") {
            let arguments = vec![name.into(), 1.into(), earlier.len().into(), Value::Null];
            return self.run(&Function::new(scope.clone(), generator), arguments);
        }
        if lineage.has("StrEnum") {
            return Some(name.to_lowercase().into());
        }
        let mut numbers =
            earlier.iter().rev().filter_map(|member| plain_text(member.value.as_ref()?).parse::<i64>().ok());
        if lineage.has("Flag") || lineage.has("IntFlag") {
            let highest = numbers.max().and_then(|highest| u64::try_from(highest).ok()).unwrap_or(0);
            return Some((highest + 1).next_power_of_two().into());
        }
        Some(numbers.next().unwrap_or(0).checked_add(1)?.into())
    }

    /// `Enum("Color", "red green")`, also with a list of names, a list of pairs or a dictionary.
    pub(super) fn called_enumeration(
        &self,
        scope: &Scope<'a>,
        call: &ExprCall,
        is_text: bool,
    ) -> Option<Type> {
        let start =
            call.arguments.find_keyword("start").and_then(|it| self.constant(scope, &it.value)?.as_i64());
        let listed = match self.constant(scope, call.arguments.find_argument_value("names", 1)?)? {
            Value::Object(members) => return Some(Type::union(members.into_values().map(Type::literal))),
            listed => listed_names(listed)?,
        };
        let value = |(index, member): (usize, Value)| match member {
            Value::Array(pair) => pair.get(1).cloned(),
            name if is_text => Some(name.as_str()?.to_lowercase().into()),
            _ => Some(start.unwrap_or(1).checked_add_unsigned(index as u64)?.into()),
        };
        let values: Vec<_> = listed.into_iter().enumerate().map(value).collect::<Option<_>>()?;
        Some(Type::union(values.into_iter().map(Type::literal)))
    }
}

/// A list as it is, or the words of a string.
pub(super) fn listed_names(names: Value) -> Option<Vec<Value>> {
    match names {
        Value::String(text) => Some(text.replace(',', " ").split_whitespace().map(Value::from).collect()),
        Value::Array(names) => Some(names),
        _ => None,
    }
}

fn method<'l, 'a>(lineage: &'l Lineage<'a>, name: &str) -> Option<(&'l Scope<'a>, &'a StmtFunctionDef)> {
    lineage.classes.iter().rev().find_map(|(scope, class)| {
        let mut methods = class.body.iter().filter_map(Stmt::as_function_def_stmt);
        Some((scope, methods.find(|method| &method.name == name)?))
    })
}

/// A `__new__` may keep only one of a member's arguments as its `_value_`.
fn stored_part<'e>(lineage: &Lineage<'_>, arguments: &'e Expr) -> &'e Expr {
    let stored = || {
        let (_, constructor) = method(lineage, "__new__")?;
        let is_value = |target: &Expr| target.as_attribute_expr().is_some_and(|it| &it.attr == "_value_");
        let mut assigns = constructor.body.iter().filter_map(Stmt::as_assign_stmt);
        let source = assigns.find(|assign| assign.targets.iter().any(is_value))?.value.as_name_expr()?;
        let position = constructor.parameters.args.iter().skip(1).position(|it| it.name().id == source.id)?;
        arguments.as_tuple_expr()?.elts.get(position)
    };
    stored().unwrap_or(arguments)
}

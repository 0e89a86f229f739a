//! Evaluates constants: literals, operators, comprehensions and calls.

use ruff_python_ast::{
    Comprehension, Expr, ExprCall, ExprFString, FStringPart, InterpolatedStringElement, Number, UnaryOp,
};
use serde_json::{Map, Value};

use super::functions::assign;
use super::lineage::Lineage;
use super::names::Symbol;
use super::{Python, Scope, builtins};
use crate::types::constants;
use crate::types::definitions::Lowering;
use crate::types::model::{number, plain_text};

impl<'a> Python<'a> {
    /// The expression that a name is assigned, or else the expression itself.
    pub(super) fn followed<'e>(&self, scope: &Scope<'a>, expr: &'e Expr) -> (Scope<'a>, &'e Expr)
    where
        'a: 'e,
    {
        match self.resolve(scope, expr) {
            Some(Symbol::Assigned(home, _, value)) => (home, value),
            _ => (scope.clone(), expr),
        }
    }

    pub(super) fn text(&self, scope: &Scope<'a>, expr: &Expr) -> Option<String> {
        Some(self.constant(scope, expr)?.as_str()?.to_owned())
    }

    pub(super) fn holds(&self, scope: &Scope<'a>, test: &Expr) -> Option<bool> {
        self.constant(scope, test).as_ref().map(constants::is_truthy)
    }

    /// The value of an expression as JSON, if it does not depend on anything that happens at run time.
    pub(super) fn constant(&self, scope: &Scope<'a>, expr: &Expr) -> Option<Value> {
        let of = |expr: &Expr| self.constant(scope, expr);
        self.nested(|| match expr {
            Expr::NoneLiteral(_) => Some(Value::Null),
            Expr::BooleanLiteral(literal) => Some(literal.value.into()),
            Expr::StringLiteral(literal) => Some(literal.value.to_str().into()),
            Expr::BytesLiteral(literal) => {
                String::from_utf8(literal.value.bytes().collect()).ok().map(Value::from)
            }
            Expr::NumberLiteral(literal) => match &literal.value {
                Number::Int(whole) => whole.as_u64().map(Value::from),
                Number::Float(value) => number(*value),
                Number::Complex { .. } => None,
            },
            Expr::FString(text) => self.formatted(scope, text),
            Expr::UnaryOp(unary) if unary.op == UnaryOp::USub => constants::negate(&of(&unary.operand)?),
            Expr::UnaryOp(unary) if unary.op == UnaryOp::UAdd => of(&unary.operand),
            Expr::UnaryOp(unary) if unary.op == UnaryOp::Not => {
                Some((!self.holds(scope, &unary.operand)?).into())
            }
            Expr::If(choice) => {
                of(if self.holds(scope, &choice.test)? { &choice.body } else { &choice.orelse })
            }
            Expr::BoolOp(chain) => chain.values[1..].iter().try_fold(of(&chain.values[0])?, |left, right| {
                if constants::is_truthy(&left) == chain.op.is_or() { Some(left) } else { of(right) }
            }),
            Expr::Compare(test) if let ([operator], [right]) = (&*test.ops, &*test.comparators) => {
                builtins::compare(operator.as_str(), &of(&test.left)?, of(right)?)
            }
            Expr::BinOp(binary) => match (of(&binary.left)?, binary.op.as_str(), of(&binary.right)?) {
                (Value::Array(left), "+", Value::Array(right)) => Some([left, right].concat().into()),
                (text @ Value::String(_), "%", Value::Array(values)) => {
                    builtins::call("%", &[vec![text], values].concat())
                }
                (text @ Value::String(_), "%", value) => builtins::call("%", &[text, value]),
                (left, operator, right) => constants::apply(operator, &left, &right),
            },
            Expr::List(list) => self.elements(scope, &list.elts).map(Value::Array),
            Expr::Tuple(list) => self.elements(scope, &list.elts).map(Value::Array),
            Expr::Set(list) => self.elements(scope, &list.elts).map(Value::Array),
            Expr::ListComp(list) => self.comprehension(scope, &list.elt, &list.generators),
            Expr::Generator(list) => self.comprehension(scope, &list.elt, &list.generators),
            Expr::SetComp(set) => self.comprehension(scope, &set.elt, &set.generators),
            Expr::DictComp(dict) => {
                let entry = |scope: &Scope<'a>| {
                    let key = self.constant(scope, dict.key.as_deref()?)?;
                    Some((plain_text(&key), self.constant(scope, &dict.value)?))
                };
                self.rounds(scope, &dict.generators)?.iter().map(entry).collect()
            }
            Expr::Dict(dict) => {
                let mut entries = Map::new();
                for item in &dict.items {
                    match (&item.key, of(&item.value)?) {
                        (Some(key), value) => drop(entries.insert(plain_text(&of(key)?), value)),
                        (None, Value::Object(more)) => entries.extend(more),
                        _ => return None,
                    }
                }
                Some(entries.into())
            }
            Expr::Subscript(subscript) => match &*subscript.slice {
                Expr::Slice(slice) if slice.step.is_none() => {
                    let bound = |end: &Option<Box<Expr>>| {
                        end.as_ref().map_or(Some(None), |end| of(end)?.as_i64().map(Some))
                    };
                    builtins::slice(&of(&subscript.value)?, bound(&slice.lower)?, bound(&slice.upper)?)
                }
                index => builtins::element(&of(&subscript.value)?, &of(index)?),
            },
            Expr::Call(call) => self.result(scope, call),
            Expr::Name(name) if let Some(value) = scope.local(&name.id) => {
                let value = value.as_ref()?;
                // A local may be doubled again and again, so reading one costs its size.
                self.definitions.spend(value.to_string().len()).then(|| Value::clone(value))
            }
            Expr::Attribute(it)
                if &it.attr == "name"
                    && let Some(Symbol::Member(.., name)) = self.resolve(scope, &it.value) =>
            {
                Some(name.into())
            }
            // A member of an enumeration is held as its value.
            Expr::Attribute(it)
                if &it.attr == "value"
                    && let Some(value) = of(&it.value) =>
            {
                Some(value)
            }
            _ => self.value_of(self.resolve(scope, expr)?),
        })?
    }

    fn value_of(&self, symbol: Symbol<'a>) -> Option<Value> {
        match symbol {
            Symbol::Assigned(home, _, value) => self.constant(&home, value),
            Symbol::Member(home, class, name) => {
                let members = self.members(&self.lineage(home, class, &[]));
                members.into_iter().find(|member| member.name == name)?.value
            }
            // Going through an enumeration gives its members.
            Symbol::Class(home, class) => {
                let lineage = Some(self.lineage(home, class, &[])).filter(Lineage::is_enum)?;
                self.members(&lineage).into_iter().map(|member| member.value).collect()
            }
            Symbol::External(path) => match path.as_str() {
                "math.pi" => number(std::f64::consts::PI),
                "math.tau" => number(std::f64::consts::TAU),
                "math.e" => number(std::f64::consts::E),
                // An infinite bound is no bound.
                "math.inf" => Some(Value::Null),
                "sys.maxsize" => Some(i64::MAX.into()),
                "re.I" | "re.IGNORECASE" => Some(2.into()),
                "re.M" | "re.MULTILINE" => Some(8.into()),
                "re.S" | "re.DOTALL" => Some(16.into()),
                "re.X" | "re.VERBOSE" => Some(64.into()),
                _ => path.strip_prefix("http.HTTPMethod.").map(Value::from),
            },
            _ => None,
        }
    }

    fn elements(&self, scope: &Scope<'a>, written: &[Expr]) -> Option<Vec<Value>> {
        let mut values = Vec::new();
        for element in written {
            match element {
                Expr::Starred(starred) => {
                    values.extend(builtins::iterate(self.constant(scope, &starred.value)?)?)
                }
                _ => values.push(self.constant(scope, element)?),
            }
        }
        Some(values)
    }

    fn formatted(&self, scope: &Scope<'a>, text: &ExprFString) -> Option<Value> {
        let element = |element: &InterpolatedStringElement| match element {
            InterpolatedStringElement::Literal(literal) => Some(literal.value.to_string()),
            InterpolatedStringElement::Interpolation(field) => {
                let is_plain = field.format_spec.is_none() && field.conversion.is_none();
                self.constant(scope, &field.expression).filter(|_| is_plain).as_ref().map(plain_text)
            }
        };
        let parts = text.value.iter().map(|part| match part {
            FStringPart::Literal(literal) => Some(literal.value.to_string()),
            FStringPart::FString(inner) => inner.elements.iter().map(element).collect(),
        });
        constants::text(parts.collect::<Option<String>>()?)
    }

    fn comprehension(&self, scope: &Scope<'a>, element: &Expr, loops: &[Comprehension]) -> Option<Value> {
        self.rounds(scope, loops)?.iter().map(|scope| self.constant(scope, element)).collect()
    }

    /// A scope for each time round the loop of a comprehension.
    fn rounds(&self, scope: &Scope<'a>, loops: &[Comprehension]) -> Option<Vec<Scope<'a>>> {
        let [Comprehension { target, iter, ifs, .. }] = loops else { return None };
        let mut rounds = Vec::new();
        for value in builtins::iterate(self.constant(scope, iter)?)? {
            let mut scope = scope.clone();
            assign(&mut scope, target, value)?;
            if ifs.iter().try_fold(true, |kept, test| Some(kept && self.holds(&scope, test)?))? {
                rounds.push(scope);
            }
        }
        Some(rounds)
    }

    fn result(&self, scope: &Scope<'a>, call: &ExprCall) -> Option<Value> {
        if let Some((inner, result)) = self.returned_by(scope, call) {
            return self.constant(&inner, result);
        }
        match (self.library_name(scope, &call.func).as_deref(), &call.arguments.args[..]) {
            (Some("get_args"), [ty]) => {
                let members = self.alternatives(&self.lower(scope, ty));
                return members.iter().map(|member| member.as_literal().cloned()).collect();
            }
            (Some("map"), [function, list]) => {
                let items = builtins::iterate(self.constant(scope, list)?)?;
                return items.into_iter().map(|item| self.apply(scope, function, vec![item])).collect();
            }
            _ => {}
        }
        let mut arguments = self.elements(scope, &call.arguments.args)?;
        if let Some(keyword) = call.arguments.keywords.first() {
            let is_flags = keyword.arg.as_deref() == Some("flags");
            arguments.push(self.constant(scope, &keyword.value).filter(|_| is_flags)?);
        }
        if let Expr::Attribute(method) = &*call.func
            && let Some(owner) = self.constant(scope, &method.value)
        {
            arguments.insert(0, owner);
            return builtins::call(&method.attr, &arguments);
        }
        self.apply(scope, &call.func, arguments)
    }

    /// Calls a function of the user's own, or a known one of the libraries.
    pub(super) fn apply(&self, scope: &Scope<'a>, callee: &Expr, arguments: Vec<Value>) -> Option<Value> {
        match self.function_at(scope, callee) {
            Some(function) => self.run(&function, arguments),
            None => builtins::call(&self.library_name(scope, callee)?, &arguments),
        }
    }
}

//! Evaluates constants: literals, arithmetic, and the small functions that make aliases.

use ruff_python_ast::{
    Comprehension, Expr, ExprCall, ExprFString, FStringPart, InterpolatedStringElement, Number, Parameters,
    Stmt, StmtFunctionDef, UnaryOp,
};
use serde_json::{Map, Value};

use super::names::Symbol;
use super::{Python, Scope, library, strings};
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
            Expr::BinOp(binary) => match (of(&binary.left)?, binary.op.as_str(), of(&binary.right)?) {
                (Value::Array(left), "+", Value::Array(right)) => Some([left, right].concat().into()),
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
                    strings::slice(&of(&subscript.value)?, bound(&slice.lower)?, bound(&slice.upper)?)
                }
                index => strings::element(&of(&subscript.value)?, &of(index)?),
            },
            Expr::Call(call) => self.result(scope, call),
            Expr::Name(name)
                if let Some((_, value)) =
                    scope.locals.iter().rev().find(|(known, _)| **known == *name.id) =>
            {
                // A local may be doubled again and again, so reading one costs its size.
                self.definitions.spend(value.to_string().len()).then(|| Value::clone(value))
            }
            Expr::Attribute(attribute)
                if let Some(Symbol::Member(.., name)) = self.resolve(scope, &attribute.value) =>
            {
                match attribute.attr.as_str() {
                    "value" => of(&attribute.value),
                    "name" => Some(name.into()),
                    _ => None,
                }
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
                _ => None,
            },
            _ => None,
        }
    }

    fn elements(&self, scope: &Scope<'a>, written: &[Expr]) -> Option<Vec<Value>> {
        let mut values = Vec::new();
        for element in written {
            match element {
                Expr::Starred(starred) => {
                    values.extend(strings::iterate(self.constant(scope, &starred.value)?)?)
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
        let sources = strings::iterate(self.constant(scope, iter).filter(|_| ifs.is_empty())?)?;
        let round = |value| {
            let mut scope = scope.clone();
            assign(&mut scope, target, value).map(|()| scope)
        };
        sources.into_iter().map(round).collect()
    }

    fn result(&self, scope: &Scope<'a>, call: &ExprCall) -> Option<Value> {
        let mut arguments = self.elements(scope, &call.arguments.args)?;
        if let Some(keyword) = call.arguments.keywords.first() {
            let is_flags = keyword.arg.as_deref() == Some("flags");
            arguments.push(self.constant(scope, &keyword.value).filter(|_| is_flags)?);
        }
        if let Expr::Attribute(method) = &*call.func
            && let Some(owner) = self.constant(scope, &method.value)
        {
            arguments.insert(0, owner);
            return strings::call(&method.attr, &arguments);
        }
        self.apply(scope, &call.func, arguments)
    }

    /// Calls a lambda, a function without branches or loops, or a known function of the libraries.
    pub(super) fn apply(&self, scope: &Scope<'a>, function: &Expr, arguments: Vec<Value>) -> Option<Value> {
        if let (scope, Expr::Lambda(lambda)) = self.followed(scope, function) {
            return self
                .constant(&with_arguments(&scope, lambda.parameters.as_deref()?, arguments), &lambda.body);
        }
        match self.resolve(scope, function)? {
            Symbol::Function(home, function) => self.run(&home, function, arguments),
            Symbol::External(path) => strings::call(library::short_name(&path)?, &arguments),
            _ => None,
        }
    }

    pub(super) fn run(
        &self,
        home: &Scope<'a>,
        function: &StmtFunctionDef,
        arguments: Vec<Value>,
    ) -> Option<Value> {
        let mut scope = with_arguments(home, &function.parameters, arguments);
        for statement in &function.body {
            match statement {
                Stmt::Return(result) => return self.constant(&scope, result.value.as_ref()?),
                Stmt::Assign(assignment) => {
                    let value = self.constant(&scope, &assignment.value)?;
                    assign(&mut scope, assignment.targets.first()?, value)?;
                }
                _ if super::docstring(Some(statement)).is_some() => {}
                _ => return None,
            }
        }
        None
    }
}

fn with_arguments<'a>(home: &Scope<'a>, parameters: &Parameters, arguments: Vec<Value>) -> Scope<'a> {
    let names = parameters.iter_non_variadic_params().map(|parameter| parameter.name().as_str().into());
    Scope { locals: names.zip(arguments.into_iter().map(Into::into)).collect(), ..home.clone() }
}

fn assign(scope: &mut Scope<'_>, target: &Expr, value: Value) -> Option<()> {
    let Expr::Tuple(targets) = target else {
        scope.locals.push((target.as_name_expr()?.id.as_str().into(), value.into()));
        return Some(());
    };
    let mut values = strings::iterate(value)?.into_iter();
    targets.elts.iter().try_for_each(|target| match target {
        Expr::Starred(rest) => assign(scope, &rest.value, values.by_ref().collect()),
        _ => assign(scope, target, values.next()?),
    })
}

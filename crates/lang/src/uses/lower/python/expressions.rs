//! Python's expressions.

use ruff_python_ast::visitor::{Visitor, walk_expr};
use ruff_python_ast::{self as ast, CmpOp, Expr, FStringPart, InterpolatedStringElement, Operator};
use ruff_text_size::Ranged;

use super::{Context, Lowering, last_name};
use crate::uses::graph::{Argument, Id, Mention, NOTHING, SPREAD, Term, UNKNOWN, Value};
use crate::uses::imports::Need;
use crate::uses::lower::PERCENT;

/// The built-in functions that only look at what they are given.
const INSPECTORS: [&str; 5] = ["isinstance", "issubclass", "hasattr", "callable", "cast"];

impl<'a> Lowering<'_, 'a> {
    pub(super) fn value(&mut self, expression: &'a Expr) -> Id {
        let range = expression.range();
        match expression {
            Expr::Name(name) => self.graph.name(self.at.scope, &name.id, Mention::Use, range.into()),
            // These lead from any object to every built-in name.
            Expr::Attribute(attribute) if matches!(&*attribute.attr, "__subclasses__" | "__globals__") => {
                self.visit_expr(&attribute.value);
                self.graph.call_api("builtins.eval", &[], range.into())
            }
            Expr::Attribute(attribute) => {
                let object = self.value(&attribute.value);
                self.graph.member(object, &attribute.attr, Mention::Use, range.into())
            }
            Expr::Subscript(subscript) => {
                let (object, key) = (self.value(&subscript.value), self.value(&subscript.slice));
                self.graph.add_at(Term::Member(object, key), Mention::Use, range.into())
            }
            Expr::Call(call) => self.call(call),
            Expr::StringLiteral(literal) => self.graph.text(literal.value.to_str()),
            Expr::BytesLiteral(literal) => {
                let bytes: Vec<_> = literal.value.bytes().collect();
                self.graph.text(self.graph.arena.alloc_str(&String::from_utf8_lossy(&bytes)))
            }
            Expr::NumberLiteral(_) | Expr::BooleanLiteral(_) => {
                self.graph.text(&self.graph.module.text()[range])
            }
            Expr::NoneLiteral(_) => NOTHING,
            Expr::FString(string) => self.interpolation(string),
            Expr::BinOp(operation) => self.operation(&operation.left, operation.op, &operation.right),
            Expr::BoolOp(operation) => {
                let options = self.values(&operation.values);
                self.graph.either(&options)
            }
            Expr::If(choice) => {
                self.visit_expr(&choice.test);
                let options = [self.value(&choice.body), self.value(&choice.orelse)];
                self.graph.either(&options)
            }
            Expr::Compare(comparison) if matches!(*comparison.ops, [CmpOp::In | CmpOp::NotIn]) => {
                let (key, object) = (self.value(&comparison.left), self.value(&comparison.comparators[0]));
                self.graph.add_at(Term::Member(object, key), Mention::Binding, range.into());
                UNKNOWN
            }
            Expr::Named(named) => {
                let value = self.value(&named.value);
                self.within(Context { is_certain: false, ..self.at }, |this| {
                    this.assign(&named.target, value)
                });
                value
            }
            Expr::Await(awaited) => self.value(&awaited.value),
            Expr::Yield(yielded) => {
                self.give_back(yielded.value.as_deref());
                UNKNOWN
            }
            Expr::Starred(starred) => {
                let collection = self.value(&starred.value);
                self.graph.each(collection)
            }
            Expr::Lambda(lambda) => {
                let function = self
                    .function(lambda.parameters.as_deref(), None, |this| this.give_back(Some(&lambda.body)));
                self.graph.value(Value::Function(function))
            }
            Expr::Tuple(ast::ExprTuple { elts, .. })
            | Expr::List(ast::ExprList { elts, .. })
            | Expr::Set(ast::ExprSet { elts, .. }) => {
                let items = self.values(elts);
                self.graph.list(items)
            }
            Expr::Dict(dict) => {
                let entries: Vec<_> = dict.items.iter().map(|item| self.entry(item)).collect();
                self.graph.record(&entries)
            }
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::SetComp(ast::ExprSetComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                self.comprehension(generators, None, elt)
            }
            Expr::DictComp(dict) => self.comprehension(&dict.generators, dict.key.as_deref(), &dict.value),
            _ => {
                walk_expr(self, expression);
                UNKNOWN
            }
        }
    }

    fn values(&mut self, expressions: &'a [Expr]) -> Vec<Id> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    fn entry(&mut self, item: &'a ast::DictItem) -> Argument<'a> {
        let name = match &item.key {
            None => SPREAD,
            Some(Expr::StringLiteral(key)) => key.value.to_str(),
            Some(computed) => {
                self.visit_expr(computed);
                ""
            }
        };
        Argument { name, value: self.value(&item.value) }
    }

    fn call(&mut self, call: &'a ast::ExprCall) -> Id {
        match (last_name(&call.func), self.at.class) {
            ("super", Some(class)) if call.func.is_name_expr() => {
                return self.graph.either(&self.graph.scopes[class].stars.clone());
            }
            (name, _) if INSPECTORS.contains(&name) && call.func.is_name_expr() => {
                let inspected: Vec<_> = call.arguments.args.iter().map(|it| self.type_names(it)).collect();
                call.arguments.keywords.iter().for_each(|keyword| self.visit_keyword(keyword));
                // The name may be bound to something else, so it is still called.
                let callee = self.value(&call.func);
                self.graph.call(callee, &[], call.range().into());
                return inspected.last().copied().filter(|_| name == "cast").unwrap_or(UNKNOWN);
            }
            ("attrgetter", _)
                if let (Expr::Call(getter), [object]) = (&*call.func, &*call.arguments.args)
                    && let [key] = &*getter.arguments.args
                    && getter.func.as_call_expr().is_none() =>
            {
                self.visit_expr(&getter.func);
                let member = Term::Member(self.value(object), self.value(key));
                return self.graph.add_at(member, Mention::Use, call.range().into());
            }
            _ => {}
        }
        let callee = self.value(&call.func);
        let mut arguments = Vec::with_capacity(call.arguments.len());
        for argument in &call.arguments.args {
            let name = if argument.is_starred_expr() { SPREAD } else { "" };
            arguments.push(Argument { name, value: self.value(argument) });
        }
        for keyword in &call.arguments.keywords {
            let name = keyword.arg.as_ref().map_or(SPREAD, |name| name.as_str());
            arguments.push(Argument { name, value: self.value(&keyword.value) });
        }
        if self.at.need != Need::Always {
            self.graph.imports.guarded_calls.insert((self.graph.module.id, call.start().into()));
        }
        // These run the function among their arguments on another thread, with those that follow it.
        let (callee, arguments) = match (last_name(&call.func), &arguments[..]) {
            ("to_thread", [function, rest @ ..]) | ("run_in_executor", [_, function, rest @ ..])
                if function.name.is_empty() =>
            {
                (function.value, rest)
            }
            (_, all) => (callee, all),
        };
        self.graph.call(callee, arguments, call.range().into())
    }

    pub(super) fn operation(&mut self, left: &'a Expr, operator: Operator, right: &'a Expr) -> Id {
        let left = self.value(left);
        if operator == Operator::Mod {
            let fields = right.as_tuple_expr().map_or(std::slice::from_ref(right), |tuple| &tuple.elts);
            let fields: Vec<_> = self.values(fields).into_iter().map(Argument::positional).collect();
            let method = self.graph.quiet_member(left, PERCENT);
            return self.graph.call(method, &fields, right.range().into());
        }
        let operands = [left, self.value(right)];
        match operator {
            Operator::Add => self.graph.join(&operands),
            Operator::Div => self.graph.quiet_member(left, "__truediv__"),
            // Flags and records keep all that either side has.
            Operator::BitOr => self.graph.either(&operands),
            _ => UNKNOWN,
        }
    }

    fn interpolation(&mut self, string: &'a ast::ExprFString) -> Id {
        let mut parts = Vec::new();
        for part in &string.value {
            match part {
                FStringPart::Literal(literal) => parts.push(self.graph.text(&literal.value)),
                FStringPart::FString(inner) => parts.extend(inner.elements.iter().map(|it| self.field(it))),
            }
        }
        self.graph.join(&parts)
    }

    fn field(&mut self, element: &'a InterpolatedStringElement) -> Id {
        match element {
            InterpolatedStringElement::Literal(literal) => self.graph.text(&literal.value),
            InterpolatedStringElement::Interpolation(field) => {
                let nested = field.format_spec.iter().flat_map(|spec| spec.elements.iter());
                nested.for_each(|element| _ = self.field(element));
                self.value(&field.expression)
            }
        }
    }

    pub(super) fn iterate(&mut self, target: &'a Expr, collection: &'a Expr) {
        let collection = self.value(collection);
        let element = self.graph.each(collection);
        self.assign(target, element);
    }

    fn comprehension(
        &mut self,
        loops: &'a [ast::Comprehension],
        key: Option<&'a Expr>,
        item: &'a Expr,
    ) -> Id {
        let scope = self.graph.scope(Some(self.at.scope));
        let item = self.within(Context { scope, ..self.at }, |this| {
            for clause in loops {
                // The collection is read before the loop's own name hides another.
                let is_first = std::ptr::eq(clause, &loops[0]);
                let outer = this.graph.scopes[scope].parent.filter(|_| is_first).unwrap_or(scope);
                let at = Context { scope: outer, owner: scope, is_certain: true, ..this.at };
                this.within(at, |this| this.iterate(&clause.target, &clause.iter));
                clause.ifs.iter().for_each(|condition| this.visit_expr(condition));
            }
            key.iter().for_each(|key| this.visit_expr(key));
            this.value(item)
        });
        self.graph.record(&[Argument::positional(item)])
    }

    /// `value`, with the type that an annotation declares for it.
    pub(super) fn typed(&mut self, value: Id, annotation: Option<&'a Expr>) -> Id {
        let Some(annotation) = annotation else { return value };
        let declared = self.type_names(annotation);
        self.graph.add(Term::Typed(value, declared))
    }

    /// The names in a type, none of which is a use. Any other code in it does run.
    fn type_names(&mut self, annotation: &'a Expr) -> Id {
        match annotation {
            Expr::Name(name) => self.graph.name(self.at.scope, &name.id, Mention::Quiet, name.range.into()),
            Expr::Attribute(attribute) => {
                let owner = self.type_names(&attribute.value);
                self.graph.member(owner, &attribute.attr, Mention::Quiet, attribute.range.into())
            }
            Expr::Subscript(subscript) if last_name(&subscript.value).starts_with("environ") => {
                self.value(annotation)
            }
            Expr::Subscript(subscript) => {
                self.type_names(&subscript.value);
                self.type_names(&subscript.slice)
            }
            Expr::BinOp(union) => {
                let options = [self.type_names(&union.left), self.type_names(&union.right)];
                self.graph.either(&options)
            }
            Expr::Tuple(tuple) => {
                let options: Vec<_> = tuple.iter().map(|element| self.type_names(element)).collect();
                self.graph.either(&options)
            }
            _ => self.value(annotation),
        }
    }
}

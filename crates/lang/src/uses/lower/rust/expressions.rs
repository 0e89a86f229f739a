//! Rust's expressions, patterns and types.

use skillquay_model::text::lists;
use syn::visit::{self, Visit};
use syn::{Expr, Pat, Stmt, Type};

use super::{Context, Lowering, range};
use crate::uses::graph::{Argument, Id, Mention, NOTHING, Term, UNKNOWN};

/// The methods that give their receiver back, or what it wraps.
const TRANSPARENT: &str = "as_deref as_mut as_ref as_slice as_str borrow borrow_mut clone cloned context copied \
                           expect into into_iter iter lock map_err ok parse to_owned to_string to_vec try_into \
                           unwrap with_context";

impl<'a> Lowering<'_, 'a> {
    pub(super) fn value(&mut self, expression: &Expr) -> Id {
        match expression {
            Expr::Path(path) => match &path.qself {
                Some(qualified) if qualified.position == 0 => {
                    let owner = self.type_names_as(&qualified.ty, Mention::Use);
                    let last = path.path.segments.last().map(|last| &last.ident);
                    last.map_or(UNKNOWN, |last| {
                        self.graph.member(owner, self.word(last), Mention::Use, range(last))
                    })
                }
                _ => match path.path.get_ident().and_then(|name| self.local(self.word(name), range(name))) {
                    Some(local) => local,
                    None => self.path(&path.path, Mention::Use),
                },
            },
            Expr::Lit(literal) => match &literal.lit {
                syn::Lit::Str(text) => self.graph.text(self.graph.arena.alloc_str(&text.value())),
                syn::Lit::Int(number) => self.graph.text(self.graph.arena.alloc_str(number.base10_digits())),
                syn::Lit::Bool(flag) => self.graph.text(if flag.value { "true" } else { "false" }),
                _ => UNKNOWN,
            },
            Expr::Await(syn::ExprAwait { base: inner, .. })
            | Expr::Cast(syn::ExprCast { expr: inner, .. })
            | Expr::Group(syn::ExprGroup { expr: inner, .. })
            | Expr::Paren(syn::ExprParen { expr: inner, .. })
            | Expr::Reference(syn::ExprReference { expr: inner, .. })
            | Expr::Try(syn::ExprTry { expr: inner, .. })
            | Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr: inner, .. }) => self.value(inner),
            Expr::Async(syn::ExprAsync { block, .. })
            | Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => self.block(&block.stmts),
            Expr::Call(call) => {
                let (callee, arguments) = (self.value(&call.func), self.arguments(&call.args));
                let end = call.paren_token.span.close().byte_range().end;
                let start =
                    Some(self.graph.nodes[callee].range.start).filter(|start| (1..end).contains(start));
                self.graph.call(callee, &arguments, start.unwrap_or(end.saturating_sub(1))..end)
            }
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Macro(call) => self.call_macro(&call.mac),
            Expr::Field(field) => {
                let object = self.value(&field.base);
                match &field.member {
                    syn::Member::Named(name) => self.graph.quiet_member(object, self.word(name)),
                    syn::Member::Unnamed(index) => self.graph.element(object, index.index as usize),
                }
            }
            Expr::Index(index) => {
                let (object, key) = (self.value(&index.expr), self.value(&index.index));
                self.graph.add(Term::Member(object, key))
            }
            Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
                let items = elems.iter().map(|element| self.value(element)).collect();
                self.graph.list(items)
            }
            Expr::Struct(literal) => {
                for value in literal.fields.iter().map(|field| &field.expr).chain(literal.rest.as_deref()) {
                    let value = self.value(value);
                    self.graph.escape(value);
                }
                self.path(&literal.path, Mention::Quiet)
            }
            Expr::Binary(operation) => {
                let operands = [self.value(&operation.left), self.value(&operation.right)];
                match operation.op {
                    syn::BinOp::Add(_) => self.graph.join(&operands),
                    syn::BinOp::AddAssign(_) => self.extend(operands[0], operands[1]),
                    _ => UNKNOWN,
                }
            }
            Expr::Assign(assignment) => {
                let (target, value) = (self.value(&assignment.left), self.value(&assignment.right));
                self.assign(target, value)
            }
            Expr::Closure(closure) => self
                .closure(closure.inputs.iter().map(|input| (input, None)), |this| this.value(&closure.body)),
            Expr::Return(statement) => {
                let value = statement.expr.as_ref().map(|value| self.value(value));
                self.at
                    .function
                    .iter()
                    .for_each(|function| self.graph.functions[*function].returns.extend(value));
                NOTHING
            }
            _ => self.within(self.at, |this| this.control(expression)),
        }
    }

    /// Lowers the expressions that may declare variables for a block of their own.
    fn control(&mut self, expression: &Expr) -> Id {
        match expression {
            Expr::If(choice) => {
                let first = self.within(self.at, |this| {
                    this.condition(&choice.cond);
                    this.block(&choice.then_branch.stmts)
                });
                let second = choice.else_branch.as_ref().map_or(NOTHING, |(_, other)| self.value(other));
                self.graph.either(&[first, second])
            }
            Expr::Match(choice) => {
                let subject = self.value(&choice.expr);
                let arm = |arm: &syn::Arm| {
                    self.within(self.at, |this| {
                        this.pattern(&arm.pat, subject);
                        this.value(&arm.body)
                    })
                };
                let options: Vec<_> = choice.arms.iter().map(arm).collect();
                self.graph.either(&options)
            }
            Expr::While(repeat) => {
                self.condition(&repeat.cond);
                self.block(&repeat.body.stmts)
            }
            Expr::ForLoop(repeat) => {
                let collection = self.value(&repeat.expr);
                let element = self.graph.each(collection);
                self.pattern(&repeat.pat, element);
                self.block(&repeat.body.stmts)
            }
            _ => {
                visit::visit_expr(self, expression);
                UNKNOWN
            }
        }
    }

    fn condition(&mut self, condition: &Expr) {
        match condition {
            Expr::Let(binding) => {
                let value = self.value(&binding.expr);
                self.pattern(&binding.pat, value);
            }
            Expr::Binary(chain) => [&chain.left, &chain.right].into_iter().for_each(|it| self.condition(it)),
            _ => self.visit_expr(condition),
        }
    }

    pub(super) fn local(&mut self, name: &'a str, at: std::ops::Range<usize>) -> Option<Id> {
        match self.locals.get(name).and_then(|scopes| scopes.last()) {
            Some(&scope) => Some(self.graph.name(scope, name, Mention::Use, at)),
            None => (name == "self").then_some(self.at.this),
        }
    }

    pub(super) fn path(&mut self, path: &syn::Path, mention: Mention) -> Id {
        let names: Vec<_> = path.segments.iter().map(|segment| self.word(&segment.ident)).collect();
        self.resolve(&names, path.leading_colon.is_some(), mention, path_range(path))
    }

    pub(super) fn arguments<'t>(&mut self, given: impl IntoIterator<Item = &'t Expr>) -> Vec<Argument<'a>> {
        given.into_iter().map(|argument| Argument::positional(self.value(argument))).collect()
    }

    fn method_call(&mut self, call: &syn::ExprMethodCall) -> Id {
        let (receiver, name) = (self.value(&call.receiver), self.word(&call.method));
        let at = range(&call.method).start..call.paren_token.span.close().byte_range().end;
        let (callee, arguments) =
            (self.graph.member(receiver, name, Mention::Use, at.clone()), self.arguments(&call.args));
        let result = self.graph.call(callee, &arguments, at);
        match (name, &arguments[..]) {
            ("push_str", [ending]) => self.extend(receiver, ending.value),
            _ if lists(TRANSPARENT, name) => receiver,
            _ => result,
        }
    }

    fn extend(&mut self, target: Id, ending: Id) -> Id {
        let longer = self.graph.join(&[target, ending]);
        self.assign(target, longer)
    }

    fn assign(&mut self, target: Id, value: Id) -> Id {
        match self.graph.nodes[target].term {
            Term::Name(scope, name) => self.graph.add(Term::Assign(scope, name, value)),
            _ => self.graph.add(Term::Escape(value)),
        }
    }

    /// Lowers statements, and gives the value of the last.
    pub(super) fn block(&mut self, statements: &[Stmt]) -> Id {
        let scope = self.graph.scope(Some(self.at.scope));
        self.within(Context { scope, ..self.at }, |this| this.statements(statements))
    }

    pub(super) fn statements(&mut self, statements: &[Stmt]) -> Id {
        statements.iter().fold(NOTHING, |_, statement| match statement {
            Stmt::Expr(expression, None) => self.value(expression),
            Stmt::Macro(call) if call.semi_token.is_none() => self.call_macro(&call.mac),
            Stmt::Local(local) => {
                let value = local.init.as_ref().map_or(NOTHING, |init| self.value(&init.expr));
                local
                    .init
                    .iter()
                    .flat_map(|init| &init.diverge)
                    .for_each(|(_, other)| self.visit_expr(other));
                self.pattern(&local.pat, value);
                NOTHING
            }
            _ => {
                self.visit_stmt(statement);
                NOTHING
            }
        })
    }

    pub(super) fn pattern(&mut self, pattern: &Pat, value: Id) {
        match pattern {
            Pat::Ident(name) => self.declare_local(self.word(&name.ident), value),
            Pat::Type(typed) => {
                let value = self.typed(value, &typed.ty);
                self.pattern(&typed.pat, value);
            }
            Pat::Guard(guarded) => {
                self.pattern(&guarded.pat, value);
                self.condition(&guarded.guard);
            }
            Pat::Reference(syn::PatReference { pat, .. }) | Pat::Paren(syn::PatParen { pat, .. }) => {
                self.pattern(pat, value);
            }
            Pat::TupleStruct(variant) => {
                let is_wrapper = variant.path.is_ident("Some") || variant.path.is_ident("Ok");
                variant
                    .elems
                    .iter()
                    .for_each(|inner| self.pattern(inner, if is_wrapper { value } else { UNKNOWN }));
            }
            Pat::Tuple(syn::PatTuple { elems, .. }) | Pat::Slice(syn::PatSlice { elems, .. }) => {
                for (position, inner) in elems.iter().enumerate() {
                    let element = self.graph.element(value, position);
                    self.pattern(inner, element);
                }
            }
            Pat::Or(options) => options.cases.iter().for_each(|option| self.pattern(option, value)),
            Pat::Struct(fields) => {
                for field in &fields.fields {
                    let member = match &field.member {
                        syn::Member::Named(name) => self.graph.quiet_member(value, self.word(name)),
                        syn::Member::Unnamed(_) => UNKNOWN,
                    };
                    self.pattern(&field.pat, member);
                }
            }
            _ => {}
        }
    }

    pub(super) fn typed(&mut self, value: Id, declared: &Type) -> Id {
        let declared = self.type_names(declared);
        self.graph.add(Term::Typed(value, declared))
    }

    /// A type and those that it wraps, none of which is a use.
    pub(super) fn type_names(&mut self, declared: &Type) -> Id {
        self.type_names_as(declared, Mention::Quiet)
    }

    fn type_names_as(&mut self, declared: &Type, mention: Mention) -> Id {
        match declared {
            Type::Reference(reference) => self.type_names_as(&reference.elem, mention),
            Type::Path(named) => {
                let mut options = vec![self.path(&named.path, mention)];
                if let Some(syn::PathArguments::AngleBracketed(generics)) =
                    named.path.segments.last().map(|it| &it.arguments)
                    && let Some(syn::GenericArgument::Type(inner)) = generics.args.first()
                {
                    options.push(self.type_names(inner));
                }
                self.graph.either(&options)
            }
            _ => UNKNOWN,
        }
    }
}

pub(super) fn path_range(path: &syn::Path) -> std::ops::Range<usize> {
    let edge = |segment: Option<&syn::PathSegment>| segment.map_or(0..0, |segment| range(&segment.ident));
    let (start, end) = (edge(path.segments.first()).start, edge(path.segments.last()).end);
    start..end.max(start)
}

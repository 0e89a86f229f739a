//! Rust's macros, whose tokens are read as code wherever they can be.

use proc_macro2::{Group, TokenStream, TokenTree};
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Block, Expr, Ident, Token};

use super::expressions::path_range;
use super::{Context, Lowering};
use crate::uses::graph::{Argument, Id, Mention, NOTHING, Term, UNKNOWN, Value};
use crate::uses::text::{self, Piece};

/// The macros whose tokens never run.
const INERT: [&str; 6] = ["stringify", "quote", "quote_spanned", "parse_quote", "cfg", "compile_error"];

impl<'a> Lowering<'_, 'a> {
    /// Macros have names apart from those of items.
    pub(super) fn macro_name(&self, name: &str) -> &'a str {
        self.graph.arena.alloc_concat_strs_array([name, "!"])
    }

    /// Treats each rule of a `macro_rules!` as a function of its fragments.
    pub(super) fn define_macro(&mut self, name: &Ident, definition: &syn::Macro) {
        let groups: Vec<_> = definition.tokens.clone().into_iter().filter_map(as_group).collect();
        for rule in groups.chunks_exact(2) {
            let function = self.graph.function();
            let matcher: Vec<_> = rule[0].stream().into_iter().collect();
            // Arguments line up with fragments only in a plain list such as `$a:expr, $b:expr`.
            let is_list =
                groups.len() == 2 && matcher.chunks(5).all(|it| it.len() >= 4 && is_mark(&it[0], '$'));
            let scope = self.graph.scope(Some(self.at.scope));
            self.within(Context { scope, ..self.at }, |this| {
                for (position, fragment) in matcher.chunks(5).enumerate().filter(|_| is_list) {
                    let value =
                        this.graph.add(Term::Parameter { function, position, name: "", default: NOTHING });
                    let name = this.graph.arena.alloc_str(&format!("__{}", fragment[1]));
                    this.graph.bind(scope, name, value, true);
                }
                let value = this.tokens(as_plain_code(rule[1].stream()));
                this.graph.functions[function].returns.push(value);
            });
            self.graph.functions[function].is_variadic = !is_list;
            let value = self.graph.value(Value::Function(function));
            self.graph.bind(self.at.scope, self.macro_name(self.word(name)), value, true);
        }
    }

    pub(super) fn call_macro(&mut self, call: &syn::Macro) -> Id {
        let mut names: Vec<_> = call.path.segments.iter().map(|segment| self.word(&segment.ident)).collect();
        let name = names.pop().unwrap_or_default();
        if INERT.contains(&name) {
            return UNKNOWN;
        }
        let at = path_range(&call.path);
        let given = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(call.tokens.clone());
        let arguments = match &given {
            Ok(given) if name == "format" => return self.format(given),
            Ok(given) => self.arguments(given),
            Err(_) => {
                self.tokens(as_plain_code(call.tokens.clone()));
                vec![Argument::UNSEEN]
            }
        };
        let values: Vec<_> = arguments.iter().map(|argument| argument.value).collect();
        let first = values.first().map(|first| self.graph.nodes[*first].term);
        match (name, first) {
            ("concat", _) => self.graph.join(&values),
            ("vec", _) => self.graph.list(values),
            // Cargo sets these itself, at compile time.
            ("env" | "option_env", Some(Term::Value(Value::Text(key)))) if key.starts_with("CARGO_") => {
                UNKNOWN
            }
            _ => {
                names.push(self.macro_name(name));
                let callee =
                    self.resolve(&names, call.path.leading_colon.is_some(), Mention::Use, at.clone());
                self.graph.call(callee, &arguments, at)
            }
        }
    }

    fn format(&mut self, given: &Punctuated<Expr, Token![,]>) -> Id {
        let mut fields = Vec::new();
        for field in given {
            fields.push(match field {
                Expr::Assign(named) => {
                    let name = if let Expr::Path(name) = &*named.left { name.path.get_ident() } else { None };
                    Argument {
                        name: name.map_or("", |name| self.word(name)),
                        value: self.value(&named.right),
                    }
                }
                _ => Argument::positional(self.value(field)),
            });
        }
        let template = fields.first().map(|first| self.graph.nodes[first.value].term);
        let Some(Term::Value(Value::Text(template))) = template else { return UNKNOWN };
        let part = |piece| match piece {
            Piece::Literal(literal) => self.graph.text(literal),
            Piece::Position(position) => fields[1..].get(position).map_or(UNKNOWN, |field| field.value),
            Piece::Name(name) => {
                let named = fields.iter().find(|field| field.name == name).map(|field| field.value);
                let local = named.or_else(|| self.local(name, 0..0));
                local.unwrap_or_else(|| self.graph.name(self.at.scope, name, Mention::Quiet, 0..0))
            }
        };
        let parts: Vec<_> = text::brace_pieces(template).into_iter().map(part).collect();
        self.graph.join(&parts)
    }

    /// Lowers tokens as statements, or else as the expressions that can be found among them.
    fn tokens(&mut self, tokens: TokenStream) -> Id {
        if let Ok(statements) = Block::parse_within.parse2(tokens.clone()) {
            return self.statements(&statements);
        }
        let search = |input: ParseStream<'_>| {
            while !input.is_empty() {
                let ahead = input.fork();
                if let Ok(expression) = ahead.parse::<Expr>() {
                    input.advance_to(&ahead);
                    let value = self.value(&expression);
                    self.graph.escape(value);
                } else if let Some(group) = as_group(input.parse()?) {
                    self.tokens(group.stream());
                }
            }
            Ok(UNKNOWN)
        };
        search.parse2(tokens).unwrap_or(UNKNOWN)
    }
}

fn as_group(token: TokenTree) -> Option<Group> {
    if let TokenTree::Group(group) = token { Some(group) } else { None }
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

/// Rewrites `$name` as `__name`, `$( .. )*` as its content and `static ref` as `static`.
fn as_plain_code(tokens: TokenStream) -> TokenStream {
    let mut plain: Vec<TokenTree> = Vec::new();
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let is_fragment = is_mark(&token, '$');
        match tokens.next_if(|_| is_fragment).unwrap_or(token) {
            TokenTree::Ident(name) if is_fragment && name != "crate" => {
                plain
                    .push(Ident::new(&format!("__{}", syn::ext::IdentExt::unraw(&name)), name.span()).into());
            }
            TokenTree::Ident(word)
                if word == "ref" && plain.last().is_some_and(|it| it.to_string() == "static") => {}
            TokenTree::Group(repeated) if is_fragment => {
                plain.extend(as_plain_code(repeated.stream()));
                tokens.next_if(|token| is_mark(token, ',') || is_mark(token, ';'));
                tokens.next_if(|token| "*+?".chars().any(|mark| is_mark(token, mark)));
            }
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), as_plain_code(group.stream()));
                inner.set_span(group.span());
                plain.push(inner.into());
            }
            other => plain.push(other),
        }
    }
    plain.into_iter().collect()
}

//! Rust's items and modules.

mod expressions;
mod macros;

use std::ops::Range;

use rustc_hash::FxHashMap;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Attribute, Ident, Item, UseTree};

use crate::modules::Resolved;
use crate::uses::graph::{FunctionId, Graph, Id, Mention, NOTHING, ScopeId, Term, UNKNOWN, Value};
use crate::uses::imports::{Need, Site};

/// More levels than any crate nests its modules.
const TO_CRATE_ROOT: usize = 64;

/// Where the code that is being lowered stands.
#[derive(Clone, Copy)]
struct Context {
    /// Where items are declared and looked up.
    scope: ScopeId,
    module: ScopeId,
    function: Option<FunctionId>,
    /// What `self` and `Self` are.
    this: Id,
}

struct Lowering<'g, 'a> {
    graph: &'g mut Graph<'a>,
    at: Context,
    /// Variables are apart from items, as `let env = env::var(..)` shows. Each has a scope of its own.
    locals: FxHashMap<&'a str, Vec<ScopeId>>,
    /// The names of the variables in reach, oldest first.
    declared: Vec<&'a str>,
    /// The inline modules around the code.
    inline: Vec<String>,
}

pub(super) fn lower<'a>(graph: &mut Graph<'a>, file: &syn::File) {
    let module = graph.module_scope(graph.module.path());
    let at = Context { scope: module, module, function: None, this: UNKNOWN };
    let mut lowering =
        Lowering { graph, at, locals: FxHashMap::default(), declared: Vec::new(), inline: Vec::new() };
    if !is_test(&file.attrs) {
        file.items.iter().for_each(|item| lowering.visit_item(item));
    }
}

fn range(name: &Ident) -> Range<usize> {
    name.span().byte_range()
}

fn is_test(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| match &attribute.meta {
        syn::Meta::List(list) if list.path.is_ident("cfg") => list.tokens.to_string() == "test",
        other => other.path().segments.last().is_some_and(|last| last.ident == "test"),
    })
}

impl<'a> Lowering<'_, 'a> {
    fn word(&self, name: &Ident) -> &'a str {
        self.graph.arena.alloc_str(&name.unraw().to_string())
    }

    /// Runs `lower` in another context. The variables that it declares end with it.
    fn within<T>(&mut self, at: Context, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, count) = (std::mem::replace(&mut self.at, at), self.declared.len());
        let result = lower(self);
        for name in self.declared.drain(count..) {
            self.locals.entry(name).or_default().pop();
        }
        self.at = outer;
        result
    }

    fn declare_local(&mut self, name: &'a str, value: Id) {
        let scope = self.graph.scope(None);
        self.graph.bind(scope, name, value, true);
        self.locals.entry(name).or_default().push(scope);
        self.declared.push(name);
    }

    fn declare_item(&mut self, name: &Ident, value: Id) {
        self.graph.bind(self.at.scope, self.word(name), value, true);
    }

    /// What the first name of a path stands for.
    fn head(&mut self, name: &'a str, is_extern: bool, mention: Mention, at: Range<usize>) -> Id {
        match name {
            "self" => self.graph.add(Term::Ancestor(self.at.module, 0)),
            "crate" => self.graph.add(Term::Ancestor(self.at.module, TO_CRATE_ROOT)),
            "Self" => self.at.this,
            _ if is_extern => {
                let library = self.graph.external(self.graph.module.language, name);
                self.graph.value(library)
            }
            _ => self.graph.name(self.at.scope, name, mention, at),
        }
    }

    /// What a path's names stand for, from the first to the last.
    fn resolve(&mut self, names: &[&'a str], is_extern: bool, mention: Mention, at: Range<usize>) -> Id {
        let supers = names.iter().take_while(|name| **name == "super").count();
        let head = match supers {
            0 => self.head(names[0], is_extern, mention, at.clone()),
            _ => self.graph.add(Term::Ancestor(self.at.module, supers)),
        };
        names[supers.max(1)..]
            .iter()
            .fold(head, |owner, name| self.graph.member(owner, name, mention, at.clone()))
    }

    fn import(&mut self, tree: &UseTree, mut names: Vec<&'a str>, is_extern: bool) {
        let (last, alias) = match tree {
            UseTree::Path(path) => {
                names.push(self.word(&path.ident));
                return self.import(&path.tree, names, is_extern);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|it| self.import(it, names.clone(), is_extern));
            }
            UseTree::Glob(glob) if !names.is_empty() => {
                let module = self.import_path(&names, is_extern, glob.star_token.span.byte_range());
                return self.graph.scopes[self.at.scope].stars.push(module);
            }
            UseTree::Glob(_) => return,
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(self.word(&rename.rename))),
        };
        if last != "self" || names.is_empty() {
            names.push(self.word(last));
        }
        let alias = alias.unwrap_or(names[names.len() - 1]);
        // In `use glob::glob` the first name cannot be the one that is being declared.
        let is_extern = is_extern || alias == names[0];
        let value = self.import_path(&names, is_extern, range(last));
        self.graph.bind(self.at.scope, alias, value, true);
        // The same name may be a macro's.
        let last = names.len() - 1;
        names[last] = self.macro_name(names[last]);
        let as_macro = self.resolve(&names, is_extern, Mention::Quiet, 0..0);
        self.graph.bind(self.at.scope, self.macro_name(alias), as_macro, false);
    }

    fn import_path(&mut self, names: &[&'a str], is_extern: bool, range: Range<usize>) -> Id {
        if !matches!(names[0], "self" | "super" | "crate") {
            let site = Site { module: self.graph.module, range, need: Need::Always };
            self.graph.import(&site, self.graph.arena.alloc_str(&names.join("::")), Resolved::External);
        }
        self.resolve(names, is_extern, Mention::Quiet, 0..0)
    }

    fn module(&mut self, item: &syn::ItemMod) {
        let module = match &item.content {
            Some(_) => self.graph.scope(None),
            None => {
                match self.graph.modules.rust_module(self.graph.module.path(), &self.inline, item).module() {
                    Some(file) => self.graph.module_scope(file.path()),
                    None => return self.declare_item(&item.ident, UNKNOWN),
                }
            }
        };
        self.graph.scopes[module].outer = Some(self.at.module);
        let value = self.graph.value(Value::Scope(module));
        self.declare_item(&item.ident, value);
        self.inline.push(item.ident.to_string());
        let items = item.content.iter().flat_map(|(_, items)| items);
        self.within(Context { scope: module, module, ..self.at }, |this| {
            items.for_each(|it| this.visit_item(it))
        });
        self.inline.pop();
    }

    fn function(&mut self, signature: &syn::Signature, body: &syn::Block) -> Id {
        let inputs = signature.inputs.iter().filter_map(|input| match input {
            syn::FnArg::Typed(typed) => Some((&*typed.pat, Some(&*typed.ty))),
            syn::FnArg::Receiver(_) => None,
        });
        self.closure(inputs, |this| {
            let returned = this.block(&body.stmts);
            let syn::ReturnType::Type(_, declared) = &signature.output else { return returned };
            this.typed(returned, declared)
        })
    }

    fn closure<'t>(
        &mut self,
        inputs: impl Iterator<Item = (&'t syn::Pat, Option<&'t syn::Type>)>,
        body: impl FnOnce(&mut Self) -> Id,
    ) -> Id {
        let function = self.graph.function();
        self.within(Context { function: Some(function), ..self.at }, |this| {
            for (position, (pattern, declared)) in inputs.enumerate() {
                let value =
                    this.graph.add(Term::Parameter { function, position, name: "", default: NOTHING });
                let value = declared.map_or(value, |declared| this.typed(value, declared));
                this.pattern(pattern, value);
            }
            let returned = body(this);
            this.graph.functions[function].returns.push(returned);
        });
        self.graph.value(Value::Function(function))
    }

    fn implementation(&mut self, item: &syn::ItemImpl) {
        let this = self.type_names(&item.self_ty);
        self.within(Context { this, ..self.at }, |lowering| {
            for member in &item.items {
                let (name, value) = match member {
                    syn::ImplItem::Fn(method) if is_test(&method.attrs) => continue,
                    syn::ImplItem::Fn(method) => {
                        (&method.sig.ident, lowering.function(&method.sig, &method.block))
                    }
                    syn::ImplItem::Const(constant) => (&constant.ident, lowering.value(&constant.expr)),
                    _ => {
                        lowering.visit_impl_item(member);
                        continue;
                    }
                };
                let key = lowering.graph.text(lowering.word(name));
                lowering.graph.add(Term::Store(this, key, value));
            }
        });
    }

    fn data_type<'t>(&mut self, name: &Ident, fields: impl IntoIterator<Item = &'t syn::Field>) {
        let class = self.graph.class(None, Vec::new());
        for (position, field) in fields.into_iter().enumerate() {
            let key = field.ident.as_ref().map_or_else(|| position.to_string(), Ident::to_string);
            let value = self.typed(UNKNOWN, &field.ty);
            self.graph.bind(class, self.graph.arena.alloc_str(&key), value, true);
        }
        let value = self.graph.value(Value::Scope(class));
        self.declare_item(name, value);
    }
}

impl<'t> Visit<'t> for Lowering<'_, '_> {
    fn visit_item(&mut self, item: &'t Item) {
        match item {
            Item::Mod(syn::ItemMod { attrs, .. })
            | Item::Fn(syn::ItemFn { attrs, .. })
            | Item::Impl(syn::ItemImpl { attrs, .. })
            | Item::Use(syn::ItemUse { attrs, .. })
                if is_test(attrs) => {}
            Item::Use(import) => self.import(&import.tree, Vec::new(), import.leading_colon.is_some()),
            Item::Mod(module) => self.module(module),
            Item::Impl(implementation) => self.implementation(implementation),
            Item::Struct(item) => self.data_type(&item.ident, &item.fields),
            Item::Enum(item) => self.data_type(&item.ident, []),
            Item::Fn(function) => {
                let value = self.function(&function.sig, &function.block);
                self.declare_item(&function.sig.ident, value);
            }
            Item::Const(syn::ItemConst { ident, ty, expr, .. })
            | Item::Static(syn::ItemStatic { ident, ty, expr, .. }) => {
                let value = self.value(expr);
                let value = self.typed(value, ty);
                self.declare_item(ident, value);
            }
            Item::Type(alias) => {
                let value = self.type_names(&alias.ty);
                self.declare_item(&alias.ident, value);
            }
            Item::ExternCrate(item) => {
                let value = self.import_path(&[self.word(&item.ident)], true, range(&item.ident));
                self.declare_item(item.rename.as_ref().map_or(&item.ident, |(_, name)| name), value);
            }
            Item::ForeignMod(block) => {
                self.graph.call_api("extern", &[], block.abi.extern_token.span.byte_range());
            }
            Item::Macro(syn::ItemMacro { ident: Some(name), mac, .. }) => self.define_macro(name, mac),
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_trait_item_fn(&mut self, method: &'t syn::TraitItemFn) {
        method.default.iter().for_each(|body| _ = self.function(&method.sig, body));
    }

    fn visit_expr(&mut self, expression: &'t syn::Expr) {
        self.value(expression);
    }

    fn visit_block(&mut self, block: &'t syn::Block) {
        self.block(&block.stmts);
    }

    fn visit_macro(&mut self, call: &'t syn::Macro) {
        self.call_macro(call);
    }

    fn visit_attribute(&mut self, _: &'t Attribute) {}
}

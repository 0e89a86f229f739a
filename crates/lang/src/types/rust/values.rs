//! Evaluates the constants in array lengths, constraints and defaults.

use serde_json::Value;
use syn::{BinOp, Block, Expr, ExprLit, Ident, ImplItem, Item, ItemImpl, Lit, Path, Stmt, UnOp};

use super::attributes::Attributes;
use super::enums::variant_name;
use super::names::{Space, Symbol};
use super::paths::parse_quoted;
use super::{Rust, Scope, library};
use crate::types::constants;
use crate::types::definitions::Lowering;
use crate::types::model::number;

/// Methods and functions that leave a constant as JSON would write it.
const CONVERSIONS: [&str; 10] =
    ["to_string", "to_owned", "into", "from", "new", "Some", "unwrap", "expect", "clone", "to_vec"];

impl<'a> Rust<'a> {
    pub(super) fn constant(&self, scope: &Scope<'a>, expr: &Expr) -> Option<Value> {
        let of = |expr: &Expr| self.constant(scope, expr);
        let converts = |name: &Ident| CONVERSIONS.iter().any(|known| name == known);
        self.nested(|| match expr {
            Expr::Lit(literal) => match &literal.lit {
                Lit::Str(text) => Some(text.value().into()),
                Lit::Char(char) => Some(char.value().to_string().into()),
                Lit::Bool(flag) => Some(flag.value.into()),
                Lit::Int(whole) => constants::integer(whole.base10_parse().ok()?),
                Lit::Float(value) => number(value.base10_parse().ok()?),
                _ => None,
            },
            Expr::Paren(inner) => of(&inner.expr),
            Expr::Cast(inner) => of(&inner.expr),
            Expr::Reference(inner) => of(&inner.expr),
            Expr::Closure(inner) => of(&inner.body),
            Expr::Block(inner) => self.block(scope, &inner.block),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => constants::negate(&of(&unary.expr)?),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => of(&unary.expr),
            Expr::Binary(binary) => {
                let (left, right) = (of(&binary.left)?, of(&binary.right)?);
                let operator = match binary.op {
                    BinOp::Add(_) => "+",
                    BinOp::Sub(_) => "-",
                    BinOp::Mul(_) => "*",
                    BinOp::Div(_) if is_float(&binary.left) || is_float(&binary.right) => "/",
                    BinOp::Div(_) => "//",
                    BinOp::Rem(_) => "%",
                    BinOp::Shl(_) => "<<",
                    BinOp::Shr(_) => ">>",
                    BinOp::BitOr(_) => "|",
                    _ => return None,
                };
                constants::apply(operator, &left, &right)
            }
            Expr::Array(array) => array.elems.iter().map(of).collect(),
            Expr::Path(named) => self.named_constant(scope, &named.path),
            Expr::MethodCall(call) if call.method == "pow" => {
                constants::apply("**", &of(&call.receiver)?, &of(call.args.first()?)?)
            }
            Expr::MethodCall(call) if converts(&call.method) => of(&call.receiver),
            Expr::Call(call) if let Expr::Path(function) = &*call.func => match call.args.len() {
                0 => self.result(scope, &function.path),
                1 if converts(&function.path.segments.last()?.ident) => of(&call.args[0]),
                _ => None,
            },
            _ => None,
        })?
    }

    /// Older versions of validator and schemars take a constant's name in a string.
    pub(super) fn quoted_constant(&self, scope: &Scope<'a>, expr: &Expr) -> Option<Value> {
        let Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) = expr else { return self.constant(scope, expr) };
        self.constant(scope, &parse_quoted(text)?)
    }

    pub(super) fn named_constant(&self, scope: &Scope<'a>, path: &Path) -> Option<Value> {
        if let Some(ty) = scope.variable(path) {
            return ty.as_literal().cloned();
        }
        match self.resolve(&scope.unit, path, Space::Values)? {
            Symbol::Item(unit, Item::Const(it)) => self.constant(&Scope::new(unit, scope.side), &it.expr),
            Symbol::Item(unit, Item::Static(it)) => self.constant(&Scope::new(unit, scope.side), &it.expr),
            Symbol::Associated(unit, owner, name) => {
                self.associated(&Scope::new(unit, scope.side), owner, &name)
            }
            Symbol::External(path) => {
                let mut names = path.rsplit("::");
                match (names.next()?, library::limits(names.next()?)?) {
                    ("MIN", (limit, _)) | ("MAX", (_, limit)) => constants::integer(limit),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// What a function without parameters returns.
    pub(super) fn result(&self, scope: &Scope<'a>, function: &Path) -> Option<Value> {
        match self.resolve(&scope.unit, function, Space::Values)? {
            Symbol::Item(unit, Item::Fn(it)) => self.block(&Scope::new(unit, scope.side), &it.block),
            _ => self.named_constant(scope, function),
        }
    }

    fn associated(&self, home: &Scope<'a>, owner: &Item, name: &str) -> Option<Value> {
        let owner = match owner {
            Item::Enum(it)
                if let Some(variant) = it.variants.iter().find(|variant| variant.ident == name) =>
            {
                let container = Attributes::of(&it.attrs);
                let is_plain = !(container.serde.has("tag")
                    || container.serde.has("untagged")
                    || container.macros.has("Deserialize_repr"));
                return is_plain.then(|| {
                    variant_name(home, variant, &Attributes::of(&variant.attrs), &container).into()
                });
            }
            Item::Enum(it) => &it.ident,
            Item::Struct(it) => &it.ident,
            _ => return None,
        };
        let blocks = home.unit.items.iter().filter_map(|item| match item {
            Item::Impl(block) if is_for(block, owner) => Some(&block.items),
            _ => None,
        });
        blocks.flatten().find_map(|member| match member {
            ImplItem::Const(it) if it.ident == name => self.constant(home, &it.expr),
            ImplItem::Fn(it) if it.sig.ident == name => self.block(home, &it.block),
            _ => None,
        })
    }

    fn block(&self, scope: &Scope<'a>, block: &Block) -> Option<Value> {
        let [Stmt::Expr(only, None)] = &block.stmts[..] else { return None };
        self.constant(scope, only)
    }
}

fn is_float(expr: &Expr) -> bool {
    matches!(expr, Expr::Lit(ExprLit { lit: Lit::Float(_), .. }))
}

pub(super) fn is_for(block: &ItemImpl, name: &Ident) -> bool {
    matches!(&*block.self_ty, syn::Type::Path(ty) if ty.path.segments.last().is_some_and(|last| last.ident == *name))
}

//! Keeps deep nesting from overflowing the stack, which no parser guards against by itself.

use oxc::ast::AstKind;
use oxc::ast::ast::Program;
use oxc::ast_visit::Visit;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, TraversalSignal};
use ruff_python_ast::{AnyNodeRef, Stmt};
use ruff_text_size::Ranged;

/// The deepest tree that is analysed. Each operator of a chain such as `a + b + c` is a level.
pub(crate) const MAX_DEPTH: usize = 600;

/// The most stack that a parser takes for an opening bracket, and for any other token.
const BRACKET_STACK: usize = if cfg!(debug_assertions) { 16 << 10 } else { 3 << 10 };
const TOKEN_STACK: usize = BRACKET_STACK / 3;

/// Runs a parser on a stack that would do if every token of `text` opened a level. The stack is
/// only reserved, and ordinary files fit the one in use. There is no result if that stack would
/// be unreasonably large, or the brackets alone show that the text is far too deep.
pub(super) fn with_stack_for<T>(text: &str, parse: impl FnOnce() -> T) -> Option<T> {
    let (mut needed, mut open, mut in_word) = (1 << 20, 0_usize, false);
    // Counting tokens is slow, so first see whether there is room were every byte one.
    let room = stacker::remaining_stack().unwrap_or(0).saturating_sub(needed);
    let count = |bracket| memchr::memchr_iter(bracket, text.as_bytes()).count();
    let brackets = || b"([{<`".iter().copied().map(count).sum::<usize>();
    let spare = room.saturating_sub(text.len().saturating_mul(TOKEN_STACK)) / BRACKET_STACK;
    if spare > text.len() || (spare > 0 && spare > brackets()) {
        return Some(parse());
    }
    for byte in text.bytes() {
        let is_word = byte.is_ascii_alphanumeric() || byte == b'_';
        match byte {
            b'(' | b'[' | b'{' => (needed, open) = (needed + BRACKET_STACK, open + 1),
            b')' | b']' | b'}' => open = open.saturating_sub(1),
            b'<' | b'`' => needed += BRACKET_STACK,
            b',' | b';' | b'"' | b'\'' | ..=b' ' | 0x80.. => {}
            _ if is_word && in_word => {}
            _ => needed += TOKEN_STACK,
        }
        in_word = is_word;
        if open > MAX_DEPTH * 10 {
            return None;
        }
    }
    (needed < BRACKET_STACK * 250_000).then(|| stacker::maybe_grow(needed, needed, parse))
}

#[derive(Default)]
struct Gauge {
    depth: usize,
    deepest: usize,
}

impl Gauge {
    fn enter(&mut self) {
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
    }
}

impl<'a> SourceOrderVisitor<'a> for Gauge {
    fn enter_node(&mut self, node: AnyNodeRef<'a>) -> TraversalSignal {
        self.enter();
        // Each level takes a byte, or one is shared by two, so most statements are too short to matter.
        let is_short = self.depth + 2 * node.range().len().to_usize() < MAX_DEPTH;
        if is_short || self.deepest > MAX_DEPTH { TraversalSignal::Skip } else { TraversalSignal::Traverse }
    }

    fn leave_node(&mut self, _: AnyNodeRef<'a>) {
        self.depth -= 1;
    }
}

impl<'a> Visit<'a> for Gauge {
    fn enter_node(&mut self, _: AstKind<'a>) {
        self.enter();
    }

    fn leave_node(&mut self, _: AstKind<'a>) {
        self.depth -= 1;
    }
}

pub(super) fn python_is_too_deep(suite: &[Stmt]) -> bool {
    let mut gauge = Gauge::default();
    gauge.visit_body(suite);
    gauge.deepest > MAX_DEPTH
}

pub(super) fn script_is_too_deep(program: &Program<'_>) -> bool {
    let mut gauge = Gauge::default();
    gauge.visit_program(program);
    gauge.deepest > MAX_DEPTH
}

pub(super) fn shell_is_too_deep(node: tree_sitter::Node<'_>, depth: usize) -> bool {
    depth + node.descendant_count() > MAX_DEPTH
        && (depth > MAX_DEPTH
            || node.children(&mut node.walk()).any(|child| shell_is_too_deep(child, depth + 1)))
}

/// Judges Rust before it is parsed: every token since the start of a statement, an item, a match
/// arm or a list's element may be one more level.
pub(super) fn rust_is_too_deep(tokens: &TokenStream, outer: usize) -> bool {
    let (mut depth, mut angles, mut has_closure) = (outer, 0_usize, false);
    let mut previous = ' ';
    for token in tokens.clone() {
        let mark = match &token {
            TokenTree::Punct(punct) => punct.as_char(),
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => '}',
            TokenTree::Ident(word) if word != "else" && word != "as" && word != "in" => 'a',
            _ => ' ',
        };
        match (previous, mark) {
            (_, ';') | ('=', '>') | ('}', 'a' | '#') => (depth, angles, has_closure) = (outer, 0, false),
            (_, ',') if angles == 0 && !has_closure => depth = outer,
            // Attributes, doc comments among them, stand side by side.
            (_, '#') | ('#', '!') => depth = depth.saturating_sub(usize::from(previous == ' ')).max(outer),
            (_, '<') => (depth, angles) = (depth + 1, angles + 1),
            (before, '>') if before != '-' => angles = angles.saturating_sub(1),
            _ => (depth, has_closure) = (depth + 1, has_closure || mark == '|'),
        }
        previous = mark;
        let inner_is_too_deep =
            || matches!(&token, TokenTree::Group(group) if rust_is_too_deep(&group.stream(), depth + 1));
        if depth > MAX_DEPTH || inner_is_too_deep() {
            return true;
        }
    }
    false
}

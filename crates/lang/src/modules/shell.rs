//! Parses shell, around the faults of its grammar. Whatever stands in for a text keeps every offset as it is.

use std::cell::RefCell;

use tree_sitter::{Node, Parser, Tree};

use super::nesting;

/// The tree of a shell script, unless it nests too deeply.
pub(crate) fn parse_shell(text: &str) -> Option<Tree> {
    // The grammar knows neither CRLF nor `<>`.
    let mut plain = text.replace("\\\r\n", " \\\n").replace("\r\n", " \n").replace("<>", ">>").into_bytes();
    let tree = parse(&plain)?;
    let mut gaps = Vec::new();
    each_node(&tree, |node| gaps.extend(stray_assignment_ends(&plain, node)));
    if gaps.is_empty() {
        return Some(tree);
    }
    gaps.into_iter().for_each(|gap| plain[gap] = b';');
    parse(&plain)
}

fn parse(text: &[u8]) -> Option<Tree> {
    thread_local! {
        static PARSER: RefCell<Parser> = {
            let mut parser = Parser::new();
            parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("the grammar suits the library");
            RefCell::new(parser)
        };
    }
    let tree = PARSER.with_borrow_mut(|parser| parser.parse(text, None))?;
    (!nesting::shell_is_too_deep(tree.root_node(), 0)).then_some(tree)
}

/// The grammar takes a line of several assignments for the start of the next line's command. This
/// gives the space after each of them.
fn stray_assignment_ends(text: &[u8], node: Node<'_>) -> Vec<usize> {
    if node.start_position().row == node.end_position().row || !(node.is_error() || node.kind() == "command")
    {
        return Vec::new();
    }
    let parts: Vec<_> = node.children(&mut node.walk()).collect();
    let is_assignment = |part: &Node<'_>| part.kind() == "variable_assignment";
    let ends_line = |part: &Node<'_>| {
        is_assignment(part)
            && matches!(text[part.end_byte()..].iter().find(|byte| **byte != b' '), Some(b'\n' | b'#'))
    };
    let stray = &parts[..parts.iter().rposition(ends_line).unwrap_or(0)];
    stray
        .iter()
        .filter(|part| is_assignment(part))
        .map(Node::end_byte)
        .filter(|end| text[*end] == b' ')
        .collect()
}

/// Visits every named node, parents first.
pub(crate) fn each_node<'t>(tree: &'t Tree, mut visit: impl FnMut(Node<'t>)) {
    let mut cursor = tree.walk();
    loop {
        if cursor.node().is_named() {
            visit(cursor.node());
        }
        if cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

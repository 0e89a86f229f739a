//! Makes a user's text safe to show.

use std::borrow::Cow;

/// Whether a character takes no room, or only steers the characters around it.
pub(crate) fn is_invisible(char: char) -> bool {
    char >= '\u{AD}'
        && matches!(char,
            '\u{AD}' | '\u{034F}' | '\u{061C}' | '\u{115F}' | '\u{1160}' | '\u{180B}'..='\u{180F}'
            | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{206F}' | '\u{3164}'
            | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' | '\u{FFA0}' | '\u{FFF9}'..='\u{FFFB}'
            | '\u{1D173}'..='\u{1D17A}' | '\u{E0000}'..='\u{E01EF}')
}

/// Puts the text on one line, and spells out what could steer a terminal or would not be seen.
pub fn printable(text: &str) -> Cow<'_, str> {
    // The selector that makes a symbol an emoji is harmless, and too common to spell out.
    let is_unsafe = |char: char| char.is_control() || (is_invisible(char) && char != '\u{FE0F}');
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for char in text.chars() {
        match char {
            '\t' | '\n' => safe.push(' '),
            _ if is_unsafe(char) => safe.push_str(&format!("<U+{:04X}>", u32::from(char))),
            _ => safe.push(char),
        }
    }
    safe.into()
}

//! Identifiers from arbitrary text, and ways to keep them apart.

use heck::{ToSnakeCase, ToUpperCamelCase};
use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;

/// Words for the symbols that make up operators, so that `<=` and `>=` get different names.
const SYMBOLS: &[(char, &str)] = &[
    ('=', "equal"),
    ('!', "not"),
    ('<', "less"),
    ('>', "greater"),
    ('+', "plus"),
    ('-', "minus"),
    ('*', "star"),
    ('/', "slash"),
    ('%', "percent"),
    ('&', "and"),
    ('|', "or"),
    ('~', "tilde"),
    ('^', "caret"),
    ('.', "dot"),
    (',', "comma"),
    (':', "colon"),
    ('?', "question"),
    ('#', "hash"),
    ('$', "dollar"),
    ('@', "at"),
    ('_', "underscore"),
    (' ', "space"),
];

/// Applies `convert` to the letters and digits that all three languages allow in a name.
fn recase(text: &str, convert: impl Fn(&str) -> String) -> String {
    let name = if text.is_ascii() {
        convert(text)
    } else {
        // Python compares names under NFKC. Letters beyond the basic plane are often newer than a compiler.
        let is_allowed = |char: char| char <= '\u{ffff}' && unicode_ident::is_xid_continue(char);
        let is_filler = |char| matches!(char, '\u{115f}' | '\u{1160}');
        let kept = text.nfkc().map(|char| if is_allowed(char) && !is_filler(char) { char } else { ' ' });
        convert(&kept.collect::<String>()).nfkc().collect()
    };
    if !name.is_empty() {
        return name;
    }
    let word = |char| SYMBOLS.iter().find(|(symbol, _)| *symbol == char).map(|(_, word)| *word);
    let words: Vec<_> = text.chars().filter_map(word).take(4).collect();
    match (text.is_empty(), words.is_empty()) {
        (true, _) => convert("empty"),
        (_, true) => convert("symbol"),
        _ => convert(&words.join(" ")),
    }
}

/// Never empty, but it may start with a digit: see [`lead`].
pub fn pascal(text: &str) -> String {
    if !is_snake(text) {
        return recase(text, ToUpperCamelCase::to_upper_camel_case);
    }
    let mut name = String::with_capacity(text.len());
    for word in text.as_bytes().split(|byte| *byte == b'_') {
        name.push(word[0].to_ascii_uppercase().into());
        name.extend(word[1..].iter().copied().map(char::from));
    }
    name
}

/// Never empty, but it may start with a digit: see [`lead`].
pub fn snake(text: &str) -> String {
    if is_snake(text) { text.to_owned() } else { recase(text, ToSnakeCase::to_snake_case) }
}

/// Most names are, and the general conversion would cost a tenth of the run.
fn is_snake(text: &str) -> bool {
    let is_word =
        |word: &[u8]| !word.is_empty() && word.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'));
    text.as_bytes().split(|byte| *byte == b'_').all(is_word)
}

/// Puts `prefix` before a name whose first character cannot start an identifier.
pub fn lead(prefix: &str, name: String) -> String {
    if name.starts_with(unicode_ident::is_xid_start) { name } else { format!("{prefix}{name}") }
}

/// Appends `_` to a name that one of the tables holds.
pub fn avoid(reserved: &[&[&str]], name: String) -> String {
    if reserved.iter().any(|table| table.contains(&name.as_str())) { name + "_" } else { name }
}

/// A package's name as Rust and Python import it.
pub fn import_name(package: &str) -> String {
    package.replace('-', "_")
}

/// The names that are taken in one scope.
#[derive(Clone, Default)]
pub struct Scope {
    taken: FxHashSet<String>,
    /// The last number given to each name, so that many equal names do not take quadratic time.
    numbers: FxHashMap<String, usize>,
}

impl Scope {
    /// Takes `name`, or else the first free one of `name{separator}2`, `name{separator}3` and so on.
    pub fn claim(&mut self, name: String, separator: &str) -> String {
        if self.taken.insert(name.clone()) {
            return name;
        }
        let stem = name.trim_end_matches('_');
        let number = self.numbers.entry(name.clone()).or_insert(1);
        loop {
            *number += 1;
            let numbered = format!("{stem}{separator}{number}");
            if self.taken.insert(numbered.clone()) {
                return numbered;
            }
        }
    }
}

/// A distinct name in snake case for each key. Keys that need no change choose first, so that
/// `foo_bar` keeps its name beside `fooBar`.
pub fn field_names<'a>(keys: impl Iterator<Item = &'a str>, reserved: &[&[&str]]) -> Vec<String> {
    let mut names: Vec<_> = keys.map(|key| (key, avoid(reserved, lead("field_", snake(key))))).collect();
    let (unchanged, changed): (Vec<_>, Vec<_>) = names.iter_mut().partition(|(key, name)| key == name);
    if !changed.is_empty() {
        let mut scope = Scope::default();
        for (_, name) in unchanged.into_iter().chain(changed) {
            *name = scope.claim(std::mem::take(name), "_");
        }
    }
    names.into_iter().map(|(_, name)| name).collect()
}

/// What a skill is called in generated code, before any one language's keywords are avoided.
pub struct Identity {
    /// The start of each of its type names.
    pub pascal: String,
    pub snake: String,
}

impl Identity {
    pub fn of(name: &str) -> Self {
        let snake = lead("skill_", snake(name));
        Self { pascal: pascal(&snake), snake }
    }

    /// One for each name. Those that would share a spelling in any case convention are numbered.
    pub fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<Self> {
        let mut taken = FxHashSet::default();
        let mut identities: Vec<_> = names.map(|name| (name, Self::of(name))).collect();
        let mut order: Vec<_> = (0..identities.len()).collect();
        order.sort_by_key(|index| (identities[*index].0 != identities[*index].1.snake, identities[*index].0));
        let clashing: Vec<_> =
            order.into_iter().filter(|index| !taken.insert(identities[*index].1.pascal.clone())).collect();
        for index in clashing {
            let (name, identity) = &mut identities[index];
            let mut numbered = (2..).map(|number| Self::of(&format!("{name}_{number}")));
            *identity = numbered.find(|next| taken.insert(next.pascal.clone())).expect("numbers do not end");
        }
        identities.into_iter().map(|(_, identity)| identity).collect()
    }

    pub fn camel(&self) -> String {
        let mut chars = self.pascal.chars();
        chars.next().into_iter().flat_map(char::to_lowercase).chain(chars).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_gives_a_name() {
        let names = ["@odata.type", "", "<=", "🙂", "城市", "ﬁle", "a\u{202e}b"].map(snake);
        assert_eq!(names, ["odata_type", "empty", "less_equal", "symbol", "城市", "file", "a_b"]);
        assert_eq!(lead("field_", snake("2fa")), "field_2fa");
    }

    #[test]
    fn an_unchanged_name_wins_a_clash() {
        let names = field_names(["fooBar", "foo_bar", "foo-bar", "in"].into_iter(), &[&["in"]]);
        assert_eq!(names, ["foo_bar_2", "foo_bar", "foo_bar_3", "in_"]);
    }

    #[test]
    fn skills_with_one_spelling_are_numbered() {
        let identities = Identity::distinct(["a-b", "a_b", "a_b_2", "a_b2"].into_iter());
        let names: Vec<_> = identities.iter().map(|identity| identity.pascal.as_str()).collect();
        assert_eq!(names, ["AB3", "AB", "AB22", "AB2"]);
    }
}

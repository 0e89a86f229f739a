//! Splits a command's words into options and operands.

use skillquay_model::text::lists;

#[derive(Default)]
pub(super) struct Options<'w> {
    /// Each name without its dashes, and its value or else nothing.
    given: Vec<(&'w str, &'w str)>,
    pub(super) operands: Vec<&'w str>,
}

impl<'w> Options<'w> {
    /// `valued` lists the options that take a value, by letter or by long name, between spaces.
    pub(super) fn parse(words: &'w [String], valued: &str) -> Self {
        let takes_value = |name: &str| lists(valued, name);
        let mut options = Self::default();
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if word == "--" {
                options.operands.extend(words.by_ref());
            } else if let Some(long) = word.strip_prefix("--") {
                let separate =
                    || (long, if takes_value(long) { words.next().unwrap_or_default() } else { "" });
                options.given.push(long.split_once('=').unwrap_or_else(separate));
            } else if let Some(letters) = word.strip_prefix('-').filter(|letters| !letters.is_empty()) {
                for (index, letter) in letters.char_indices() {
                    let (name, rest) = letters[index..].split_at(letter.len_utf8());
                    if takes_value(name) {
                        let value = if rest.is_empty() { words.next().unwrap_or_default() } else { rest };
                        options.given.push((name, value));
                        break;
                    }
                    options.given.push((name, ""));
                }
            } else {
                options.operands.push(word);
            }
        }
        options
    }

    /// The values of the options that `names` lists between spaces.
    pub(super) fn values(&self, names: &str) -> impl Iterator<Item = &'w str> {
        self.given.iter().filter(move |(name, _)| lists(names, name)).map(|(_, value)| *value)
    }

    pub(super) fn has(&self, names: &str) -> bool {
        self.values(names).next().is_some()
    }
}

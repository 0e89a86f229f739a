//! Small helpers for messages.

/// `1 skill`, `2 skills`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Whether a list of words between spaces has this one.
pub fn lists(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}

/// The known word that `word` is probably a misspelling of.
pub fn near_miss<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |word: &str| word.to_lowercase().replace(['-', '_'], "");
    let folded = fold(word);
    let allowed = match folded.len() {
        0..=3 => 0,
        4..=8 => 1,
        _ => 2,
    };
    // An edit adds or removes at most two letters, which rules out most words at little cost.
    let own_letters = letters(word);
    known
        .into_iter()
        .filter(|candidate| *candidate != word && candidate.len().abs_diff(word.len()) <= 3)
        .filter(|candidate| (letters(candidate) ^ own_letters).count_ones() as usize <= 2 * allowed)
        .map(|candidate| (strsim::osa_distance(&folded, &fold(candidate)), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

/// One bit for each ASCII letter that a word holds.
fn letters(word: &str) -> u32 {
    let lower = word.bytes().map(|byte| byte.to_ascii_lowercase());
    lower.filter(u8::is_ascii_lowercase).fold(0, |bits, letter| bits | 1 << (letter - b'a'))
}

/// A form of `name` that is safe in a git tag, a URL and a file name.
pub fn slug(name: &str) -> String {
    let mut slug = String::with_capacity(name.len());
    for char in name.chars() {
        let follows_mark = slug.is_empty() || slug.ends_with(['-', '.']);
        if char.is_alphanumeric() || char == '_' {
            slug.push(char);
        } else if !follows_mark {
            slug.push(if char == '.' { '.' } else { '-' });
        }
    }
    let slug = slug.trim_end_matches(['-', '.']);
    if slug.is_empty() { "skill".to_owned() } else { slug.to_owned() }
}

/// The line and column of a byte offset, both from 1. Columns count characters.
pub fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    let line_start = before.rfind('\n').map_or(0, |index| index + 1);
    (before.bytes().filter(|byte| *byte == b'\n').count() + 1, before[line_start..].chars().count() + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_misses_are_close_and_not_equal() {
        assert_eq!(near_miss("descripton", ["description", "name"]), Some("description"));
        assert_eq!(near_miss("Name", ["name"]), Some("name"));
        assert_eq!(near_miss("name", ["name"]), None);
        assert_eq!(near_miss("category", ["description", "name"]), None);
    }

    #[test]
    fn slugs_are_valid_in_tags() {
        assert_eq!(slug("PDF  Tools: v2"), "PDF-Tools-v2");
        assert_eq!(slug("-a..b."), "a.b");
        assert_eq!(slug("天气"), "天气");
    }
}

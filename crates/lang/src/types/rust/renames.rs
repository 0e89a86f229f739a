//! Serde's `rename_all` rules.

/// A field's name under a `rename_all` rule. Serde takes it to be in snake case.
pub(super) fn renamed_field(name: &str, rule: Option<&str>) -> String {
    let pascal =
        || name.split('_').map(|word| with_first(word, char::to_ascii_uppercase)).collect::<String>();
    match rule {
        Some("UPPERCASE" | "SCREAMING_SNAKE_CASE") => name.to_ascii_uppercase(),
        Some("PascalCase") => pascal(),
        Some("camelCase") => with_first(&pascal(), char::to_ascii_lowercase),
        Some("kebab-case") => name.replace('_', "-"),
        Some("SCREAMING-KEBAB-CASE") => name.to_ascii_uppercase().replace('_', "-"),
        _ => name.to_owned(),
    }
}

/// A variant's name under a `rename_all` rule. Serde starts a word at every capital.
pub(super) fn renamed_variant(name: &str, rule: Option<&str>) -> String {
    match rule {
        None | Some("PascalCase") => name.to_owned(),
        Some("lowercase") => name.to_ascii_lowercase(),
        Some("UPPERCASE") => name.to_ascii_uppercase(),
        Some("camelCase") => with_first(name, char::to_ascii_lowercase),
        Some(_) => {
            let marked = name.char_indices().flat_map(|(index, char)| {
                (index > 0 && char.is_uppercase())
                    .then_some('_')
                    .into_iter()
                    .chain([char.to_ascii_lowercase()])
            });
            renamed_field(&marked.collect::<String>(), rule)
        }
    }
}

fn with_first(word: &str, change: fn(&char) -> char) -> String {
    word.chars().take(1).map(|first| change(&first)).chain(word.chars().skip(1)).collect()
}

//! Text of which only the start may be known.

use skillquay_model::host_of;

/// Ends a text where the part that is known ends.
pub(super) const HOLE: char = '\0';
/// A text of which nothing is known.
pub(super) const UNKNOWN_TEXT: &str = "\0";
/// Stands for a name that cannot be known.
pub(super) const ANY: &str = "*";

/// The text, if all of it is known.
pub(super) fn whole(text: &str) -> Option<&str> {
    (!text.contains(HOLE)).then_some(text)
}

pub(super) fn has_scheme(text: &str) -> bool {
    let is_scheme =
        |scheme: &str| scheme.chars().all(|char| char.is_ascii_alphanumeric() || "+-.".contains(char));
    text.split_once("://").is_some_and(|(scheme, _)| is_scheme(scheme))
}

/// Whether a URL leads elsewhere than the base that it is resolved against.
pub(super) fn is_absolute(url: &str) -> bool {
    has_scheme(url) || url.starts_with("//")
}

/// The host of a URL or of `host:port`, or [`ANY`] unless the known part settles it.
pub(super) fn host(target: &str) -> String {
    let target = target.trim();
    // A PostgreSQL connection string may be a list of settings.
    let setting = target.split(' ').find_map(|word| word.strip_prefix("host="));
    let target = setting.unwrap_or(target);
    let rest = target.split_once("://").filter(|_| has_scheme(target)).map_or(target, |(_, rest)| rest);
    let authority = rest.trim_start_matches("//").split(['/', '\\', '?', '#']).next().unwrap_or_default();
    let host = host_of(authority);
    // In `user:…` the unknown part is a password and the host comes later; in `a.example:…` it is a port.
    let is_settled = !authority.contains(HOLE) || host.contains('.') || host == "localhost";
    let is_name = host.chars().all(|char| char.is_alphanumeric() || "-._[]:".contains(char));
    if is_settled && is_name { host } else { ANY.to_owned() }
}

/// The variables that a text names as `$NAME`, `${NAME}` or `%NAME%`.
pub(super) fn variables(text: &str) -> Vec<&str> {
    let starts = text.split('$').skip(1).chain(text.split('%').skip(1).step_by(2));
    let is_end = |char: char| !char.is_ascii_alphanumeric() && char != '_';
    let names = starts.filter_map(|rest| rest.trim_start_matches('{').split(is_end).next());
    names.filter(|name| !name.is_empty()).collect()
}

pub(super) enum Piece<'t> {
    Literal(&'t str),
    Position(usize),
    Name(&'t str),
}

/// The pieces of a template with `{}` fields, as Python and Rust write them.
pub(super) fn brace_pieces(mut template: &str) -> Vec<Piece<'_>> {
    let (mut pieces, mut positions) = (Vec::new(), 0..);
    while let Some((before, after)) = template.split_once('{') {
        pieces.push(Piece::Literal(before));
        if let Some(rest) = after.strip_prefix('{') {
            pieces.push(Piece::Literal("{"));
            template = rest;
            continue;
        }
        let (field, rest) = after.split_once('}').unwrap_or((after, ""));
        pieces.push(match field.split([':', '!']).next().unwrap_or_default() {
            "" => Piece::Position(positions.next().unwrap_or_default()),
            name => name.parse().map_or(Piece::Name(name), Piece::Position),
        });
        template = rest;
    }
    pieces.push(Piece::Literal(template));
    pieces
}

/// The pieces of a template with `%s` fields, up to the first field of another kind.
pub(super) fn percent_pieces(template: &str) -> Vec<Piece<'_>> {
    let mut parts = template.split('%');
    let mut pieces = vec![Piece::Literal(parts.next().unwrap_or_default())];
    for (position, part) in parts.enumerate() {
        match part.strip_prefix(['s', 'd']) {
            Some(rest) => pieces.extend([Piece::Position(position), Piece::Literal(rest)]),
            None => pieces.push(Piece::Name("%")),
        }
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_is_named_only_if_nothing_can_change_it() {
        for (target, expected) in [
            ("https://A.example.com/\0", "a.example.com"),
            ("https://a.example.com:\0", "a.example.com"),
            ("https://a.example.com@b.example.com/", "b.example.com"),
            ("dbname=x host=db.example.com", "db.example.com"),
            ("https://a.example.com\0", "*"),
            ("postgres://user:\0", "*"),
            ("/items?next=https://a.example.com/", "*"),
            ("", "*"),
        ] {
            assert_eq!(host(target), expected, "{target}");
        }
    }
}

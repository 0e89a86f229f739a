//! Reads the prose of doc comments: Google, NumPy and Sphinx docstrings, and Rust's headed sections.

/// The headings under which parameters or attributes are listed, in lower case.
const LISTS: [&str; 9] = [
    "args",
    "arguments",
    "parameters",
    "params",
    "attributes",
    "fields",
    "keyword args",
    "keyword arguments",
    "other parameters",
];
const RETURNS: [&str; 2] = ["returns", "return"];
/// Headings of what is written for programmers and not for callers.
const OTHERS: [&str; 12] = [
    "raises",
    "yields",
    "example",
    "examples",
    "see also",
    "references",
    "todo",
    "warns",
    "methods",
    "errors",
    "panics",
    "safety",
];

#[derive(Debug, Default)]
pub struct Docs {
    /// What stands before the first section.
    pub summary: Option<String>,
    pub returns: Option<String>,
    entries: Vec<(String, String)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Summary,
    /// In NumPy's style, what follows a name is its type, and its description is on the next line.
    List {
        is_numpy: bool,
    },
    Returns {
        is_numpy: bool,
    },
    Skipped,
}

impl Docs {
    pub fn parse(text: &str) -> Self {
        let lines = dedented(text);
        let (mut docs, mut summary, mut returns) = (Self::default(), Vec::new(), String::new());
        let (mut section, mut margin) = (Section::Summary, None);
        for (index, line) in lines.iter().enumerate() {
            let (text, indent) = (line.trim(), line.len() - line.trim_start().len());
            if let Some(next) = heading(text, lines.get(index + 1).is_some_and(|next| is_rule(next))) {
                (section, margin) = (next, None);
            } else if let Some((field, rest)) = sphinx_field(text) {
                let words: Vec<_> = field.split_whitespace().collect();
                section = match words[..] {
                    [
                        "param" | "parameter" | "arg" | "argument" | "key" | "keyword" | "ivar" | "var",
                        ..,
                        name,
                    ] => {
                        docs.entries
                            .push((name.trim_start_matches(['\\', '*']).to_owned(), rest.trim().to_owned()));
                        Section::List { is_numpy: false }
                    }
                    ["returns" | "return"] => {
                        append(&mut returns, rest.trim());
                        Section::Returns { is_numpy: false }
                    }
                    _ => Section::Skipped,
                };
                margin = Some(indent);
            } else if section == Section::Summary {
                summary.push(*line);
            } else if !text.is_empty() && !is_rule(text) {
                let margin = *margin.get_or_insert(indent);
                match section {
                    _ if indent < margin => section = Section::Skipped,
                    Section::List { is_numpy } if indent == margin => {
                        docs.entries.push(list_entry(text, is_numpy))
                    }
                    Section::List { .. } => {
                        docs.entries.last_mut().into_iter().for_each(|(_, known)| append(known, text))
                    }
                    Section::Returns { is_numpy } if !is_numpy || indent > margin => {
                        append(&mut returns, text)
                    }
                    _ => {}
                }
            }
        }
        docs.summary = Some(summary.join("\n").trim().to_owned()).filter(|text| !text.is_empty());
        docs.returns = Some(returns).filter(|text| !text.is_empty());
        docs
    }

    /// The description of a parameter or an attribute.
    pub fn of(&self, name: &str) -> Option<String> {
        let is_named =
            |names: &str| names.split(',').any(|known| known.trim().trim_start_matches('*') == name);
        self.entries.iter().find(|(names, _)| is_named(names)).map(|(_, text)| text.clone())
    }
}

/// Python and JavaScript also end a line at a lone carriage return.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

/// The lines of a comment without their common indentation, in which the first line has no part.
pub fn dedented(text: &str) -> Vec<&str> {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = lines(text).skip(1).filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    let strip =
        |(index, line): (usize, &'_ str)| indent(line).min(if index == 0 { usize::MAX } else { margin });
    lines(text).enumerate().map(|(index, line)| line[strip((index, line))..].trim_end()).collect()
}

fn is_rule(line: &str) -> bool {
    line.trim().len() >= 3 && line.trim().chars().all(|char| char == '-')
}

fn heading(line: &str, is_numpy: bool) -> Option<Section> {
    let marked = line.strip_suffix(':').or_else(|| line.strip_prefix('#'));
    let title = marked.or(is_numpy.then_some(line))?.trim_start_matches(['#', ' ']).to_lowercase();
    match title.as_str() {
        title if LISTS.contains(&title) => Some(Section::List { is_numpy }),
        title if RETURNS.contains(&title) => Some(Section::Returns { is_numpy }),
        title => (is_numpy || OTHERS.contains(&title)).then_some(Section::Skipped),
    }
}

/// Splits `:param int days: How many.` at its second colon.
fn sphinx_field(line: &str) -> Option<(&str, &str)> {
    line.strip_prefix(':')?.split_once(':').filter(|(_, rest)| !rest.starts_with('`'))
}

/// Reads `days (int): How many.`, `days : int` or ``* `days` - How many.``.
fn list_entry(line: &str, is_numpy: bool) -> (String, String) {
    let line =
        line.strip_prefix("* ").or_else(|| line.strip_prefix("- ")).unwrap_or(line).trim_start_matches('`');
    if is_numpy {
        return (line.split(':').next().unwrap_or_default().to_owned(), String::new());
    }
    let (name, rest) = line.split_at(line.find([' ', ':', '(', '`']).unwrap_or(line.len()));
    let rest = rest.trim_start_matches(['`', ' ']);
    let typed =
        rest.strip_prefix('(').and_then(|rest| rest.split_once("):").or_else(|| rest.split_once(')')));
    (name.to_owned(), typed.map_or(rest, |(_, text)| text).trim_start_matches([':', '-', ' ']).to_owned())
}

fn append(text: &mut String, line: &str) {
    if !text.is_empty() {
        text.push(' ');
    }
    text.push_str(line);
}

#[cfg(test)]
mod tests {
    use super::Docs;

    #[test]
    fn every_style_reads_alike() {
        for text in [
            "Forecast.\n\n  Args:\n    days (int): How\n      many.\n\n  Returns:\n    A line.\n  Raises:\n    E: no\n",
            "Forecast.\r\n\r\nParameters\r\n---\r\ndays, weeks : int\r\n  How many.\r\n\r\nReturns\r\n---\r\nstr\r\n  A line.",
            "Forecast.\n\n:param int days: How\n    many.\n:type days: int\n:returns: A line.\n:rtype: str",
            "Forecast.\r\r  Args:\r    days: How many.\r  Returns:\r    A line.\r",
            " Forecast.\n\n # Arguments\n\n * `days` - How many.\n\n # Returns\n A line.\n # Errors\n None.",
        ] {
            let docs = Docs::parse(text);
            assert_eq!(docs.summary.as_deref(), Some("Forecast."), "{text}");
            assert_eq!(docs.of("days").as_deref(), Some("How many."), "{text}");
            assert_eq!(docs.returns.as_deref(), Some("A line."), "{text}");
        }
    }
}

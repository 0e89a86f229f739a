//! The rules' own documentation, for `explain` and for `docs/rules.md`.

use skillquay_model::{Failure, Severity};

use crate::rule::{Rule, Waiver};
use crate::rules::{self, GROUPS};

/// The hand-written start of `docs/rules.md`.
const INTRODUCTION: &str = include_str!("introduction.md");

impl Rule {
    /// The doc comment as Markdown, without the space that follows each `///`.
    pub(crate) fn markdown(&self) -> String {
        self.doc.lines().flat_map(|line| [line.strip_prefix(' ').unwrap_or(line), "\n"]).collect()
    }

    /// The first paragraph, on one line.
    pub(crate) fn summary(&self) -> String {
        let lines: Vec<_> = self.doc.lines().map(str::trim).take_while(|line| !line.is_empty()).collect();
        lines.join(" ")
    }

    fn settings(&self) -> String {
        let waiver = match self.waiver {
            Waiver::Comment => "A comment or `deploy.yaml` can silence it.",
            Waiver::Config => "Only `deploy.yaml` can silence it.",
            Waiver::Never => "It cannot be silenced.",
        };
        format!("Default: {}. {waiver}", self.severity.as_str())
    }
}

/// What a rule finds, why it matters, and how to mend it.
pub fn explain(name: &str) -> Result<String, Failure> {
    let rule = rules::find(name)?;
    Ok(format!("# {name}\n\n{}\n{}\n", rule.markdown(), rule.settings()))
}

/// Each rule on a line, with its default severity and what it finds.
pub fn rule_list() -> String {
    let width = rules::all().map(|rule| rule.name.len()).max().unwrap_or_default();
    let mut list = String::new();
    for (title, rules) in GROUPS {
        list += &format!("{title}\n");
        for rule in rules {
            let summary = rule.summary();
            let finds = summary
                .trim_start_matches("Finds ")
                .split([':', '.'])
                .next()
                .filter(|it| it.matches('`').count() % 2 == 0);
            let finds = finds.unwrap_or(summary.trim_start_matches("Finds ").trim_end_matches('.'));
            list += &format!("  {:width$}  {:7}  {finds}\n", rule.name, rule.severity.as_str());
        }
        list.push('\n');
    }
    list + "Run `skillquay explain RULE` to read about one.\n"
}

/// The whole of `docs/rules.md`.
pub fn rules_page() -> String {
    let mut page = INTRODUCTION.replace("\r\n", "\n");
    page += "\n## All rules\n\n| Group | Errors | Warnings | Off |\n|---|---|---|---|\n";
    for (title, rules) in GROUPS {
        let links = |severity| {
            let names = rules.iter().filter(|rule| rule.severity == severity).map(|rule| rule.name);
            names.map(|name| format!("[`{name}`](#{name})")).collect::<Vec<_>>().join(", ")
        };
        let cells = [Severity::Error, Severity::Warning, Severity::Off].map(links);
        page += &format!("| {title} | {} |\n", cells.join(" | "));
    }
    for (title, rules) in GROUPS {
        page += &format!("\n## {title}\n");
        for rule in rules {
            let line = |line: &str| match line.strip_prefix("## ") {
                Some(heading) => format!("**{heading}.**\n"),
                None => format!("{line}\n"),
            };
            let text: String = rule.markdown().lines().map(line).collect();
            page += &format!("\n### {}\n\n{text}\n{}\n", rule.name, rule.settings());
        }
    }
    page
}

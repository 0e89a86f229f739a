//! Annotations and the job summary for GitHub Actions.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use skillquay_model::paths;

use crate::printable::printable;
use crate::{Diagnostic, Report};

/// GitHub drops a summary of more than 1 MiB, which other steps' text counts toward.
const MOST_SUMMARY_BYTES: usize = 256 * 1024;

impl Report {
    /// A workflow command for each finding, and the summary.
    pub fn annotations(&self) -> String {
        let command = |it: &Diagnostic| {
            let file =
                escape(&paths::join(&self.git_prefix, &it.file)).replace(':', "%3A").replace(',', "%2C");
            let help =
                it.help.as_deref().map(|help| format!("%0Ahelp: {}", escape(help))).unwrap_or_default();
            let place =
                format!("file={file},line={},col={},endColumn={}", it.line, it.column, it.excerpt.end_column);
            format!("::{} {place},title={}::{}{help}\n", it.severity.as_str(), it.rule, escape(&it.message))
        };
        self.by_severity().map(command).chain([self.summary(), "\n".to_owned()]).collect()
    }

    /// Adds a table of the findings to the job summary in the file at `path`.
    pub fn append_job_summary(&self, path: &Path) -> Result<()> {
        let mut summary = format!("### Skillquay\n\n{}\n\n", plain(&self.summary()));
        if !self.diagnostics.is_empty() {
            summary += "| Severity | Rule | Place | Finding |\n|---|---|---|---|\n";
        }
        for (shown, it) in self.by_severity().enumerate() {
            let help = it.help.as_deref().map(|help| format!("<br>{}", plain(help))).unwrap_or_default();
            let (place, message) = (plain(&format!("{}:{}", it.file, it.line)), plain(&it.message));
            let row = format!("| {} | `{}` | {place} | {message}{help} |\n", it.severity.as_str(), it.rule);
            if summary.len() + row.len() > MOST_SUMMARY_BYTES {
                summary += &format!("\n{} more are in the log.\n", self.diagnostics.len() - shown);
                break;
            }
            summary += &row;
        }
        append_to_summary(path, &summary)
    }
}

/// Adds Markdown to the job summary in the file at `path`.
pub fn append_to_summary(path: &Path, markdown: &str) -> Result<()> {
    let file = std::fs::OpenOptions::new().create(true).append(true).open(path);
    file.and_then(|mut file| writeln!(file, "{markdown}"))
        .with_context(|| format!("cannot write the job summary to `{}`", path.display()))
}

/// Text in a workflow command. It has no line break, so it cannot start a command of its own.
fn escape(text: &str) -> String {
    printable(text).replace('%', "%25")
}

/// Markdown that shows `text` as it is, with its backticked parts as code.
fn plain(text: &str) -> String {
    let literal = |char: char| match char {
        '<' | '>' | '&' | '|' | '*' | '_' | '[' | ']' | '\\' | '~' | '$' | '@' | '#' => {
            format!("&#{};", u32::from(char))
        }
        _ => char.to_string(),
    };
    let part = |(index, part): (usize, &str)| {
        let escaped: String = part.chars().map(literal).collect();
        if index % 2 == 1 { format!("<code>{escaped}</code>") } else { escaped }
    };
    printable(text).split('`').enumerate().map(part).collect()
}

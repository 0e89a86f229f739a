//! A diff for the terminal.

use clap::builder::styling::{AnsiColor, Style};
use skillquay_model::Bump;

use crate::diff::{Diff, is_new_power, proof, sentence};

const BOLD: Style = Style::new().bold();
const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();

impl Diff {
    /// With ANSI styles.
    pub fn text(&self) -> String {
        let mut text = String::new();
        let line =
            |style: Style, label: &str, message: &str| format!("  {style}{label:<8}{style:#}  {message}\n");
        for skill in &self.skills {
            // A name never starts a line, where CI could take it for a workflow command.
            text +=
                format!("{}: {BOLD}{}{BOLD:#}  {}", skill.label(), skill.name, skill.versions()).trim_end();
            text += "\n";
            for change in &skill.changes {
                let (style, label) = match change.bump {
                    Bump::Major => (RED, "breaking"),
                    _ if is_new_power(change) => (YELLOW, "power"),
                    bump => (Style::new(), bump.as_str()),
                };
                text += &line(style, label, &sentence(change));
                text.extend(
                    proof(change).map(|(witness, shows)| line(style, "", &format!("`{witness}` {shows}"))),
                );
            }
            text.extend(skill.notes.iter().map(|note| line(YELLOW, "version", note)));
            text += "\n";
        }
        if !self.policy.is_empty() {
            text += &format!("{BOLD}Policy{BOLD:#}\n");
            text.extend(
                self.policy
                    .iter()
                    .map(|it| line(YELLOW, "loosened", &format!("{}: {}", it.path, it.message))),
            );
            text += "\n";
        }
        text + &self.summary() + "\n"
    }
}

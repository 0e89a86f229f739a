//! A diff as GitHub's Markdown: what needs a decision first, and the rest folded away.

use skillquay_model::Change;
use skillquay_model::text::count;

use crate::diff::{Diff, SkillDiff, is_new_power, proof, sentence};

/// A longer table is folded, so that it does not push the conversation off the page.
const LONGEST_OPEN_TABLE: usize = 25;
/// Room for a section's heading, its closing tag and the line that counts what was left out.
const SECTION_FRAME: usize = 300;

struct Section {
    title: String,
    is_folded: bool,
    header: &'static str,
    entries: Vec<String>,
}

impl Diff {
    pub fn markdown(&self) -> String {
        self.markdown_within(usize::MAX)
    }

    /// At most `limit` bytes. Each section keeps its first entries, and says how many it lost.
    pub(crate) fn markdown_within(&self, limit: usize) -> String {
        let mut text = format!("### Skillquay\n\n{}.\n", self.summary());
        let mut sections = Vec::from(self.sections());
        sections.retain(|section| !section.entries.is_empty());
        for (index, section) in sections.iter().enumerate() {
            let room = limit.saturating_sub(text.len() + SECTION_FRAME * (sections.len() - index));
            let wanted_later: usize =
                sections[index + 1..].iter().flat_map(|it| &it.entries).map(String::len).sum();
            text += &section.within(room - wanted_later.min(room / 2));
        }
        text
    }

    fn sections(&self) -> [Section; 6] {
        let open =
            |title: &str, entries| Section { title: title.to_owned(), is_folded: false, header: "", entries };
        let items = |is_wanted: &dyn Fn(&Change) -> bool| -> Vec<_> {
            let all =
                self.skills.iter().flat_map(|skill| skill.changes.iter().map(move |change| (skill, change)));
            all.filter(|(_, change)| is_wanted(change)).map(|(skill, change)| item(skill, change)).collect()
        };
        let notes =
            self.skills.iter().flat_map(|skill| skill.notes.iter().map(|note| bullet(&skill.name, note)));
        let table = Section {
            is_folded: self.skills.len() > LONGEST_OPEN_TABLE,
            header: "| Skill | Change | Version |\n|---|---|---|\n",
            ..open("Skills", self.skills.iter().map(row).collect())
        };
        let others = items(&|change| !change.breaking && !is_new_power(change));
        [
            open("Breaking changes", items(&|change| change.breaking)),
            open("New powers", items(&is_new_power)),
            open(
                "Loosened rules",
                self.policy.iter().map(|change| bullet(&change.path, &change.message)).collect(),
            ),
            table,
            open("Versions to mend", notes.collect()),
            Section { is_folded: true, ..open(&count(others.len(), "other change"), others) },
        ]
    }
}

impl Section {
    /// The section, with as many entries as fit in `room` bytes.
    fn within(&self, mut room: usize) -> String {
        let fits = |entry: &&String| room.checked_sub(entry.len()).inspect(|left| room = *left).is_some();
        let shown: Vec<_> = self.entries.iter().take_while(fits).map(String::as_str).collect();
        let mut body = format!("{}{}", self.header, shown.concat());
        if shown.len() < self.entries.len() {
            body += &format!(
                "\n… and {} more, which `skillquay diff` lists.\n",
                self.entries.len() - shown.len()
            );
        }
        match self.is_folded {
            true => format!("\n<details>\n<summary>{}</summary>\n\n{body}\n</details>\n", self.title),
            false => format!("\n#### {}\n\n{body}", self.title),
        }
    }
}

fn row(skill: &SkillDiff) -> String {
    let emphasis = if skill.breaks() { "**" } else { "" };
    let power = if skill.gains_power() { ", new powers" } else { "" };
    // A bar ends a cell even inside code, and a backslash before it would undo its escape.
    let name = code(&skill.name).replace('\\', "\u{29F5}").replace('|', "\\|");
    format!("| {name} | {emphasis}{}{emphasis}{power} | {} |\n", skill.label(), skill.versions())
}

fn item(skill: &SkillDiff, change: &Change) -> String {
    let proof = proof(change).map(|(witness, shows)| format!("  - {} {shows}\n", code(&witness)));
    bullet(&skill.name, &sentence(change)) + &proof.unwrap_or_default()
}

fn bullet(subject: &str, message: &str) -> String {
    format!("- **{}**: {}\n", code(subject), prose(message))
}

/// Text as code, in which nothing is markup, a mention or a link.
fn code(text: &str) -> String {
    let longest_run = text.split(|char| char != '`').map(str::len).max().unwrap_or_default();
    let (fence, space) =
        ("`".repeat(longest_run + 1), if longest_run > 0 || text.is_empty() { " " } else { "" });
    format!("{fence}{space}{text}{space}{fence}")
}

/// A message, with its literals as code. Our own words need no escaping, so a part that would is a
/// user's text that a stray backtick has let out, and the whole message then becomes code.
fn prose(message: &str) -> String {
    let is_plain = |char: char| char.is_alphanumeric() || " ,.:;-+…'()".contains(char);
    let parts: Vec<_> = message.split('`').collect();
    let is_sound = |(index, part): (usize, &&str)| {
        index % 2 == 1 || (part.chars().all(is_plain) && !part.contains("www."))
    };
    if parts.len() % 2 == 1 && !message.contains("``") && parts.iter().enumerate().all(is_sound) {
        message.to_owned()
    } else {
        code(message)
    }
}

#[cfg(test)]
mod tests {
    use skillquay_model::{Bump, Side};

    use super::*;
    use crate::Status;

    #[test]
    fn a_users_text_stays_text() {
        assert_eq!(prose("`@team <b>` was removed"), "`@team <b>` was removed");
        assert_eq!(prose("`a` @team `b` was removed"), "`` `a` @team `b` was removed ``");
        assert_eq!(prose("`a``<b>` was removed"), "``` `a``<b>` was removed ```");
        assert_eq!(prose("`a`b` was removed"), "`` `a`b` was removed ``");
    }

    #[test]
    fn a_long_diff_keeps_every_section_within_the_limit() {
        let skill = |number| SkillDiff {
            name: format!("skill-{number}"),
            path: String::new(),
            status: Status::Changed,
            bump: Bump::Major,
            previous: None,
            version: None,
            changes: [Bump::Major, Bump::Minor, Bump::Patch]
                .map(|it| Change::new(Side::Scope, "", it, "changed"))
                .into(),
            notes: Vec::new(),
        };
        let diff = Diff { skills: (0..5_000).map(skill).collect(), ..Diff::default() };
        let text = diff.markdown_within(20_000);
        assert!((15_000..=20_000).contains(&text.len()), "{}", text.len());
        assert_eq!(text.matches("more, which").count(), 4);
        assert_eq!(text.matches("<details>").count(), text.matches("</details>").count());
        assert!(!diff.markdown().contains("more, which"));
    }
}

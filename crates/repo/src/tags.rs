//! Release tags: their names, and the record in their messages.

use std::fmt::Write;

use anyhow::{Context, Result};
use git2::{ObjectType, Oid};
use rustc_hash::FxHashMap;
use skillquay_model::{Config, Failure, RELEASE_FORMAT, Release, Version, version};

use crate::git::{Git, explain};

/// Starts the line, in a tag's message, that gives the format of the record on the next line.
const MARKER: &str = "\nSkillquay-Release: ";
/// The changes that a message lists in words; its record holds them all.
const LISTED_CHANGES: usize = 100;

#[derive(Debug, Clone)]
pub struct Tag {
    pub name: String,
    pub version: Version,
    target: Oid,
}

#[derive(Debug, Clone)]
pub struct Tagged {
    pub commit: Oid,
    /// `None` for a tag that Skillquay did not make.
    pub release: Option<Release>,
}

/// The tags that fit the configured pattern, by unit. Their messages are read on demand.
pub struct Tags {
    git: Git,
    by_unit: FxHashMap<String, Vec<Tag>>,
}

impl Tags {
    pub fn read(git: &Git, config: &Config) -> Result<Self> {
        let pattern = Pattern::new(config.tag_pattern()).context("the tag pattern lacks `{version}`")?;
        let mut by_unit: FxHashMap<String, Vec<Tag>> = FxHashMap::default();
        git.with(|repository| {
            for reference in repository.references_glob("refs/tags/*")? {
                let reference = reference?;
                let name = reference.name().ok().and_then(|name| name.strip_prefix("refs/tags/"));
                if let (Some(name), Some(target)) = (name, reference.target())
                    && let Some((unit, version)) = pattern.split(name)
                {
                    by_unit.entry(unit.to_owned()).or_default().push(Tag {
                        name: name.to_owned(),
                        version,
                        target,
                    });
                }
            }
            Ok::<_, git2::Error>(())
        })
        .context("cannot list the tags")?;
        by_unit.values_mut().for_each(|tags| tags.sort_by(|a, b| b.version.cmp(&a.version)));
        Ok(Self { git: git.clone(), by_unit })
    }

    /// A unit's tags, highest version first.
    pub fn of(&self, unit: &str) -> &[Tag] {
        self.by_unit.get(unit).map_or(&[], Vec::as_slice)
    }

    /// Every unit that has a tag, in no order.
    pub fn units(&self) -> impl Iterator<Item = &str> {
        self.by_unit.keys().map(String::as_str)
    }

    pub fn open(&self, tag: &Tag) -> Result<Tagged> {
        self.git.with(|repository| {
            let object = repository.find_object(tag.target, None).map_err(explain)?;
            let Some(annotated) = object.as_tag().filter(|tag| tag.target_type() == Some(ObjectType::Commit))
            else {
                let commit = object.peel_to_commit().map_or(tag.target, |commit| commit.id());
                return Ok(Tagged { commit, release: None });
            };
            let message = String::from_utf8_lossy(annotated.message_bytes().unwrap_or_default());
            // A second name for a release's tag object is not a release of that version.
            let release = record(&tag.name, &message)?.filter(|release| release.version == tag.version);
            Ok(Tagged { commit: annotated.target_id(), release })
        })
    }
}

pub fn tag_name(config: &Config, unit: &str, version: &Version) -> String {
    config.tag_pattern().replace("{version}", &version.to_string()).replace("{name}", unit)
}

/// A title, the changes in words, and the record.
pub fn tag_message(release: &Release) -> String {
    let mut message = format!("{} {}\n\n", release.unit, release.version).trim_start().to_owned();
    let changes =
        release.skills.iter().flat_map(|skill| skill.changes.iter().map(move |change| (skill, change)));
    for (skill, change) in changes.take(LISTED_CHANGES) {
        let breaking = if change.breaking { "BREAKING: " } else { "" };
        let line = format!("- {breaking}{}: {}", skill.spec.name, change.message);
        let _ = writeln!(message, "{}", line.replace(char::is_control, " "));
    }
    let record = serde_json::to_string(release).expect("a release has only string keys");
    format!("{message}{MARKER}{RELEASE_FORMAT}\n{record}\n")
}

fn record(name: &str, message: &str) -> Result<Option<Release>, Failure> {
    let Some((_, rest)) = message.rsplit_once(MARKER) else { return Ok(None) };
    let mut lines = rest.lines();
    if lines.next().and_then(|format| format.trim().parse().ok()) != Some(RELEASE_FORMAT) {
        return Err(Failure::new(
            format!("the tag `{name}` was made by a newer Skillquay"),
            "upgrade Skillquay",
        ));
    }
    serde_json::from_str(lines.next().unwrap_or_default()).map(Some).map_err(|error| {
        Failure::new(
            format!("the record in the tag `{name}` is damaged: {error}"),
            "restore the tag with `git fetch --tags --force`",
        )
    })
}

pub(crate) fn check_pattern(pattern: &str) -> Result<(), &'static str> {
    let parsed = Pattern::new(pattern).ok_or("the tag pattern lacks `{version}`")?;
    if parsed.between == Some("")
        || [parsed.before, parsed.between.unwrap_or_default(), parsed.after].concat().contains(['{', '}'])
    {
        return Err(
            "a tag pattern holds `{version}` once, and may hold `{name}` once, before it and set apart from it",
        );
    }
    let sample = pattern.replace("{name}", "name").replace("{version}", "1.0.0");
    if git2::Tag::is_valid_name(&sample) { Ok(()) } else { Err("git does not allow tags of this form") }
}

/// `before{name}between{version}after`, or `before{version}after`.
struct Pattern<'a> {
    before: &'a str,
    between: Option<&'a str>,
    after: &'a str,
}

impl<'a> Pattern<'a> {
    fn new(pattern: &'a str) -> Option<Self> {
        let (head, after) = pattern.split_once("{version}")?;
        let (before, between) =
            head.split_once("{name}").map_or((head, None), |(before, between)| (before, Some(between)));
        Some(Self { before, between, after })
    }

    /// The unit and the version in a tag's name.
    fn split<'n>(&self, name: &'n str) -> Option<(&'n str, Version)> {
        let rest = name.strip_prefix(self.before)?.strip_suffix(self.after)?;
        let Some(between) = self.between else { return Some(("", version::parse(rest)?)) };
        let cuts =
            || rest.match_indices(between).map(|(index, _)| (&rest[..index], &rest[index + between.len()..]));
        // Under `{name}-{version}`, `s3-2-1.0.0` is version 1.0.0 of `s3-2`, so full versions come first.
        cuts()
            .find_map(|(unit, text)| Some((unit, Version::parse(text).ok()?)))
            .or_else(|| cuts().find_map(|(unit, text)| Some((unit, version::parse(text)?))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_format_of_record_stays_readable() {
        let message = "a 1.0.0\n\nSkillquay-Release: 1\n\
            {\"unit\":\"a\",\"version\":\"1.0.0\",\"skills\":[{\"path\":\"skills/a\",\"digest\":\"d\",\
            \"spec\":{\"name\":\"a\",\"description\":\"\",\"kind\":\"callable\",\"scope\":[\"fs:read\"]},\"files\":[\"skills/a/handler.py\"]}]}\n";
        let release = record("a@1.0.0", message).unwrap().unwrap();
        assert!(release.skills[0].spec.scope.contains(&skillquay_model::Capability::FsRead));
        assert_eq!(record("a@1.0.0", &tag_message(&release)).unwrap(), Some(release));
        assert!(
            record("a@1.0.0", &message.replace("Release: 1", "Release: 2"))
                .unwrap_err()
                .message
                .contains("newer")
        );
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..Default::default()
        })]
        #[test]
        fn a_name_splits_into_what_made_it(
            pattern in "(skills/)?\\{name\\}(@|-|--v|/v)\\{version\\}",
            unit in "[a天][av2天-]{0,6}[a2]",
            version in "[0-9]\\.[1-9]\\.0(-rc\\.[1-9]|-2)?",
        ) {
            let version = Version::parse(&version).unwrap();
            let config = Config { tag: Some(pattern.clone()), ..Config::default() };
            let name = tag_name(&config, &unit, &version);
            assert_eq!(Pattern::new(&pattern).unwrap().split(&name), Some((unit.as_str(), version)));
        }
    }
}

//! Writes the static site: archives, the signed index, the catalog, and the index for other installers.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use serde_json::Value;
use skillquay_model::text::slug;
use skillquay_model::{Config, Failure, ReleasedSkill, Spec, Version, paths, sha256_hex};
use skillquay_registry::{Bundle, Live};
use skillquay_repo::{Git, Oid, Snapshot, Tags};

use crate::index::{ARCHIVE_FOLDER, INDEX_FILE, INDEX_FORMAT, SIGNATURE_FILE, current};
use crate::{Index, Published, SigningKey, agent_skills, pages, stale};

pub struct Publication {
    pub skills: usize,
    pub versions: usize,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

struct Tagged {
    skill: ReleasedSkill,
    version: Version,
    commit: Oid,
}

/// What one skill adds to the site's three lists.
struct Written {
    versions: Vec<Published>,
    card: Value,
    offer: Result<Option<(String, Value)>>,
}

/// Publishes every release behind `HEAD`, less those that `is_taken_out` names.
pub fn publish(
    root: &Path,
    out: &Path,
    key: &SigningKey,
    is_taken_out: &(dyn Fn(&Live) -> bool + Sync),
) -> Result<Publication> {
    let git = Git::require(root)?;
    git.require_history()?;
    let head = git.commit_id("HEAD")?;
    let (config, history) = (Snapshot::config_at(&git, head)?, git.ancestors(head)?);
    let mut releases = releases(&git, &config)?;
    releases.retain(|release| history.contains(&release.commit));
    let released = releases.len();
    if released == 0 {
        bail!(Failure::new("nothing has been released", "run `skillquay release`, or `git fetch --tags`"));
    }
    releases.retain(|release| !Live::aliases(&release.skill, &release.version).any(|it| is_taken_out(&it)));
    releases.sort_by(|a, b| a.skill.spec.name.cmp(&b.skill.spec.name).then(b.version.cmp(&a.version)));
    claim(out)?;
    let earlier = stale::listed(out);

    let site = Writer { out, git: &git, config: &config };
    let skills: Vec<_> = releases.chunk_by(|a, b| a.skill.spec.name == b.skill.spec.name).collect();
    let written: Vec<_> = skills.par_iter().map(|versions| site.skill(versions)).collect::<Result<_>>()?;

    let taken_out = released - releases.len();
    let mut index = Index {
        format: INDEX_FORMAT,
        serial: (history.len() + released + taken_out) as u64,
        skills: Vec::new(),
    };
    let (mut cards, mut offers, mut notes) = (Vec::new(), BTreeMap::new(), Vec::new());
    for Written { versions, card, offer } in written {
        let mut leave_out = |why| {
            notes.push(format!("`{}` is not offered to other installers: {why}", versions[0].spec.name))
        };
        match offer {
            Ok(Some((name, _))) if offers.contains_key(&name) => {
                leave_out(format!("another skill has the name `{name}` there"))
            }
            Ok(offer) => offers.extend(offer),
            Err(error) => leave_out(error.to_string()),
        }
        index.skills.extend(versions);
        cards.push(card);
    }
    for asset in &pages::ASSETS {
        site.write(asset.path, asset.content.as_bytes())?;
    }
    site.write(pages::LIST_PATH, pages::list(cards, Some(&key.public())).to_string().as_bytes())?;
    site.write(
        &paths::join(agent_skills::FOLDER, INDEX_FILE),
        agent_skills::index(offers.into_values()).to_string().as_bytes(),
    )?;
    // GitHub Pages would otherwise hide `.well-known`.
    site.write(".nojekyll", b"")?;
    let bytes = serde_json::to_vec(&index)?;
    site.write(INDEX_FILE, &bytes)?;
    site.write(SIGNATURE_FILE, key.sign(&bytes).as_bytes())?;
    stale::remove(out, &earlier)?;
    Ok(Publication { skills: skills.len(), versions: releases.len(), notes })
}

fn releases(git: &Git, config: &Config) -> Result<Vec<Tagged>> {
    let tags = Tags::read(git, config)?;
    let all: Vec<_> = tags.units().flat_map(|unit| tags.of(unit)).collect();
    let opened: Vec<_> = all.par_iter().map(|tag| tags.open(tag)).collect::<Result<_>>()?;
    let releases = opened.into_iter().filter_map(|tagged| Some((tagged.release?, tagged.commit)));
    let skills = releases.flat_map(|(release, commit)| {
        release.skills.into_iter().map(move |skill| Tagged {
            skill,
            version: release.version.clone(),
            commit,
        })
    });
    Ok(skills.collect())
}

/// Only an earlier site's files may be replaced.
fn claim(out: &Path) -> Result<()> {
    let foreign = [INDEX_FILE, "index.html", "catalog", agent_skills::FOLDER]
        .into_iter()
        .find(|path| out.join(path).exists());
    if let Some(path) = foreign.filter(|_| !out.join(SIGNATURE_FILE).exists()) {
        let message = format!("`{}` exists, and `publish` did not write it", out.join(path).display());
        bail!(Failure::refusal(message, "pass `--out` a new folder"));
    }
    // From here on the folder is known as ours, even if this run is cut short.
    std::fs::create_dir_all(out)
        .and_then(|()| std::fs::OpenOptions::new().create(true).append(true).open(out.join(SIGNATURE_FILE)))
        .with_context(|| format!("cannot write to `{}`", out.display()))?;
    Ok(())
}

struct Writer<'a> {
    out: &'a Path,
    git: &'a Git,
    config: &'a Config,
}

impl Writer<'_> {
    /// `versions` run from the highest down.
    fn skill(&self, versions: &[Tagged]) -> Result<Written> {
        let shown = current(versions, |tagged| &tagged.version);
        let spec = &shown.skill.spec;
        // The digest keeps apart names that have one slug, or that differ only in case.
        let stem = format!(
            "{}-{}",
            slug(&spec.name).chars().take(48).collect::<String>(),
            &sha256_hex(spec.name.as_bytes())[..8]
        );
        let page = format!("{}/{stem}.json", pages::PAGE_FOLDER);
        let mut written =
            Written { versions: Vec::new(), card: pages::card(spec, &shown.version, &page), offer: Ok(None) };
        for tagged in versions {
            let context = || format!("cannot make the archive of `{}@{}`", spec.name, tagged.version);
            let files =
                Snapshot::read_at(self.git, tagged.commit, &tagged.skill.files).with_context(context)?;
            let bundle = Bundle { root: tagged.skill.path.clone(), files };
            written.versions.push(self.archive(tagged, &bundle, &stem).with_context(context)?);
            if tagged.version != shown.version {
                continue;
            }
            let history = versions.iter().map(|tagged| (&tagged.version, tagged.skill.changes.as_slice()));
            self.write(&page, pages::page(spec, &shown.version, &bundle, history).to_string().as_bytes())?;
            written.offer = match agent_skills::offer(spec, &bundle) {
                Ok(Some(offer)) => {
                    self.write(&paths::join(agent_skills::FOLDER, &offer.archive.0), &offer.archive.1)?;
                    Ok(Some((offer.name, offer.entry)))
                }
                other => other.map(|_| None),
            };
        }
        Ok(written)
    }

    fn archive(
        &self,
        Tagged { skill, version, .. }: &Tagged,
        bundle: &Bundle,
        stem: &str,
    ) -> Result<Published> {
        let (archive, bytes) = (format!("{ARCHIVE_FOLDER}/{stem}-{version}.tar.gz"), bundle.encode()?);
        self.write(&archive, &bytes)?;
        let outside = || skill.files.iter().filter(|path| paths::within(&skill.path, path).is_none());
        let shared = self
            .config
            .shared
            .iter()
            .filter(|folder| outside().any(|path| paths::within(folder, path).is_some()));
        let spec = Spec {
            input: None,
            output: None,
            handler: None,
            endpoint: None,
            auth: None,
            extra: Default::default(),
            ..skill.spec.clone()
        };
        let (sha256, size) = (sha256_hex(&bytes), bytes.len() as u64);
        Ok(Published {
            spec,
            version: version.clone(),
            digest: skill.digest.clone(),
            archive,
            sha256,
            size,
            shared: shared.cloned().collect(),
        })
    }

    fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let file = self.out.join(path);
        std::fs::create_dir_all(self.out.join(paths::parent(path)))
            .and_then(|()| std::fs::write(&file, bytes))
            .with_context(|| format!("cannot write `{}`", file.display()))
    }
}

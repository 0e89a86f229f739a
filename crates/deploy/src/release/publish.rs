//! Writes tags in bulk. A tag gets its name in this clone only once the remote has taken it,
//! so neither a failed push nor a killed run leaves one behind.

use std::fmt::Write;

use anyhow::{Context, Result};
use git2::{Buf, ObjectType, Oid, Repository};

use crate::git::{self, Checkout, Remote};

/// Up to this many tags are written as loose objects and named on git's command line.
const FEW: usize = 50;

/// A tag object, and the name that it will have.
pub(super) struct Unnamed {
    pub name: String,
    pub id: Oid,
}

/// Writes an annotated tag of `commit` for each name and message.
pub(super) fn write_objects(
    checkout: &Checkout,
    commit: Oid,
    tags: Vec<(String, String)>,
) -> Result<Vec<Unnamed>> {
    // A handle of its own keeps the in-memory backend away from every other reader.
    let repo = checkout.git.with(|repo| Repository::open(repo.path()))?;
    let (objects, tagger) = (repo.odb()?, tagger_line(&repo)?);
    let in_memory = (tags.len() > FEW).then(|| objects.add_new_mempack_backend(1000)).transpose()?;
    let write = |(name, message): (String, String)| {
        let text = format!("object {commit}\ntype commit\ntag {name}\ntagger {tagger}\n\n{message}");
        Ok(Unnamed { id: objects.write(ObjectType::Tag, text.as_bytes())?, name })
    };
    let written: Vec<_> = tags.into_iter().map(write).collect::<Result<_>>()?;
    if in_memory.is_some() {
        let (mut builder, mut pack) = (repo.packbuilder()?, Buf::new());
        builder.set_threads(0);
        written.iter().try_for_each(|tag| builder.insert_object(tag.id, None))?;
        builder.write_buf(&mut pack)?;
        let mut writer = objects.packwriter()?;
        std::io::Write::write_all(&mut writer, &pack)?;
        writer.commit()?;
    }
    Ok(written)
}

fn tagger_line(repo: &Repository) -> Result<String> {
    let tagger = git::signature(repo)?;
    let (time, offset) = (tagger.when(), tagger.when().offset_minutes().abs());
    Ok(format!("{tagger} {} {}{:02}{:02}", time.seconds(), time.sign(), offset / 60, offset % 60))
}

/// Pushes all of the tags or none.
pub(super) fn push(checkout: &Checkout, remote: &Remote, tags: &[&Unnamed]) -> Result<()> {
    if tags.len() <= FEW {
        let refspecs = tags.iter().map(|tag| format!("{}:refs/tags/{}", tag.id, tag.name));
        return remote.push(&refspecs.collect::<Vec<_>>());
    }
    // One pattern fits any command line, and git matches it in linear time.
    let staging = format!("refs/skillquay/outgoing/{:016x}/", fastrand::u64(..));
    update_refs(checkout, "create", &staging, tags.iter().copied())?;
    let pushed = remote.push(&[format!("{staging}*:refs/tags/*")]);
    pushed.and(update_refs(checkout, "delete", &staging, tags.iter().copied()))
}

/// Gives all of the tags their names, or none.
pub(super) fn name(checkout: &Checkout, tags: &[Unnamed]) -> Result<()> {
    if tags.is_empty() {
        return Ok(());
    }
    update_refs(checkout, "create", "refs/tags/", tags).context("cannot create the tags")?;
    if tags.len() > FEW {
        // Every later command lists the tags, and one file is far quicker to read than thousands.
        // The tags are sound without it, so another git that holds the lock is no fault.
        let _ = git::run(&checkout.root, &["pack-refs"], "");
    }
    Ok(())
}

fn update_refs<'a>(
    checkout: &Checkout,
    verb: &str,
    prefix: &str,
    tags: impl IntoIterator<Item = &'a Unnamed>,
) -> Result<()> {
    let mut commands = String::new();
    tags.into_iter().try_for_each(|tag| writeln!(commands, "{verb} {prefix}{} {}", tag.name, tag.id))?;
    git::run(&checkout.root, &["update-ref", "--stdin"], &commands).map(drop)
}

//! Instruction skills, as entries of the skills extension and, for clients without it, as resources and prompts.
//!
//! A file is `skill://NAME/PATH`. The extension wants the last folder to be the front matter's `name`,
//! so a skill that is registered under another name is also at `skill://NAME/FRONT-MATTER-NAME/PATH`.

use std::sync::Arc;

use base64::Engine;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::ErrorData;
use rmcp::model::{
    GetPromptResult, Prompt, PromptMessage, ReadResourceResult, Resource, ResourceContents, Role, SKILL_MD,
    Skill, SkillFrontmatter, SkillResource, SkillResources,
};
use skillquay_model::{File, paths, sha256_hex};
use skillquay_repo::markdown;

use crate::access::Caller;
use crate::error::excerpt;
use crate::snapshot::{Served, Snapshot};

const SCHEME: &str = "skill://";
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'*').remove(b'-').remove(b'.').remove(b'_');
const MARKDOWN: &str = "text/markdown";
/// The extension's limits for one skill.
const MAX_FILES: usize = 512;
const MAX_BYTES: usize = 16 << 20;

/// Holds `None` for a skill that breaks a rule of the extension. Such a skill is still a resource.
pub(crate) type ManifestCache = tokio::sync::OnceCell<Option<Skill>>;

pub(super) fn visible_to<'a>(
    snapshot: &'a Snapshot,
    caller: &'a Caller,
) -> impl Iterator<Item = (&'a str, Arc<Served>)> {
    let current = snapshot.visible_to(caller).map(|family| family.current());
    current
        .filter(|served| !served.spec().is_callable())
        .map(|served| (served.spec().name.as_str(), served.clone()))
}

pub(super) fn resource(served: &Served) -> Resource {
    let spec = served.spec();
    Resource::new(uri(&[&spec.name], SKILL_MD), &spec.name)
        .with_description(&spec.description)
        .with_mime_type(MARKDOWN)
}

pub(super) fn prompt(served: &Served) -> Prompt {
    Prompt::new(&served.spec().name, Some(&served.spec().description), None)
}

pub(super) async fn instructions(
    snapshot: &Snapshot,
    caller: &Caller,
    name: &str,
) -> Result<GetPromptResult, ErrorData> {
    let unknown = || ErrorData::invalid_params(format!("there is no prompt `{}`", excerpt(name, 100)), None);
    let files = files(find(snapshot, caller, name).ok_or_else(unknown)?).await?;
    let mut text = skill_text(&files).ok_or_else(unknown)?.to_owned();
    if files.len() > 1 {
        text += &format!("\n\nThe files that this skill names are the resources below {}", uri(&[name], ""));
    }
    Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]))
}

pub(super) async fn manifest(served: &Served) -> Result<Option<&Skill>, ErrorData> {
    let describe = async || Ok(describe(&served.spec().name, &files(served).await?));
    served.manifest.get_or_try_init(describe).await.map(Option::as_ref)
}

pub(super) async fn get(snapshot: &Snapshot, caller: &Caller, uri: &str) -> Result<Skill, ErrorData> {
    let unknown = || ErrorData::invalid_params(format!("there is no skill at `{}`", excerpt(uri, 200)), None);
    let (served, _) = locate(snapshot, caller, uri).ok_or_else(unknown)?;
    manifest(served).await?.filter(|skill| skill.uri == uri).cloned().ok_or_else(unknown)
}

pub(super) async fn read(
    snapshot: &Snapshot,
    caller: &Caller,
    uri: &str,
) -> Result<ReadResourceResult, ErrorData> {
    let unknown = || {
        let message = format!("there is no file at `{}`", excerpt(uri, 200));
        ErrorData::resource_not_found(message, Some(serde_json::json!({ "uri": uri })))
    };
    let (served, path) = locate(snapshot, caller, uri).ok_or_else(unknown)?;
    let files = files(served).await?;
    let other_name = manifest(served).await?.map(Skill::name).filter(|name| *name != served.spec().name);
    // The skill may also have a folder of that name.
    let mut readings =
        other_name.and_then(|name| paths::within(name, &path)).into_iter().chain([path.as_str()]);
    let file = readings.find_map(|path| files.iter().find(|file| file.path == path)).ok_or_else(unknown)?;
    // The bytes must match the manifest's digest, so a byte-order mark stays.
    let contents = match std::str::from_utf8(file.bytes()) {
        Ok(text) if paths::extension(&file.path).eq_ignore_ascii_case("md") => {
            ResourceContents::text(text, uri).with_mime_type(MARKDOWN)
        }
        Ok(text) => ResourceContents::text(text, uri).with_mime_type("text/plain"),
        Err(_) => ResourceContents::blob(base64::engine::general_purpose::STANDARD.encode(file.bytes()), uri),
    };
    Ok(ReadResourceResult::new(vec![contents]))
}

async fn files(served: &Served) -> Result<Vec<File>, ErrorData> {
    served.readable_files().await.map_err(|error| ErrorData::internal_error(error.message, None))
}

/// The skill that a URI starts with, and the rest of its path.
fn locate<'a>(snapshot: &'a Snapshot, caller: &Caller, uri: &str) -> Option<(&'a Served, String)> {
    let (name, path) = uri.strip_prefix(SCHEME)?.split_once('/')?;
    Some((find(snapshot, caller, &decode(name))?, decode(path)))
}

fn find<'a>(snapshot: &'a Snapshot, caller: &Caller, name: &str) -> Option<&'a Served> {
    let served = snapshot.families.get(name)?.current();
    (!served.spec().is_callable() && caller.may_use(served.spec())).then_some(served)
}

fn skill_text(files: &[File]) -> Option<&str> {
    files.iter().find(|file| file.path == SKILL_MD)?.text()
}

fn describe(name: &str, files: &[File]) -> Option<Skill> {
    let text = skill_text(files)?;
    let yaml = File::new("front-matter.yaml", &text[markdown::front_matter(text)?.yaml]);
    let front_matter: SkillFrontmatter = serde_json::from_value(skillquay_repo::parse(&yaml).ok()?).ok()?;
    let mut folders = vec![name, &front_matter.name];
    folders.dedup();
    let resource = |file: &File| {
        SkillResource::new(
            uri(&folders, &file.path),
            format!("sha256:{}", sha256_hex(file.bytes())),
            file.bytes().len() as u64,
        )
    };
    let resources = SkillResources::Files(files.iter().map(resource).collect());
    let skill = Skill::new(uri(&folders, SKILL_MD), front_matter, resources);
    let fits =
        files.len() <= MAX_FILES && files.iter().map(|file| file.bytes().len()).sum::<usize>() <= MAX_BYTES;
    (fits && skill.validate().is_ok()).then_some(skill)
}

fn uri(folders: &[&str], path: &str) -> String {
    let encode = |part| utf8_percent_encode(part, RESERVED).to_string();
    format!(
        "{SCHEME}{}",
        Vec::from_iter(folders.iter().copied().chain(path.split('/')).map(encode)).join("/")
    )
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

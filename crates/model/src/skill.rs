//! A skill in a snapshot: its files, what they declare, and what its source shows.

use std::collections::BTreeMap;

use semver::Version;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{Capability, File, Finding, Parameter, Place, Role, Side, Spec, paths};

/// A manifest field that a finding may point at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Name,
    Title,
    Description,
    Version,
    Input,
    Output,
    Scope,
    Tags,
    Entrypoint,
    Endpoint,
    Auth,
    Runtime,
    Dependencies,
    Triggers,
    Sensitive,
    TimezoneAware,
    DeprecatedAt,
    Author,
    License,
}

impl Field {
    /// Declaring any of these makes a skill callable.
    pub const CONTRACT: [Self; 3] = [Self::Input, Self::Output, Self::Endpoint];
}

/// The front matter of a `SKILL.md`.
#[derive(Debug, Clone)]
pub struct Document {
    pub file: String,
    /// An object, or null where there is no front matter or it cannot be read.
    pub front_matter: Value,
    /// Where the Markdown starts in the file's text.
    pub body: usize,
}

/// The contract that a handler's signature states.
#[derive(Debug, Clone)]
pub struct Signature {
    pub input: Value,
    /// The empty schema for an untyped return.
    pub output: Value,
    pub description: Option<String>,
    pub parameters: Vec<Parameter>,
    /// See [`crate::Handler::input_parser`].
    pub input_parser: Option<String>,
    /// The function's name.
    pub place: Place,
    /// The declarations behind parts of the two schemas, by JSON pointer.
    pub places: Vec<(Side, String, Place)>,
    /// Why the schema of a side is incomplete. A side that is listed here must not be used as a contract.
    pub unresolved: Vec<(Side, Finding)>,
}

/// One place that shows a capability.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Use {
    pub capability: Capability,
    /// The resolved name of what is used: `subprocess.run`.
    pub api: String,
    pub place: Place,
}

/// An import of something other than the skill's own or shared files.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Import {
    /// `os.path`, `child_process`, `@scope/package/sub`, `std::process`.
    pub module: String,
    pub place: Place,
}

#[derive(Debug, Clone, Default)]
pub struct Skill {
    pub spec: Spec,
    /// The skill's folder, relative to the repository; empty for the root.
    pub path: String,
    /// The version that the skill declares.
    pub version: Option<Version>,
    /// Its own files and the outside ones it uses (`shared` modules, `$ref` targets), sorted by path.
    pub files: Vec<File>,
    /// The manifest, else `SKILL.md`, else the handler: where a missing field belongs.
    pub main_file: String,
    /// Where each declared field stands. A field that is absent here was derived or left out.
    pub declared: BTreeMap<Field, Place>,
    /// Where a declared field is given again with the same value, which an edit must keep in step.
    pub repeated: Vec<(Field, Place)>,
    /// The parts of a declared contract that are not written where the schema has them, by JSON pointer:
    /// a `/$defs/NAME` that was drawn from another file, and a `/properties/NAME` from a list of parameters.
    pub parts: BTreeMap<(Field, String), Place>,
    pub instructions: Option<Document>,
    /// Its two schemas are null here: the contract is in `spec`.
    pub signature: Option<Signature>,
    pub uses: Vec<Use>,
    pub imports: Vec<Import>,
    /// What loading and analysis found.
    pub findings: Vec<Finding>,
}

impl Skill {
    /// The file at a path relative to the repository.
    pub fn file(&self, path: &str) -> Option<&File> {
        let index = self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
        Some(&self.files[index])
    }

    /// The file at a path relative to the skill's folder.
    pub fn own_file(&self, relative: &str) -> Option<&File> {
        self.file(&paths::join(&self.path, relative))
    }

    /// Adds a file, unless the skill has one at that path.
    pub fn add_file(&mut self, file: File) {
        if let Err(index) = self.files.binary_search_by(|other| other.path.cmp(&file.path)) {
            self.files.insert(index, file);
        }
    }

    /// Whether a manifest gives an input, an output or an endpoint.
    pub fn declares_contract(&self) -> bool {
        Field::CONTRACT.iter().any(|field| self.declared.contains_key(field))
    }

    /// Where a field is declared, or else where it is derived from or would be written.
    pub fn place(&self, field: Field) -> Place {
        let derived = matches!(field, Field::Input | Field::Output | Field::Description);
        let signature = self.signature.as_ref().filter(|_| derived).map(|signature| &signature.place);
        self.declared.get(&field).or(signature).cloned().unwrap_or_else(|| Place::file(&self.main_file))
    }

    /// Every place that declares a field's value, the one that counts first.
    pub fn copies(&self, field: Field) -> impl Iterator<Item = &Place> {
        let repeated = self.repeated.iter().filter(move |(of, _)| *of == field).map(|(_, place)| place);
        self.declared.get(&field).into_iter().chain(repeated)
    }

    /// Where the part of a contract at `pointer` is written, in a manifest or in source.
    pub fn schema_place(&self, side: Side, pointer: &str) -> Place {
        let field = if side == Side::Output { Field::Output } else { Field::Input };
        if let Some(declared) = self.declared.get(&field) {
            let end = pointer.match_indices('/').nth(2).map_or(pointer.len(), |(index, _)| index);
            let (part, rest) = pointer.split_at(end);
            let place = self.parts.get(&(field, part.to_owned()));
            return place.map_or_else(|| declared.join(pointer), |place| place.join(rest));
        }
        self.signature
            .iter()
            .flat_map(|signature| &signature.places)
            .filter(|(of, prefix, _)| *of == side && paths::within(prefix, pointer).is_some())
            .max_by_key(|(_, prefix, _)| prefix.len())
            .map_or_else(|| self.place(field), |(_, _, place)| place.clone())
    }

    /// SHA-256 over the paths and bytes of the source files. Moving the folder leaves it alone.
    pub fn digest(&self) -> String {
        self.digest_with(|file, hasher| hash_part(hasher, file.bytes()))
    }

    /// Whether the content is that of `digest`, allowing for a checkout that turned LF into CRLF.
    pub fn has_digest(&self, digest: &str) -> bool {
        let with_lf = |file: &File, hasher: &mut Sha256| match std::str::from_utf8(file.bytes()) {
            Ok(text) => hash_part(hasher, text.replace("\r\n", "\n").as_bytes()),
            Err(_) => hash_part(hasher, file.bytes()),
        };
        self.digest() == digest || self.digest_with(with_lf) == digest
    }

    // Tags record this value, so the way it is computed can never change.
    fn digest_with(&self, content: impl Fn(&File, &mut Sha256)) -> String {
        let sources = self.files.iter().filter(|file| file.role == Role::Source);
        let mut named: Vec<_> = sources
            .map(|file| (paths::within(&self.path, &file.path).ok_or(file.path.as_str()), file))
            .collect();
        named.sort_by_key(|(name, _)| *name);
        let mut hasher = Sha256::new();
        for (name, file) in named {
            hasher.update([u8::from(name.is_ok())]);
            hash_part(&mut hasher, name.unwrap_or_else(|outside| outside).as_bytes());
            content(file, &mut hasher);
        }
        hex::encode(hasher.finalize())
    }
}

fn hash_part(hasher: &mut Sha256, bytes: &[u8]) {
    hasher.update((bytes.len() as u64).to_be_bytes());
    hasher.update(bytes);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn skill(path: &str, text: &str) -> Skill {
        let mut skill = Skill { path: path.to_owned(), ..Skill::default() };
        skill.add_file(File::new(paths::join(path, "SKILL.md"), text));
        skill.add_file(File::new("lib/util.py", "x = 1\n"));
        skill
    }

    #[test]
    fn the_digest_follows_content_and_not_the_folder() {
        assert_eq!(skill("a", "one\n").digest(), skill("z/b", "one\n").digest());
        assert_ne!(skill("a", "one\n").digest(), skill("a", "two\n").digest());
        assert!(skill("a", "one\r\n").has_digest(&skill("a", "one\n").digest()));
    }
}

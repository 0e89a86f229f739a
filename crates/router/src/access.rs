//! Who is calling, and what they may use.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use skillquay_model::{Capability, Failure, Spec};

use crate::{CallError, ErrorCode};

pub(crate) const ADMIN: &str = "admin";
pub(crate) const TOKEN_FILE: &str = "token";
const TOKEN_VARIABLE: &str = "SKILLQUAY_TOKEN";

/// What a key allows. An entry that ends in `*` stands for every name that starts that way.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Grant {
    /// A skill is allowed if its name or one of its tags is listed. With both lists empty, all are.
    pub skills: Vec<String>,
    pub tags: Vec<String>,
    /// A skill whose scope names a permission is allowed only to those who hold it.
    pub permissions: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Caller {
    pub(crate) name: String,
    /// Unlike the name, this is never given to a later key.
    pub(crate) id: String,
    /// `None` for the admin.
    pub(crate) grant: Option<Grant>,
}

impl Caller {
    pub(crate) fn admin() -> Self {
        Self { name: ADMIN.to_owned(), id: ADMIN.to_owned(), grant: None }
    }

    pub(crate) fn holds(&self, permission: &str) -> bool {
        self.grant.as_ref().is_none_or(|grant| lists(&grant.permissions, permission))
    }

    pub(crate) fn missing_permission<'a>(&self, spec: &'a Spec) -> Option<&'a Capability> {
        spec.scope.iter().find(|entry| matches!(entry, Capability::Permission(name) if !self.holds(name)))
    }

    fn is_granted(&self, spec: &Spec) -> bool {
        self.grant.as_ref().is_none_or(|Grant { skills, tags, .. }| {
            (skills.is_empty() && tags.is_empty())
                || lists(skills, &spec.name)
                || spec.tags.iter().any(|tag| lists(tags, tag))
        })
    }

    pub(crate) fn may_use(&self, spec: &Spec) -> bool {
        self.is_granted(spec) && self.missing_permission(spec).is_none()
    }

    pub(crate) fn authorize(&self, spec: &Spec) -> Result<(), CallError> {
        let (key, skill) = (&self.name, &spec.name);
        let message = match self.missing_permission(spec) {
            _ if !self.is_granted(spec) => format!("the key `{key}` does not allow the skill `{skill}`"),
            Some(permission) => {
                format!("`{skill}` needs the permission `{permission}`, which the key `{key}` lacks")
            }
            None => return Ok(()),
        };
        Err(CallError::new(ErrorCode::Forbidden, message))
    }
}

fn lists(patterns: &[String], name: &str) -> bool {
    patterns
        .iter()
        .any(|pattern| pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start)))
}

/// 192 random bits, after a prefix that tells a reader or a secret scanner what they are.
pub(crate) fn new_token(kind: &str) -> String {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).expect("the system supplies random numbers");
    format!("skq_{kind}_{}", hex::encode(bytes))
}

/// `SKILLQUAY_TOKEN`, or else the token in `state_dir`, which the first router makes.
pub(crate) fn admin_token(state_dir: &Path) -> Result<String> {
    let path = state_dir.join(TOKEN_FILE);
    let (token, origin) = match std::env::var_os(TOKEN_VARIABLE) {
        Some(token) => (token.to_string_lossy().into_owned(), TOKEN_VARIABLE.to_owned()),
        None => {
            let token = stored_token(&path)
                .with_context(|| format!("cannot keep a token in `{}`", path.display()))?;
            tracing::info!("the admin token is in {}", path.display());
            (token, path.display().to_string())
        }
    };
    let token = token.trim();
    if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        let message =
            format!("the admin token in `{origin}` is empty, or not printable ASCII without spaces");
        return Err(Failure::new(message, "replace it, or remove it to have one generated").into());
    }
    Ok(token.to_owned())
}

fn stored_token(path: &Path) -> std::io::Result<String> {
    if !path.exists() {
        // A temporary file has mode 0600, and two routers that start together never read half a token.
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        writeln!(file, "{}", new_token(ADMIN))?;
        match file.persist_noclobber(path) {
            Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => return Err(failed.error),
            _ => {}
        }
    }
    std::fs::read_to_string(path)
}

//! The Ed25519 keys that sign and verify an index.

use std::fmt;
use std::io::Write;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result};
use ed25519_dalek::{Signature, Signer};
use serde::{Deserialize, Serialize};
use skillquay_model::Failure;

pub const SIGNING_KEY_VARIABLE: &str = "SKILLQUAY_SIGNING_KEY";
const PRIVATE_PREFIX: &str = "sqsk_";
const PUBLIC_PREFIX: &str = "sqpk_";
/// Signed before the index, so that a signature made for another purpose never fits one.
const DOMAIN: &[u8] = b"skillquay-index\n";

/// Has no `Debug` or `Display`, so it cannot reach a log.
pub struct SigningKey(ed25519_dalek::SigningKey);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct PublicKey(ed25519_dalek::VerifyingKey);

fn decode<const N: usize>(text: &str, prefix: &str) -> Option<[u8; N]> {
    hex::decode(text.trim().strip_prefix(prefix)?).ok()?.try_into().ok()
}

impl SigningKey {
    /// Makes a key and writes it to a new file that only its owner can read, outside `repository`.
    pub fn create(file: &Path, repository: &Path) -> Result<Self> {
        let file = std::path::absolute(file)?;
        let nearest = file.ancestors().find_map(|folder| folder.canonicalize().ok());
        if repository.join(".git").exists() && nearest.is_some_and(|folder| folder.starts_with(repository)) {
            let message = "a signing key must not be written into the repository";
            return Err(Failure::refusal(message, "pass `--out` a file outside it").into());
        }
        if file.exists() {
            let message = format!("`{}` exists, and may be a key that is in use", file.display());
            return Err(Failure::refusal(message, "pass `--out` another file").into());
        }
        let mut seed = [0; 32];
        getrandom::fill(&mut seed)
            .map_err(|error| anyhow::anyhow!("the system has no randomness to give: {error}"))?;
        let mut options = std::fs::OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        std::fs::create_dir_all(file.parent().unwrap_or(&file))
            .and_then(|()| {
                writeln!(
                    options.write(true).create_new(true).open(&file)?,
                    "{PRIVATE_PREFIX}{}",
                    hex::encode(seed)
                )
            })
            .with_context(|| format!("cannot write `{}`", file.display()))?;
        Ok(Self(ed25519_dalek::SigningKey::from_bytes(&seed)))
    }

    pub fn from_environment() -> Result<Self, Failure> {
        let seed = decode(&std::env::var(SIGNING_KEY_VARIABLE).unwrap_or_default(), PRIVATE_PREFIX)
            .ok_or_else(|| {
                let message = format!("`{SIGNING_KEY_VARIABLE}` is unset, or does not hold a signing key");
                Failure::new(message, "set it to the content of the file that `skillquay keygen` writes")
            })?;
        Ok(Self(ed25519_dalek::SigningKey::from_bytes(&seed)))
    }

    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key())
    }

    /// The content of the signature's file.
    pub(crate) fn sign(&self, index: &[u8]) -> String {
        format!("{}\n", hex::encode(self.0.sign(&[DOMAIN, index].concat()).to_bytes()))
    }
}

impl PublicKey {
    pub(crate) fn has_signed(&self, index: &[u8], signature: &[u8]) -> bool {
        let signature = str::from_utf8(signature).ok().and_then(|text| decode(text, ""));
        signature.is_some_and(|bytes| {
            self.0.verify_strict(&[DOMAIN, index].concat(), &Signature::from_bytes(&bytes)).is_ok()
        })
    }
}

impl FromStr for PublicKey {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self, Failure> {
        let key = decode(text, PUBLIC_PREFIX)
            .and_then(|bytes| ed25519_dalek::VerifyingKey::from_bytes(&bytes).ok());
        key.map(Self).ok_or_else(|| {
            Failure::new(
                "that is not a public key",
                format!("ask the publisher for theirs; it starts with `{PUBLIC_PREFIX}`"),
            )
        })
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{PUBLIC_PREFIX}{}", hex::encode(self.0.as_bytes()))
    }
}

impl TryFrom<String> for PublicKey {
    type Error = Failure;

    fn try_from(text: String) -> Result<Self, Failure> {
        text.parse()
    }
}

impl From<PublicKey> for String {
    fn from(key: PublicKey) -> Self {
        key.to_string()
    }
}

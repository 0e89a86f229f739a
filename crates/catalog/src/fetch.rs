//! Reads a published site, and verifies what it reads.

use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use skillquay_model::{Failure, MAX_BUNDLE_BYTES, paths, sha256_hex};
use skillquay_registry::{Bundle, http};
use url::Url;

use crate::index::{INDEX_FILE, INDEX_FORMAT, SIGNATURE_FILE};
use crate::lock::Pin;
use crate::{Index, Published};

const MAX_INDEX_BYTES: u64 = 128 << 20;
const TIMEOUT: Duration = Duration::from_secs(120);

pub enum Site {
    Web(Url),
    Folder(PathBuf),
}

impl Site {
    /// Takes the URL or the folder of a site, or of its `index.json`.
    pub fn new(location: &str) -> Result<Self> {
        let location = location.strip_suffix(INDEX_FILE).unwrap_or(location);
        if !location.contains("://") {
            let folder = PathBuf::from(location).canonicalize();
            return Ok(Self::Folder(folder.map_err(|_| {
                Failure::new("`--from` is neither a URL nor a folder", "start a URL with `https://`")
            })?));
        }
        let url = Url::parse(location).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        Ok(Self::Web(url.ok_or_else(|| {
            Failure::new("`--from` is not a valid URL", "start it with `https://` or `http://`")
        })?))
    }

    /// How the lock file and messages name it: with no password and no query, which may be secret.
    pub fn name(&self) -> String {
        match self {
            Self::Web(url) => {
                format!("{}{}", url.origin().ascii_serialization(), url.path().trim_end_matches('/'))
            }
            Self::Folder(folder) => folder.display().to_string(),
        }
    }

    /// The index, which must be signed by the pinned key and no older than the one last seen.
    /// With no pin, nothing vouches for it.
    pub fn index(&self, pin: Option<&Pin>) -> Result<Index> {
        let bytes = self.read(INDEX_FILE, MAX_INDEX_BYTES)?;
        if let Some(pin) = pin
            && !pin.key.has_signed(&bytes, &self.read(SIGNATURE_FILE, 1024)?)
        {
            let message = format!("the index at {} is not signed by the key {}", self.name(), pin.key);
            bail!(Failure::refusal(
                message,
                "check the key with the publisher; if it is right, the site has been altered or is mid-upload"
            ));
        }
        let invalid = || {
            Failure::new(
                format!("{} holds no Skillquay index", self.name()),
                "give the URL of a folder that `skillquay publish` wrote",
            )
        };
        let format = serde_json::from_slice::<Versioned>(&bytes).map_err(|_| invalid())?.format;
        if format > INDEX_FORMAT {
            bail!(Failure::new(format!("a newer Skillquay published {}", self.name()), "upgrade Skillquay"));
        }
        let index: Index = serde_json::from_slice(&bytes).map_err(|_| invalid())?;
        if let Some(pin) = pin.filter(|pin| index.serial < pin.serial) {
            let message = format!(
                "the index at {} is older than one already seen: serial {} against {}",
                self.name(),
                index.serial,
                pin.serial
            );
            bail!(Failure::refusal(
                message,
                "a cache may be stale, so try again later, or tell the publisher"
            ));
        }
        Ok(index)
    }

    /// The archive, which must have the digest that the index gives.
    pub(crate) fn bundle(&self, skill: &Published) -> Result<Bundle> {
        let name = format!("{}@{}", skill.spec.name, skill.version);
        let refusal = |why: String| {
            Failure::refusal(
                format!("the archive of `{name}` {why}"),
                "nothing was installed; tell the publisher",
            )
        };
        let path =
            paths::resolve("", &skill.archive).ok_or_else(|| refusal("lies outside the site".to_owned()))?;
        let bytes = self.read(&path, skill.size.min(2 * MAX_BUNDLE_BYTES as u64))?;
        if sha256_hex(&bytes) != skill.sha256 {
            bail!(refusal("does not match the digest in the signed index".to_owned()));
        }
        Ok(Bundle::decode(&bytes).map_err(|error| refusal(format!("is refused: {error:#}")))?)
    }

    fn read(&self, path: &str, limit: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = self.open(path).and_then(|source| Ok(source.take(limit + 1).read_to_end(&mut bytes)?));
        let cause = |error: anyhow::Error| {
            Failure::new(
                format!("cannot read `{path}` from {}: {}", self.name(), error.root_cause()),
                "check `--from`, and that the site is up",
            )
        };
        if read.map_err(cause)? as u64 > limit {
            bail!(Failure::refusal(
                format!("`{path}` at {} is larger than {limit} bytes", self.name()),
                "tell the publisher"
            ));
        }
        Ok(bytes)
    }

    fn open(&self, path: &str) -> Result<Box<dyn Read>> {
        Ok(match self {
            Self::Folder(folder) => Box::new(std::fs::File::open(folder.join(path))?),
            Self::Web(base) => {
                let client = http::blocking_client().timeout(TIMEOUT).build().context("cannot set up TLS")?;
                let response = client
                    .get(http::below(base, &format!("/{path}")))
                    .send()
                    .and_then(|response| response.error_for_status());
                Box::new(response.map_err(reqwest::Error::without_url)?)
            }
        })
    }
}

/// Read first, so that a newer format is named as such and not as damage.
#[derive(serde::Deserialize)]
pub(crate) struct Versioned {
    pub format: u32,
}

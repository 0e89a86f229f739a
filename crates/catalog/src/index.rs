//! The signed list of every published version.

use serde::{Deserialize, Serialize};
use skillquay_model::text::near_miss;
use skillquay_model::{Failure, Spec, Version, VersionReq, version};

pub(crate) const ARCHIVE_FOLDER: &str = "archives";
pub(crate) const INDEX_FILE: &str = "index.json";
pub(crate) const SIGNATURE_FILE: &str = "index.json.sig";
pub(crate) const INDEX_FORMAT: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Index {
    pub format: u32,
    /// Rises with every commit, release and withdrawal, so an old index cannot pass for a new one.
    pub serial: u64,
    /// By name, then from the highest version down.
    pub skills: Vec<Published>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Published {
    /// Without the contract, the handler and the endpoint, which are in the archive.
    #[serde(flatten)]
    pub spec: Spec,
    pub version: Version,
    /// SHA-256 over the skill's source, as in its tag.
    pub digest: String,
    /// Relative to the index.
    pub archive: String,
    /// SHA-256 of the archive.
    pub sha256: String,
    pub size: u64,
    /// The publisher's `shared` folders that the archive holds files of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shared: Vec<String>,
}

/// The newest stable one of a skill's versions, or the newest of all if none is stable.
pub(crate) fn current<T>(versions: &[T], version: impl Fn(&T) -> &Version) -> &T {
    versions.iter().find(|item| version(item).pre.is_empty()).unwrap_or(&versions[0])
}

impl Index {
    /// One version of each skill.
    pub fn current(&self) -> impl Iterator<Item = &Published> {
        self.skills
            .chunk_by(|a, b| a.spec.name == b.spec.name)
            .map(|versions| current(versions, |skill| &skill.version))
    }

    /// The highest version that `NAME` or `NAME@RANGE` admits. A pre-release must be asked for.
    pub fn resolve(&self, wanted: &str) -> Result<&Published, Failure> {
        let is_name = self.skills.iter().any(|skill| skill.spec.name == wanted);
        let (name, range) = wanted.rsplit_once('@').filter(|_| !is_name).unwrap_or((wanted, "*"));
        let versions: Vec<_> = self.skills.iter().filter(|skill| skill.spec.name == name).collect();
        if versions.is_empty() {
            let meant = near_miss(name, self.skills.iter().map(|skill| skill.spec.name.as_str()));
            let help = meant.map_or("`skillquay search` shows what it has".to_owned(), |name| {
                format!("did you mean `{name}`?")
            });
            return Err(Failure::new(format!("the index has no skill `{name}`"), help));
        }
        let range = if range == "latest" { "*" } else { range };
        // As elsewhere, `weather@1.2` means any 1.2.x, and `weather@1.2.3` that very version.
        let exact = version::parse(range).map(|_| format!("={}", range.trim_start_matches('v')));
        let requirement = VersionReq::parse(exact.as_deref().unwrap_or(range)).map_err(|_| {
            Failure::new(
                format!("`{range}` is not a range of versions"),
                "write one such as `1`, `1.2.3`, `^1.2` or `>=1.2, <2`",
            )
        })?;
        let admitted = versions.iter().filter(|skill| requirement.matches(&skill.version));
        admitted.max_by_key(|skill| &skill.version).copied().ok_or_else(|| {
            let known: Vec<_> = versions.iter().take(10).map(|skill| skill.version.to_string()).collect();
            if range == "*" {
                let help = format!("ask for one by its version: `{name}@{}`", known[0]);
                return Failure::new(format!("`{name}` has only pre-releases"), help);
            }
            Failure::new(
                format!("no version of `{name}` matches `{range}`"),
                format!("the index has {}", known.join(", ")),
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_range_passes_over_pre_releases_unless_it_names_one() {
        let published = |version| json!({"name": "a", "version": version, "digest": "", "archive": "", "sha256": "", "size": 0});
        let skills = ["2.0.0", "1.3.0-beta.1", "1.2.0", "1.1.0"].map(published);
        let index: Index =
            serde_json::from_value(json!({"format": 1, "serial": 1, "skills": skills})).unwrap();
        for (wanted, version) in [
            ("a", "2.0.0"),
            ("a@^1.2", "1.2.0"),
            ("a@latest", "2.0.0"),
            ("a@1", "1.2.0"),
            ("a@1.1.0", "1.1.0"),
            ("a@1.3.0-beta.1", "1.3.0-beta.1"),
        ] {
            assert_eq!(index.resolve(wanted).unwrap().version.to_string(), version, "{wanted}");
        }
        assert!(index.resolve("a@3").unwrap_err().help.contains("2.0.0"));
    }
}

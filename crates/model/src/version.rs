//! Versions as people write them, and how they rise.

use semver::Version;
use serde::{Deserialize, Serialize};

/// The version of a first release whose skill declares none.
pub const FIRST: Version = Version::new(1, 0, 0);

/// Reads semantic versions, and also `v1.2.3`, `1.2` and `1`.
pub fn parse(text: &str) -> Option<Version> {
    let text = text.trim();
    let text = text.strip_prefix(['v', 'V']).unwrap_or(text);
    Version::parse(text).ok().or_else(|| {
        let (numbers, rest) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
        let zeros = ".0".repeat(2usize.checked_sub(numbers.matches('.').count())?);
        Version::parse(&format!("{numbers}{zeros}{rest}")).ok()
    })
}

/// What versions that are compatible with each other share: `2` for 2.1.0, and `0.3` for 0.3.1.
pub fn series(version: &Version) -> String {
    if version.major == 0 { format!("0.{}", version.minor) } else { version.major.to_string() }
}

/// Whether the part after the `@` of `weather@1`, `weather@1.2` or `weather@1.2.3` names `version`.
pub fn selects(selector: &str, version: &Version) -> bool {
    let full = version.to_string();
    full.strip_prefix(selector).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '+']))
}

/// The size of a change. Below 1.0, `Major` raises the minor number.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Bump {
    #[default]
    None,
    Patch,
    Minor,
    Major,
}

impl Bump {
    /// The least stable version that may follow `from` after a change of this size.
    pub fn apply(self, from: &Version) -> Version {
        let Version { major, minor, patch, .. } = *from;
        match self {
            Self::None => from.clone(),
            Self::Major if major > 0 => Version::new(major.saturating_add(1), 0, 0),
            Self::Major | Self::Minor => Version::new(major, minor.saturating_add(1), 0),
            Self::Patch => Version::new(major, minor, patch.saturating_add(1)),
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Patch => "patch",
            Self::Minor => "minor",
            Self::Major => "major",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version(text: &str) -> Version {
        parse(text).unwrap()
    }

    #[test]
    fn short_versions_are_padded() {
        assert_eq!(version("1.10"), Version::new(1, 10, 0));
        assert_eq!(version(" v2 "), Version::new(2, 0, 0));
        assert_eq!(version("1.2-rc.1").to_string(), "1.2.0-rc.1");
        for bad in ["", "latest", "1.2.3.4", "0.02", "1..2"] {
            assert_eq!(parse(bad), None, "{bad}");
        }
    }

    #[test]
    fn a_break_below_one_raises_the_minor() {
        assert_eq!(Bump::Major.apply(&version("0.3.1")), version("0.4.0"));
        assert_eq!(Bump::Major.apply(&version("1.3.1")), version("2.0.0"));
    }

    #[test]
    fn selectors_match_whole_numbers() {
        assert!(selects("1", &version("1.2.3")));
        assert!(selects("1.2.3", &version("1.2.3+dev.ab")));
        assert!(!selects("1", &version("10.0.0")));
        assert!(!selects("1.2.3", &version("1.2.3-rc.1")));
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..Default::default()
        })]
        #[test]
        fn what_parses_prints_back(text in "[v0-9.+a天 -]{0,12}") {
            if let Some(parsed) = parse(&text) {
                assert_eq!(parse(&parsed.to_string()), Some(parsed));
            }
        }
    }
}

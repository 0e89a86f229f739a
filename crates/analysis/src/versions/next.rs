//! Which version comes next, and whether the declared one will do.

use skillquay_model::{Bump, Change, Finding, Place, Version, version};

use super::history::{Content, Past};

pub(super) struct Decision {
    pub version: Version,
    pub is_new: bool,
}

/// `bump` is the size of the change since `past.last`; `bump_since` gives it for another release.
pub(super) fn decide(
    past: &Past,
    bump: Bump,
    declared: Option<&Version>,
    bump_since: impl Fn(&Content) -> Bump,
) -> Decision {
    if let Some(previous) = past
        .previous
        .as_ref()
        .filter(|previous| bump == Bump::None && declared.is_none_or(|declared| declared == *previous))
    {
        return Decision { version: previous.clone(), is_new: !past.is_tagged };
    }
    let sizes: Vec<_> = past
        .stable
        .iter()
        .map(|(version, content)| {
            (version, if past.previous.as_ref() == Some(version) { bump } else { bump_since(content) })
        })
        .collect();
    // On a branch that was squashed into main, this very release exists but is not behind the commit.
    if let Some((version, _)) =
        sizes.iter().find(|(version, size)| *size == Bump::None && declared == Some(*version))
    {
        return Decision { version: (*version).clone(), is_new: false };
    }

    let required = sizes.iter().map(|(version, size)| (*size).max(Bump::Patch).apply(version)).max();
    let floor = past.floor.as_ref().max(past.previous.as_ref());
    let stable = |version: &Version| Version::new(version.major, version.minor, version.patch);
    let is_enough = |declared: &&Version| {
        required.as_ref().is_none_or(|required| stable(declared) >= *required)
            && floor.is_none_or(|floor| declared.cmp_precedence(floor).is_gt())
    };
    let above_floor =
        floor.map(|floor| if floor.pre.is_empty() { Bump::Patch.apply(floor) } else { stable(floor) });
    let least = required.clone().max(above_floor).unwrap_or(version::FIRST);
    let version = match declared {
        Some(declared) if is_enough(&declared) => declared.clone(),
        Some(declared) if !declared.pre.is_empty() => next_candidate(declared, least, floor),
        _ => least,
    };
    Decision { version, is_new: true }
}

/// An author who declares a pre-release stays on pre-releases: `rc.1` is followed by `rc.2`.
fn next_candidate(declared: &Version, least: Version, floor: Option<&Version>) -> Version {
    let same = Version { pre: declared.pre.clone(), ..least.clone() };
    let Some(floor) = floor.filter(|floor| same.cmp_precedence(floor).is_le()) else { return same };
    let counted =
        floor.pre.rsplit_once('.').and_then(|(label, number)| Some((label, number.parse::<u32>().ok()?)));
    let (label, number) = counted.unwrap_or((&floor.pre, 0));
    Version::parse(&format!("{least}-{label}.{}", u64::from(number) + 1)).unwrap_or(least)
}

pub(super) fn findings(
    decision: &Decision,
    copies: &[(Place, Version)],
    past: &Past,
    changes: &[Vec<Change>],
) -> Vec<Finding> {
    let Some((highest_place, highest)) = copies.iter().rev().max_by_key(|(_, version)| version) else {
        return Vec::new();
    };
    let help = format!("write `{}`, or run `skillquay bump`", decision.version);
    let mut findings: Vec<_> = copies
        .iter()
        .filter(|(_, version)| version != highest)
        .map(|(place, version)| {
            Finding::new(
                "version-drift",
                place.clone(),
                format!("this copy of the version is {version}, but `{}` has {highest}", highest_place.file),
            )
            .related(highest_place.clone(), "the other copy")
            .help(&help)
        })
        .collect();
    if *highest != decision.version {
        let largest = changes.iter().flatten().rev().max_by_key(|change| change.bump);
        let reason = match (largest, &past.previous, &past.floor) {
            (_, _, Some(floor)) if past.is_floor_foreign && highest <= floor => {
                format!("{floor} is already tagged, but not by Skillquay, which ships only its own tags")
            }
            (_, previous, Some(floor)) if previous.as_ref() != Some(floor) && highest <= floor => {
                format!("{floor} is already tagged")
            }
            (Some(change), Some(previous), _) => format!("since {previous}, {}", change.message),
            (_, previous, floor) => {
                format!("it follows {}", floor.as_ref().or(previous.as_ref()).unwrap_or(highest))
            }
        };
        let message = format!("the version must be at least {}: {reason}", decision.version);
        findings.push(Finding::new("version-too-low", highest_place.clone(), message).help(help));
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The next version after `tags`, which are reachable and listed highest first.
    fn next(tags: &[&str], bump: Bump, declared: Option<&str>) -> String {
        let parse = |text: &str| Version::parse(text).unwrap();
        let newest = tags.first().map(|tag| parse(tag));
        let stable = tags.iter().map(|tag| parse(tag)).find(|version| version.pre.is_empty());
        let stable = stable
            .into_iter()
            .map(|version| (version, Content { skills: Vec::new(), components: None }.into()))
            .collect();
        let past =
            Past { floor: newest.clone(), previous: newest, is_tagged: true, stable, ..Past::default() };
        decide(&past, bump, declared.map(parse).as_ref(), |_| bump).version.to_string()
    }

    #[test]
    fn undeclared_versions_are_computed() {
        assert_eq!(next(&[], Bump::Minor, None), "1.0.0");
        assert_eq!(next(&["1.2.3"], Bump::None, None), "1.2.3");
        assert_eq!(next(&["1.2.3"], Bump::Minor, None), "1.3.0");
        assert_eq!(next(&["0.2.3"], Bump::Major, None), "0.3.0");
        assert_eq!(next(&["2.0.0-rc.1", "1.2.3"], Bump::Patch, None), "2.0.0");
    }

    #[test]
    fn a_declared_version_stands_only_if_it_has_risen_enough() {
        assert_eq!(next(&[], Bump::Minor, Some("0.1.0")), "0.1.0");
        assert_eq!(next(&["1.2.3"], Bump::Patch, Some("3.0.0")), "3.0.0");
        assert_eq!(next(&["1.2.3"], Bump::Major, Some("1.3.0")), "2.0.0");
        assert_eq!(next(&["1.2.3"], Bump::None, Some("1.0.0")), "1.2.4");
    }

    #[test]
    fn pre_releases_are_measured_from_the_last_stable_release() {
        assert_eq!(next(&["1.2.3"], Bump::Major, Some("2.0.0-rc.1")), "2.0.0-rc.1");
        assert_eq!(next(&["1.2.3"], Bump::Major, Some("1.3.0-rc.1")), "2.0.0-rc.1");
        assert_eq!(next(&["2.0.0-rc.1", "1.2.3"], Bump::Major, Some("2.0.0-rc.1")), "2.0.0-rc.2");
        assert_eq!(next(&["2.0.0-rc.1", "1.2.3"], Bump::Major, Some("2.0.0")), "2.0.0");
    }
}

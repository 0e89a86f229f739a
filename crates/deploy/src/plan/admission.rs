//! Which versions an environment lets in.

use std::collections::{HashMap, HashSet};

use semver::Version;
use skillquay_model::config::Environment;
use skillquay_model::text::near_miss;
use skillquay_model::version;
use skillquay_registry::{Live, Withdrawals};

pub(crate) struct Admission<'a> {
    environment: &'a Environment,
    withdrawals: &'a Withdrawals,
    pub retired: Retired,
}

/// By skill: what follows the `@` of each item of `retire`, or `None` for every version.
pub(crate) struct Retired(HashMap<String, Vec<Option<String>>>);

impl Retired {
    pub fn new(environment: &Environment) -> Self {
        let mut retired = HashMap::<_, Vec<_>>::new();
        for item in &environment.retire {
            // The name of an instruction skill may itself hold an `@`.
            retired.entry(item.clone()).or_default().push(None);
            if let Some((name, selector)) = item.rsplit_once('@') {
                retired.entry(name.to_owned()).or_default().push(Some(selector.to_owned()));
            }
        }
        Self(retired)
    }

    pub fn lists(&self, name: &str, version: &Version) -> bool {
        let mut selectors = self.0.get(name).into_iter().flatten();
        selectors.any(|selector| selector.as_ref().is_none_or(|selector| version::selects(selector, version)))
    }
}

impl<'a> Admission<'a> {
    pub fn new(environment: &'a Environment, withdrawals: &'a Withdrawals) -> Self {
        Self { environment, withdrawals, retired: Retired::new(environment) }
    }

    /// A note for each name in `retire` or `limits` that is neither `present` in the commit nor live.
    pub fn unknown_names(&self, present: &HashSet<&str>, live: &[Live]) -> Vec<String> {
        let known: HashSet<_> = present.iter().copied().chain(live.iter().map(|live| &*live.name)).collect();
        let note = |(key, item): (&str, &String)| {
            let name = item.rsplit_once('@').map_or(item.as_str(), |(name, _)| name);
            if known.contains(item.as_str()) || known.contains(name) {
                return None;
            }
            let advice = near_miss(name, known.iter().copied())
                .map_or("it can be dropped".to_owned(), |meant| format!("did you mean `{meant}`?"));
            Some(format!("`{key}` lists `{name}`, which is neither in this commit nor live; {advice}"))
        };
        let Environment { retire, limits, .. } = self.environment;
        let limited = limits.keys().filter(|name| *name != "*").map(|name| ("limits", name));
        retire.iter().map(|item| ("retire", item)).chain(limited).filter_map(note).collect()
    }

    /// Why no skill may be live at this version.
    pub fn refuses_version(&self, version: &Version) -> Option<String> {
        match &self.environment.versions {
            Some(range) if range.matches(version) => None,
            Some(range) => Some(format!("`versions` is `{range}`")),
            None if version.pre.is_empty() || self.environment.preview => None,
            None => Some("it is a pre-release, and `versions` names none".to_owned()),
        }
    }

    /// Why this entry may not be live.
    pub fn refuses(&self, live: &Live) -> Option<String> {
        if self.retired.lists(&live.name, &live.version) {
            return Some("`retire` lists it".to_owned());
        }
        if self.withdrawals.covers(live) {
            return Some("a rollback withdrew it; change the skill to release it again".to_owned());
        }
        self.refuses_version(&live.version)
    }
}

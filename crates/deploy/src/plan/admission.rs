//! Which versions an environment lets in.

use std::collections::HashMap;

use semver::Version;
use skillquay_model::config::Environment;
use skillquay_model::version;
use skillquay_registry::{Live, Withdrawals};

pub(crate) struct Admission<'a> {
    environment: &'a Environment,
    withdrawals: &'a Withdrawals,
    /// By skill: what follows the `@` of each item of `retire`, or `None` for every version.
    retired: HashMap<&'a str, Vec<Option<&'a str>>>,
}

impl<'a> Admission<'a> {
    pub fn new(environment: &'a Environment, withdrawals: &'a Withdrawals) -> Self {
        let mut retired = HashMap::<_, Vec<_>>::new();
        for item in &environment.retire {
            // The name of an instruction skill may itself hold an `@`.
            retired.entry(item.as_str()).or_default().push(None);
            if let Some((name, selector)) = item.rsplit_once('@') {
                retired.entry(name).or_default().push(Some(selector));
            }
        }
        Self { environment, withdrawals, retired }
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

    pub fn is_retired(&self, name: &str, version: &Version) -> bool {
        let mut selectors = self.retired.get(name).into_iter().flatten();
        selectors.any(|selector| selector.is_none_or(|selector| version::selects(selector, version)))
    }

    /// Why this entry may not be live.
    pub fn refuses(&self, live: &Live) -> Option<String> {
        if self.is_retired(&live.name, &live.version) {
            return Some("`retire` lists it".to_owned());
        }
        if self.withdrawals.covers(live) {
            return Some("a rollback withdrew it; change the skill to release it again".to_owned());
        }
        self.refuses_version(&live.version)
    }
}

//! One revision of the registry, in memory. Calls read nothing else.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use axum::http::HeaderValue;
use indexmap::IndexMap;
use rmcp::model::SKILL_MD;
use skillquay_model::config::{Breaker, Limits};
use skillquay_model::text::near_miss;
use skillquay_model::{File, Spec, Version, paths, version};
use skillquay_registry::{Entry, Stamp, State, Store};

use crate::access::Caller;
use crate::control::{Bucket, Circuit};
use crate::error::excerpt;
use crate::executable::{Executable, Origin};
use crate::memo::Memo;
use crate::metrics::Counters;
use crate::search::SearchIndex;
use crate::slash::Commands;
use crate::{CallError, ErrorCode, listing, mcp};

/// One live version. Each revision that has it shares this value, and with it the warm workers.
pub(crate) struct Served {
    pub(crate) executable: Executable,
    pub(crate) version_header: HeaderValue,
    pub(crate) circuit: Mutex<Circuit>,
    pub(crate) manifest: mcp::ManifestCache,
    summary_line: OnceLock<String>,
}

impl Served {
    fn new(entry: Arc<Entry>, store: Arc<Store>) -> Self {
        Self {
            version_header: entry.version.to_string().try_into().expect("a version is printable ASCII"),
            executable: Executable::new(entry, Origin::Store(store)),
            circuit: Mutex::default(),
            manifest: mcp::ManifestCache::default(),
            summary_line: OnceLock::new(),
        }
    }

    pub(crate) fn spec(&self) -> &Spec {
        self.executable.spec()
    }

    pub(crate) fn version(&self) -> &Version {
        &self.executable.entry.version
    }

    pub(crate) fn summary_line(&self) -> &str {
        self.summary_line.get_or_init(|| listing::summary_line(self.spec()))
    }

    /// What an agent may read, by path from the skill's folder: all of an instruction skill, and of a
    /// callable one only its Markdown, since its code and its manifest are the operator's business.
    pub(crate) async fn readable_files(&self) -> Result<Vec<File>, CallError> {
        let bundle = self.executable.bundle().await.map_err(|error| {
            CallError::new(ErrorCode::ProviderUnavailable, format!("cannot read the skill's files: {error}"))
        })?;
        let is_readable =
            |path: &str| !self.spec().is_callable() || paths::extension(path).eq_ignore_ascii_case("md");
        let relative = |(path, file): (&str, &File)| {
            let mut file = file.clone();
            file.path = if path.eq_ignore_ascii_case(SKILL_MD) { SKILL_MD } else { path }.to_owned();
            file
        };
        Ok(bundle.own_files().filter(|(path, _)| is_readable(path)).map(relative).collect())
    }
}

/// What belongs to a skill's name, and outlives its versions.
#[derive(Default)]
pub(crate) struct Usage {
    pub(crate) bucket: Bucket,
    pub(crate) counters: Counters,
}

/// Every live version of one skill.
pub(crate) struct Family {
    /// Oldest first, and never empty.
    pub(crate) versions: Vec<Arc<Served>>,
    pub(crate) limits: Limits,
    pub(crate) usage: Arc<Usage>,
}

impl Family {
    /// The newest stable version, or the newest of all if none is stable.
    pub(crate) fn current(&self) -> &Arc<Served> {
        self.select(None).unwrap_or(&self.versions[0])
    }

    fn select(&self, selector: Option<&str>) -> Option<&Arc<Served>> {
        let matches = |served: &&Arc<Served>| {
            selector.is_none_or(|selector| version::selects(selector, served.version()))
        };
        self.versions.iter().filter(matches).max_by_key(|served| served.version().pre.is_empty())
    }

    /// A fallback brings the default breaker with it, so that callers do not each wait for a dead skill.
    pub(crate) fn breaker(&self) -> Option<Breaker> {
        self.limits.breaker.or_else(|| self.limits.fallback.is_some().then(Breaker::default))
    }
}

#[derive(Default)]
pub(crate) struct Snapshot {
    pub(crate) revision: u64,
    pub(crate) stamp: Stamp,
    /// How many sources the store has lost, whose skills are served from memory.
    pub(crate) lost_sources: usize,
    /// Sorted by name.
    pub(crate) families: IndexMap<String, Arc<Family>>,
    search: OnceLock<SearchIndex>,
    pub(crate) commands: OnceLock<Commands>,
    pub(crate) tools: OnceLock<mcp::Tools>,
    pub(crate) memo: Memo,
}

impl Snapshot {
    /// The versions of `state`. Those that this snapshot or `waiting` has are reused.
    pub(crate) fn versions_of(
        &self,
        state: &State,
        waiting: &[Arc<Served>],
        store: &Arc<Store>,
    ) -> Vec<Arc<Served>> {
        let known = self.families.values().flat_map(|family| &family.versions).chain(waiting);
        let known: HashMap<_, _> =
            known.map(|served| (Arc::as_ptr(&served.executable.entry), served)).collect();
        let version = |entry: &Arc<Entry>| match known.get(&Arc::as_ptr(entry)) {
            Some(served) => Arc::clone(served),
            None => Arc::new(Served::new(entry.clone(), store.clone())),
        };
        state.entries.iter().map(version).collect()
    }

    /// The snapshot that follows this one. `versions` are sorted by name, then by version.
    pub(crate) fn successor(&self, state: &State, versions: &[Arc<Served>]) -> Self {
        let family = |versions: &[Arc<Served>]| {
            let name = &versions[0].spec().name;
            let usage = self.families.get(name).map(|family| family.usage.clone()).unwrap_or_default();
            let limits = state.limits.get(name).cloned().unwrap_or_default();
            (name.clone(), Arc::new(Family { versions: versions.to_vec(), limits, usage }))
        };
        let families = versions.chunk_by(|a, b| a.spec().name == b.spec().name).map(family).collect();
        let (stamp, lost_sources) = (state.stamp.clone(), state.lost.len());
        Self { revision: state.revision, stamp, lost_sources, families, ..Self::default() }
    }

    /// The version here that has the name and the series of `other`.
    pub(crate) fn counterpart(&self, other: &Served) -> Option<&Arc<Served>> {
        self.families.get(&other.spec().name)?.select(Some(&version::series(other.version())))
    }

    /// Takes `weather`, `weather@1` or `weather@1.2.3`.
    pub(crate) fn find(&self, reference: &str) -> Option<Target> {
        let (family, selector) = match self.families.get(reference) {
            Some(family) => (family, None),
            None => reference
                .rsplit_once('@')
                .and_then(|(name, selector)| Some((self.families.get(name)?, Some(selector))))?,
        };
        Some(Target { family: family.clone(), served: family.select(selector)?.clone() })
    }

    /// Explains why [`Self::find`] found nothing, and names only what the caller may use.
    pub(crate) fn not_found(&self, reference: &str, caller: &Caller) -> CallError {
        let name = reference.rsplit_once('@').map_or(reference, |(name, _)| name);
        let hint = match self.families.get(name).filter(|family| caller.may_use(family.current().spec())) {
            Some(family) => {
                let versions: Vec<_> =
                    family.versions.iter().map(|served| served.version().to_string()).collect();
                format!("; the live versions are `{}`", versions.join("`, `"))
            }
            None => {
                near_miss(name, self.visible_to(caller).map(|family| family.current().spec().name.as_str()))
                    .map(|meant| format!("; did you mean `{meant}`?"))
                    .unwrap_or_default()
            }
        };
        CallError::new(ErrorCode::NotFound, format!("there is no skill `{}`{hint}", excerpt(reference, 100)))
    }

    pub(crate) fn visible_to(&self, caller: &Caller) -> impl Iterator<Item = &Arc<Family>> {
        self.families.values().filter(|family| caller.may_use(family.current().spec()))
    }

    /// The skills that match `query`, best first.
    pub(crate) fn search(&self, query: &str, caller: &Caller) -> impl Iterator<Item = &Arc<Family>> {
        let build = || SearchIndex::new(self.families.values().map(|family| family.current().spec()));
        let found =
            self.search.get_or_init(build).search(query).into_iter().map(|index| &self.families[index]);
        found.filter(|family| caller.may_use(family.current().spec()))
    }
}

/// The version that a call goes to. Holding it keeps the version running after a deploy replaces it.
#[derive(Clone)]
pub(crate) struct Target {
    pub(crate) family: Arc<Family>,
    pub(crate) served: Arc<Served>,
}

impl Target {
    pub(crate) fn current(family: &Arc<Family>) -> Self {
        Self { family: family.clone(), served: family.current().clone() }
    }
}

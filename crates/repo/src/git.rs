//! A git repository that many threads can read at once.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Once, PoisonError};

use anyhow::{Context, Result};
use git2::{ErrorClass, ErrorCode, ObjectType, Oid, Repository};
use rustc_hash::FxHashSet;
use skillquay_model::Failure;

const UNSHALLOW: &str = "this clone is shallow; run `git fetch --unshallow --tags`, or set `fetch-depth: 0` on `actions/checkout`";
pub(crate) const REFETCH: &str = "this clone is partial or damaged; run `git fetch --refetch --no-filter`, \
     or drop `filter` and `sparse-checkout` from `actions/checkout`";

#[derive(Clone)]
pub struct Git(Arc<Shared>);

struct Shared {
    git_dir: PathBuf,
    prefix: String,
    /// A `Repository` serves one thread at a time, so each reader borrows its own.
    idle: Mutex<Vec<Repository>>,
}

impl Git {
    /// The repository whose work tree holds `root`, if there is one.
    pub fn open(root: &Path) -> Result<Option<Self>> {
        static SETUP: Once = Once::new();
        // SAFETY: this runs once, before this process opens its first repository.
        SETUP.call_once(|| unsafe {
            // Like git, trust the local object store: hashing each object again doubles the cost of a read.
            git2::opts::strict_hash_verification(false);
            // Each path that is looked up passes the same large trees, while a tag is read only once.
            let _ = git2::opts::set_cache_object_limit(ObjectType::Tree, usize::MAX);
            let _ = git2::opts::set_cache_object_limit(ObjectType::Tag, 0);
        });

        let repository = match Repository::discover(root) {
            Ok(repository) => repository,
            Err(error) if error.code() == ErrorCode::NotFound => return Ok(None),
            Err(error) if error.code() == ErrorCode::Owner => {
                let help = format!(
                    "if you trust it, run `git config --global --add safe.directory {}`",
                    root.display()
                );
                return Err(Failure::new("this git repository belongs to another user", help).into());
            }
            Err(error) => return Err(error).context("cannot open the git repository"),
        };
        let Some(work_dir) = repository.workdir() else { return Ok(None) };
        let (root, work_dir) = (root.canonicalize()?, work_dir.canonicalize()?);
        let prefix =
            root.strip_prefix(work_dir).unwrap_or(Path::new("")).to_string_lossy().replace('\\', "/");
        let git_dir = repository.path().to_owned();
        Ok(Some(Self(Arc::new(Shared { git_dir, prefix, idle: Mutex::new(vec![repository]) }))))
    }

    pub fn require(root: &Path) -> Result<Self> {
        let message = format!("`{}` is not in a git repository", root.display());
        Ok(Self::open(root)?.ok_or_else(|| Failure::new(message, "run `git init` and commit your skills"))?)
    }

    /// Where the skills repository's root lies in git's work tree; usually empty.
    pub fn prefix(&self) -> &str {
        &self.0.prefix
    }

    pub fn with<T>(&self, work: impl FnOnce(&Repository) -> T) -> T {
        let idle = || self.0.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let borrowed = idle().pop();
        let repository =
            borrowed.unwrap_or_else(|| Repository::open(&self.0.git_dir).expect("it has been opened before"));
        let result = work(&repository);
        idle().push(repository);
        result
    }

    pub fn is_shallow(&self) -> bool {
        self.with(Repository::is_shallow)
    }

    /// Fails on a shallow clone, whose missing history and tags would read as "never released".
    pub fn require_history(&self) -> Result<()> {
        if self.is_shallow() {
            return Err(Failure::new("the full history and its tags are needed", UNSHALLOW).into());
        }
        Ok(())
    }

    /// The commit that is checked out; `None` before the first commit.
    pub fn head(&self) -> Option<Oid> {
        self.with(|repository| repository.head().ok()?.target())
    }

    pub fn commit_id(&self, revision: &str) -> Result<Oid> {
        let found = self.with(|repository| {
            Ok::<_, git2::Error>(repository.revparse_single(revision)?.peel_to_commit()?.id())
        });
        found.map_err(|_| {
            let help = if self.head().is_none() {
                "this repository has no commits; commit your skills first"
            } else if self.is_shallow() {
                UNSHALLOW
            } else {
                "name a branch, tag or commit that this clone has, such as `origin/main`; `git fetch` brings new ones"
            };
            Failure::new(format!("cannot find the commit `{revision}`"), help).into()
        })
    }

    /// The newest commit that `HEAD` and `revision` share.
    pub fn merge_base(&self, revision: &str) -> Result<Oid> {
        let (base, head) = (self.commit_id(revision)?, self.commit_id("HEAD")?);
        self.with(|repository| repository.merge_base(base, head)).map_err(|_| {
            let other = format!("check that this branch started from `{revision}`, or pass another `--base`");
            let help = if self.is_shallow() { UNSHALLOW } else { &other };
            Failure::new(format!("cannot find a commit shared by `HEAD` and `{revision}`"), help).into()
        })
    }

    /// `tip` and every commit before it.
    pub fn ancestors(&self, tip: Oid) -> Result<FxHashSet<Oid>> {
        self.with(|repository| {
            let mut walk = repository.revwalk()?;
            walk.push(tip)?;
            walk.collect::<Result<_, _>>().map_err(explain)
        })
    }
}

/// A missing object means a partial clone, never a missing file.
pub(crate) fn explain(error: git2::Error) -> anyhow::Error {
    if error.code() == ErrorCode::NotFound && error.class() == ErrorClass::Odb {
        return Failure::new(format!("git lacks an object: {}", error.message()), REFETCH).into();
    }
    error.into()
}

//! What a check found, ready to be shown.

use rustc_hash::FxHashSet;
use serde::Serialize;
use skillquay_analysis::Project;
use skillquay_model::text::count;
use skillquay_model::{Severity, config};

use crate::source::Excerpt;

/// A finding with its severity and its line. Nothing in it holds a secret.
#[derive(Debug, Clone, Serialize)]
pub struct Diagnostic {
    pub rule: &'static str,
    pub severity: Severity,
    pub skill: Option<String>,
    /// Relative to the repository.
    pub file: String,
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    pub message: String,
    pub help: Option<String>,
    #[serde(skip)]
    pub(crate) excerpt: Excerpt,
    /// A second file, the place in it, and its label.
    #[serde(skip)]
    pub(crate) related: Option<Box<(String, Excerpt, String)>>,
}

impl Diagnostic {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// As JSON, this is the output of `check --format json`.
#[derive(Debug, Serialize)]
pub struct Report {
    /// In order of file and line.
    #[serde(rename = "findings")]
    pub diagnostics: Vec<Diagnostic>,
    /// How many skills were checked.
    pub skills: usize,
    /// The files that `--fix` rewrote.
    pub fixed: Vec<String>,
    /// What to say where there was no skill to check.
    #[serde(skip)]
    pub(crate) no_skills: String,
    /// Where the repository's root lies in git's work tree, from which GitHub counts paths.
    #[serde(skip)]
    pub(crate) git_prefix: String,
    #[serde(skip)]
    blocked: FxHashSet<usize>,
    #[serde(skip)]
    blocks_all: bool,
}

impl Report {
    pub(crate) fn new(project: &Project) -> Self {
        let searched = match &project.config().skills[..] {
            [] => format!("`{}`", project.snapshot.root().display()),
            folders => format!("`{}` (`skills` in {})", folders.join("`, `"), config::FILE),
        };
        Self {
            diagnostics: Vec::new(),
            skills: project.skills.len(),
            fixed: Vec::new(),
            no_skills: format!(
                "No skill found in {searched}, at any depth, apart from what git ignores and `exclude` names.\n\
                 A skill is a folder with SKILL.md, skill.yaml or skill.json, or one under skills/ with a \
                 handler. `skillquay new NAME` makes one."
            ),
            git_prefix: project.snapshot.git().map(|git| git.prefix().to_owned()).unwrap_or_default(),
            blocked: FxHashSet::default(),
            blocks_all: false,
        }
    }

    /// Adds diagnostics, whose errors hold back the skills at these indices.
    pub(crate) fn add(&mut self, skills: &[usize], diagnostics: Vec<Diagnostic>) {
        let mut errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).peekable();
        if errors.peek().is_some() {
            self.blocked.extend(skills);
        }
        self.blocks_all |= skills.is_empty() && errors.any(|error| error.file == config::FILE);
        self.diagnostics.extend(diagnostics);
    }

    /// Sorts the diagnostics, and keeps one of those that skills have in common through a shared file.
    pub(crate) fn sorted(mut self) -> Self {
        fn key(it: &Diagnostic) -> impl Ord {
            (&it.file, it.line, it.column, it.rule, &it.message)
        }
        self.diagnostics.sort_by(|a, b| key(a).cmp(&key(b)).then(b.severity.cmp(&a.severity)));
        self.diagnostics.dedup_by(|a, b| key(a) == key(b));
        self
    }

    /// Errors first, because GitHub shows only the first few.
    pub(crate) fn by_severity(&self) -> impl Iterator<Item = &Diagnostic> {
        let of = |is_error| self.diagnostics.iter().filter(move |it| it.is_error() == is_error);
        of(true).chain(of(false))
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Whether the skill at this index of the project has an error, or `deploy.yaml` has one.
    pub fn blocks(&self, skill: usize) -> bool {
        self.blocks_all || self.blocked.contains(&skill)
    }

    /// `Checked 8 skills: 1 error, 2 warnings`, or where the search went if it found none.
    pub fn summary(&self) -> String {
        if self.skills == 0 && self.diagnostics.is_empty() {
            return self.no_skills.clone();
        }
        let errors = self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
        let counts = [(errors, "error"), (self.diagnostics.len() - errors, "warning")];
        let counts: Vec<_> =
            counts.iter().filter(|it| it.0 > 0).map(|(number, noun)| count(*number, noun)).collect();
        let found = if counts.is_empty() { "no findings".to_owned() } else { counts.join(", ") };
        let fixed = match self.fixed.len() {
            0 => String::new(),
            files => format!("; fixed {}", count(files, "file")),
        };
        format!("Checked {}: {found}{fixed}", count(self.skills, "skill"))
    }
}

//! What a rule is, and how it reports.

use skillquay_analysis::Project;
use skillquay_model::{Config, Finding, Place, Severity, Skill};
use skillquay_repo::Snapshot;

use crate::subschema::Subschema;

/// One kind of finding.
pub(crate) struct Rule {
    pub name: &'static str,
    /// The severity where `deploy.yaml` sets none.
    pub severity: Severity,
    pub waiver: Waiver,
    pub doc: &'static str,
    pub check: Check,
}

/// What may silence a rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Waiver {
    /// A comment on the line, or `deploy.yaml`.
    Comment,
    /// Only `deploy.yaml`, so that a skill cannot exempt itself.
    Config,
    /// Nothing: later stages could not work with such a skill.
    Never,
}

/// What a rule looks at.
#[derive(Clone, Copy)]
pub(crate) enum Check {
    /// Nothing: loading, analysis or the report itself raises it by name.
    Raised,
    Skill(fn(&Skill, &Config, &mut Findings)),
    /// A skill, and the repository around it.
    Surroundings(fn(&Skill, &Snapshot, &mut Findings)),
    /// Every subschema of a skill's input.
    Input(fn(&Subschema<'_>, &mut Findings)),
    /// Every subschema of a skill's input and output.
    Contract(fn(&Subschema<'_>, &mut Findings)),
    /// All skills together, or `deploy.yaml`.
    Project(fn(&Project, &mut Findings)),
}

/// Defines a file's `RULE`. The doc comment is what `explain` prints and `docs/rules.md` holds.
macro_rules! rule {
    ($(#[doc = $doc:literal])+ $name:literal, $severity:ident, Waiver::$waiver:ident, Check::$check:ident $(($function:expr))?) => {
        $(#[doc = $doc])+
        pub(crate) const RULE: $crate::rule::Rule = $crate::rule::Rule {
            name: $name,
            severity: skillquay_model::Severity::$severity,
            waiver: $crate::rule::Waiver::$waiver,
            doc: concat!($($doc, "\n"),+),
            check: $crate::rule::Check::$check $(($function))?,
        };
    };
}

/// Declares the modules of a group of rules, and lists them in `RULES`.
macro_rules! rules {
    ($($module:ident),* $(,)?) => {
        $(pub(crate) mod $module;)*
        pub(crate) const RULES: &[$crate::rule::Rule] = &[$($module::RULE),*];
    };
}

/// Collects what rules find.
#[derive(Default)]
pub(crate) struct Findings {
    rule: &'static str,
    skill: Option<usize>,
    /// Each with the skill that [`Findings::about`] named.
    pub(crate) list: Vec<(Option<usize>, Finding)>,
}

/// The finding that was just added.
pub(crate) struct Added<'a>(&'a mut Finding);

impl Findings {
    /// Makes the findings that follow those of `rule`.
    pub(crate) fn of(&mut self, rule: &Rule) -> &mut Self {
        self.rule = rule.name;
        self
    }

    /// Adds a finding of the rule that is running.
    pub(crate) fn add(&mut self, place: Place, message: impl Into<String>) -> Added<'_> {
        let entry = self.list.push_mut((self.skill.take(), Finding::new(self.rule, place, message)));
        Added(&mut entry.1)
    }

    /// In a rule over the whole project, gives the next finding to the skill at this index.
    pub(crate) fn about(&mut self, skill: usize) -> &mut Self {
        self.skill = Some(skill);
        self
    }
}

impl Added<'_> {
    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub(crate) fn related(self, place: Place, label: impl Into<String>) -> Self {
        self.0.related = Some(Box::new((place, label.into())));
        self
    }
}

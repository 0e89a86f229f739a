use skillquay_model::{Config, Field, Skill};

use crate::rule::Findings;
use crate::subschema::top_level_names;

rule! {
    /// Finds an input with more properties than `policy.max-params`, which is 20 by default.
    ///
    /// ## Why it matters
    /// Models fill long parameter lists less accurately, and every request pays for the schema.
    ///
    /// ## Example
    /// One `manage_orders` with 30 parameters: split it into `find_orders` and `change_order`.
    "too-many-params", Warning, Waiver::Comment, Check::Skill(check)
}

fn check(skill: &Skill, config: &Config, findings: &mut Findings) {
    let count = skill.spec.input.as_ref().map_or(0, |input| top_level_names(input).len());
    let limit = config.policy.max_params;
    if count > limit {
        findings
            .add(
                skill.place(Field::Input),
                format!("the input has {count} parameters, and the limit is {limit}"),
            )
            .help("split the skill, or raise `policy.max-params` in deploy.yaml");
    }
}

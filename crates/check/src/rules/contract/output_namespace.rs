use skillquay_model::{Config, Side, Skill, paths};

use crate::rule::Findings;
use crate::subschema::top_level_names;

rule! {
    /// Finds a top-level output property whose name does not start with the skill's name, letter case and
    /// separators aside.
    ///
    /// ## Why it matters
    /// Where an agent merges the results of several skills into one object, plain names overwrite each
    /// other.
    ///
    /// ## Example
    /// `weather` returns `temperature`: call it `weather_temperature`, or nest it under `weather`.
    "output-namespace", Off, Waiver::Comment, Check::Skill(check)
}

fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    let fold = |name: &str| name.replace(['_', '-', '.'], "").to_lowercase();
    let prefix = fold(&skill.spec.name);
    for name in
        skill.spec.output.iter().flat_map(top_level_names).filter(|name| !fold(name).starts_with(&prefix))
    {
        let place = skill.schema_place(Side::Output, &paths::pointer("/properties", name));
        findings
            .add(place, format!("the output property `{name}` does not start with the skill's name"))
            .help(format!("call it `{}_{name}`", skill.spec.name.replace(['-', '.'], "_")));
    }
}

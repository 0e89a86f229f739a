use skillquay_model::{Config, Field, Skill};

use crate::rule::Findings;

rule! {
    /// Finds an English description that says how the skill works, and hardly what the user gets.
    ///
    /// ## Why it matters
    /// A model matches the description against a request, and nobody asks to have "the REST API" called.
    ///
    /// ## Example
    /// `Calls the weather REST API`: write `Gives the forecast for a city`.
    "description-mechanism", Warning, Waiver::Comment, Check::Skill(check)
}

const VERBS: &str = "call invoke hit wrap wrapper make send perform use query querie execute run post";
const MECHANISMS: &str = "api rest restful http https endpoint graphql grpc rpc soap sdk webhook sql backend";
/// Words that say nothing about what the user gets.
const FILLER: &str = "a an the this it its our to of for from with via on and around over by that using skill tool \
                      function thin simple internal external remote get put fetch retrieve return request response \
                      result data json service server client";
/// With this many other words, a description says what it is for as well.
const TELLING_WORDS: usize = 3;

fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    let words =
        || skill.spec.description.split(|char: char| !char.is_alphanumeric()).filter(|word| word.len() > 1);
    let is_telling = |word: &&str| ![VERBS, MECHANISMS, FILLER].iter().any(|list| lists(list, word));
    if !words().take(3).any(|word| lists(VERBS, word))
        || words().filter(is_telling).nth(TELLING_WORDS - 1).is_some()
    {
        return;
    }
    if let Some(mechanism) = words().find(|word| lists(MECHANISMS, word)) {
        let message =
            format!("the description names the mechanism (`{mechanism}`), and not what the user gets");
        findings
            .add(skill.place(Field::Description), message)
            .help("say what comes back, and when to ask for it");
    }
}

fn lists(list: &str, word: &str) -> bool {
    let stem = word.strip_suffix('s').unwrap_or(word);
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word) || listed.eq_ignore_ascii_case(stem))
}

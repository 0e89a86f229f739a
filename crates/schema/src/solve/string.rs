//! Strings of some length that match some patterns and not others.

use std::ops::RangeInclusive;

use jsonschema_regex::{StringSearch, split_leading_lookaheads, string_matching, to_rust_regex};
use serde_json::Value;

use super::facts::{Fact, excluded, sizes};
use super::{Answer, Lack, Solver};
use crate::kinds::Kinds;
use crate::logic::Term;

const LONGEST_STRING: usize = 100_000;
/// Lengths beyond this are too costly to write as a pattern.
const LONGEST_COUNTED: usize = 300;
/// What a search over patterns costs in steps, when it ends with an answer and when it gives up.
const SEARCH_COST: usize = 2_000;
const FAILED_SEARCH_COST: usize = 200_000;
/// Witnesses are drawn from these if they can be: they read well, and all engines agree on them.
const PLAIN_ALPHABETS: [&str; 2] = ["^[a-z0-9]+$", "^[!-~]+$"];

/// Patterns in the syntax of the `regex` crate.
#[derive(Clone, Default)]
struct Patterns {
    matching: Vec<String>,
    failing: Vec<String>,
}

impl Solver {
    pub(super) fn string(&mut self, facts: &[Fact]) -> Answer {
        let lengths = sizes(facts, Kinds::STRING)?;
        if *lengths.start() > LONGEST_STRING {
            return Err(Lack::Undecided);
        }
        let taken: Vec<_> = excluded(facts).filter_map(Value::as_str).collect();
        let numbered = (2..taken.len() + 2).rev().map(|number| format!("text{number}"));
        let words = ["text", "other"].map(str::to_owned).into_iter().chain(numbered.take(3));
        let fitted = words.map(|word| {
            let length = word.len().clamp(*lengths.start(), *lengths.end());
            word.chars().cycle().take(length).collect::<String>().into()
        });
        if let Ok(found) = self.pick(facts, fitted) {
            return Ok(found);
        }
        // Each round adds a kind of constraint, so that a plain case needs only a small automaton.
        let mut patterns = translate(facts);
        for round in 0..3 {
            match round {
                0 => {}
                1 if lengths != (0..=usize::MAX) => patterns.matching.push(counted(&lengths)),
                2 if !taken.is_empty() => {
                    let escaped: Vec<_> = taken.iter().map(|text| regex_syntax::escape(text)).collect();
                    patterns.failing.push(format!("^(?:{})$", escaped.join("|")));
                }
                _ => continue,
            }
            let shortest = self.shortest(&patterns)?;
            for alphabet in PLAIN_ALPHABETS.map(Some).into_iter().chain([None]) {
                let mut narrowed = patterns.clone();
                narrowed.matching.extend(alphabet.map(str::to_owned));
                let text = if alphabet.is_some() { self.shortest(&narrowed) } else { Ok(shortest.clone()) };
                if let Ok(found) = text.and_then(|text| self.pick(facts, stretched(&text, *lengths.start())))
                {
                    return Ok(found);
                }
            }
        }
        let assorted = ["", "a", "A", "0", " ", "Aa0!Aa0!Aa0!"].into_iter();
        self.pick(facts, assorted.flat_map(|text| stretched(text, *lengths.start()))).or(Err(Lack::Undecided))
    }

    fn shortest(&mut self, patterns: &Patterns) -> Answer<String> {
        self.spend(SEARCH_COST)?;
        let [matching, failing] = [&patterns.matching, &patterns.failing]
            .map(|all| all.iter().map(String::as_str).collect::<Vec<_>>());
        match string_matching(&matching, &failing) {
            StringSearch::Found(text) => Ok(text),
            StringSearch::NoString => Err(Lack::Impossible),
            StringSearch::Undecided => self.spend(FAILED_SEARCH_COST).and(Err(Lack::Undecided)),
        }
    }
}

/// The patterns that an automaton can run. Leaving one out only adds strings, which are checked later.
fn translate(facts: &[Fact]) -> Patterns {
    let mut patterns = Patterns::default();
    for (claim, term) in facts {
        let Term::Pattern(pattern) = &**term else { continue };
        let parts = split_leading_lookaheads(pattern)
            .filter(|_| claim.holds)
            .unwrap_or_else(|| vec![pattern.clone()]);
        let translated = parts.iter().filter_map(|part| Some(to_rust_regex(part).ok()?.into_owned()));
        let group = if claim.holds { &mut patterns.matching } else { &mut patterns.failing };
        group.extend(translated.filter(|part| regex_syntax::parse(part).is_ok()));
    }
    patterns
}

/// A pattern that every string of these lengths matches.
fn counted(lengths: &RangeInclusive<usize>) -> String {
    let least = LONGEST_COUNTED.min(*lengths.start());
    let most = if *lengths.end() > LONGEST_COUNTED { String::new() } else { lengths.end().to_string() };
    format!("^(?s:.){{{least},{most}}}$")
}

/// The text, brought up to a length by repeating one or another of its characters.
fn stretched(text: &str, length: usize) -> Vec<Value> {
    let missing = length.saturating_sub(text.chars().count());
    if missing == 0 {
        return vec![text.into()];
    }
    let repeats = text.char_indices().rev().take(16).chain([(text.len(), 'a')]);
    repeats
        .map(|(at, char)| [&text[..at], &char.to_string().repeat(missing), &text[at..]].concat().into())
        .collect()
}

//! Strings of some length that match some patterns and not others.

use std::ops::RangeInclusive;

use jsonschema_regex::{StringSearch, split_leading_lookaheads, string_matching, to_rust_regex};
use regex_syntax::hir::{Hir, HirKind, Look};
use serde_json::Value;

use super::facts::{Fact, excluded, sizes};
use super::{Answer, Lack, Solver};
use crate::kinds::Kinds;
use crate::logic::{Id, TRUE, Term};

/// Enough to exceed a `maxLength` of one mebibyte, which is a common one.
const LONGEST_STRING: usize = 1_100_000;
/// Lengths beyond this are too costly to write as a pattern.
const LONGEST_COUNTED: usize = 600;
/// What reading a pattern costs, in steps.
const PARSE_COST: usize = 100;
/// What a search over patterns costs in steps, when it ends with an answer and when it gives up.
const SEARCH_COST: usize = 2_000;
const FAILED_SEARCH_COST: usize = 200_000;
/// Witnesses are drawn from these if they can be: they read well, and all engines agree on them.
/// They disagree on a line break at the very end, so the last has none there.
const PLAIN_ALPHABETS: [&str; 3] = ["^[a-z0-9]+$", "^[!-~]+$", r"^[\n -~]*[ -~]$"];

/// Patterns in the syntax of the `regex` crate.
#[derive(Clone, Default)]
struct Patterns {
    matching: Vec<String>,
    failing: Vec<String>,
}

impl Solver {
    pub(super) fn string(&mut self, facts: &[Fact]) -> Answer {
        let lengths = sizes(facts, Kinds::STRING)?;
        let mut patterns = translate(facts);
        self.spend(PARSE_COST * (patterns.matching.len() + patterns.failing.len()))?;
        if patterns.matching.iter().filter_map(|it| longest_string(it)).any(|most| most < *lengths.start()) {
            return Err(Lack::Impossible);
        }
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
        let mut nearest = String::new();
        // Each round adds a kind of constraint, so that a plain case needs only a small automaton.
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
            nearest = shortest;
        }
        // What is left is a pattern that no automaton runs, such as one that refuses a final `-`.
        let assorted = ["", "a", "A", "0", " ", "Aa0!Aa0!Aa0!"].map(str::to_owned).into_iter();
        let guesses = assorted.chain(neighbours(&nearest));
        self.pick(facts, guesses.flat_map(|text| stretched(&text, *lengths.start()))).or(Err(Lack::Undecided))
    }

    /// `^(?=A)(?!B)C` as "matches `^A`, not `^B`, and `^C`", each of which an automaton can run.
    pub(super) fn without_lookaheads(&mut self, pattern: &str) -> Option<Id> {
        let has_backreference =
            pattern.split('\\').skip(1).any(|it| it.starts_with(|char| "k123456789".contains(char)));
        if !pattern.starts_with("^(?") || has_backreference {
            return None;
        }
        // The splitter knows only positive lookaheads, so it is asked for the lengths of the parts alone.
        let split = split_leading_lookaheads(&pattern.replace("(?!", "(?="))?;
        let (mut rest, mut parts) = (&pattern[1..], Vec::new());
        for part in &split[..split.len() - 1] {
            let (group, after) = rest.split_at(part.len() - 1);
            let term = self.terms.add(Term::Pattern(format!("^(?:{}", &group[3..])));
            parts.push(if group.starts_with("(?!") { self.terms.add(Term::Not(term)) } else { term });
            rest = after;
        }
        parts.push(self.terms.add(Term::Pattern(format!("^(?:{rest})"))));
        let (test, then) = (self.terms.add(Term::Kinds(Kinds::STRING)), self.terms.all(parts));
        Some(self.terms.add(Term::If { test, then, otherwise: TRUE }))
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
        let translated = to_rust_regex(pattern).ok().filter(|it| regex_syntax::parse(it).is_ok());
        let group = if claim.holds { &mut patterns.matching } else { &mut patterns.failing };
        group.extend(translated.map(String::from));
    }
    patterns
}

/// The most characters in a string that the pattern matches, if it has a limit.
fn longest_string(pattern: &str) -> Option<usize> {
    fn longest(part: &Hir) -> Option<usize> {
        let mut below = part.kind().subs().iter().map(longest);
        match part.kind() {
            HirKind::Literal(literal) => Some(String::from_utf8_lossy(&literal.0).chars().count()),
            HirKind::Class(_) => Some(1),
            HirKind::Repetition(repetition) => below.next()??.checked_mul(repetition.max? as usize),
            HirKind::Alternation(_) => below.try_fold(0, |most, next| Some(next?.max(most))),
            _ => below.try_fold(0, |sum: usize, next| sum.checked_add(next?)),
        }
    }
    let parsed = regex_syntax::parse(pattern).ok()?;
    let ends = parsed.properties();
    let is_anchored =
        ends.look_set_prefix().contains(Look::Start) && ends.look_set_suffix().contains(Look::End);
    longest(&parsed).filter(|_| is_anchored)
}

/// A pattern that every string of these lengths matches.
fn counted(lengths: &RangeInclusive<usize>) -> String {
    let least = LONGEST_COUNTED.min(*lengths.start());
    let most = if *lengths.end() > LONGEST_COUNTED { String::new() } else { lengths.end().to_string() };
    format!("^(?s:.){{{least},{most}}}$")
}

/// The text with one of the characters that patterns tend to single out, at either end or inside.
fn neighbours(text: &str) -> impl Iterator<Item = String> {
    "aA0-_./ "
        .chars()
        .flat_map(move |it| [format!("{text}{it}"), format!("{it}{text}"), format!("{text}{it}{it}{text}")])
}

/// The text, brought up to a length by repeating one of its characters, or all of it.
fn stretched(text: &str, length: usize) -> Vec<Value> {
    let missing = length.saturating_sub(text.chars().count());
    if missing == 0 {
        return vec![text.into()];
    }
    let characters =
        text.char_indices().rev().take(16).map(|(at, char)| (at, &text[at..at + char.len_utf8()]));
    let repeat = |(at, unit): (usize, &str)| {
        let times = missing.div_ceil(unit.chars().count().max(1));
        [&text[..at], &unit.repeat(times), &text[at..]].concat().into()
    };
    characters.chain([(text.len(), "a"), (0, text)]).map(repeat).collect()
}

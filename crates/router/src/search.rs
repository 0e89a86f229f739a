//! Ranks skills by relevance to a query, with BM25 over weighted fields.

use std::collections::HashMap;

use serde_json::Value;
use skillquay_model::Spec;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const SATURATION: f32 = 1.2;
const LENGTH_EFFECT: f32 = 0.6;
/// What a word earns for starting with a term of the query, against being that term.
const PREFIX_WEIGHT: f32 = 0.4;
const MAX_QUERY_TERMS: usize = 256;
const STOP_WORDS: &[&str] = &[
    "a", "an", "and", "are", "as", "at", "be", "by", "do", "for", "from", "how", "i", "in", "is", "it", "me",
    "my", "of", "on", "or", "s", "that", "the", "this", "to", "what", "when", "with", "的", "了", "吗", "我",
    "是",
];

/// Skills are known by their position in the list that the index was built from.
pub struct SearchIndex {
    /// Sorted by term: each skill that holds it, and the term's weighted count there.
    postings: Vec<(String, Vec<(usize, f32)>)>,
    lengths: Vec<f32>,
    names: Vec<String>,
}

impl SearchIndex {
    pub fn new<'a>(specs: impl IntoIterator<Item = &'a Spec>) -> Self {
        let mut postings: HashMap<String, Vec<(usize, f32)>> = HashMap::new();
        let (mut lengths, mut names) = (Vec::new(), Vec::new());
        for (index, spec) in specs.into_iter().enumerate() {
            let mut length = 0.0;
            for (text, weight) in fields(spec) {
                for term in terms(text) {
                    length += weight;
                    let skills = postings.entry(term).or_default();
                    match skills.last_mut() {
                        Some((last, count)) if *last == index => *count += weight,
                        _ => skills.push((index, weight)),
                    }
                }
            }
            lengths.push(length);
            names.push(spec.name.to_lowercase());
        }
        let mut postings = Vec::from_iter(postings);
        postings.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Self { postings, lengths, names }
    }

    /// The skills that match any part of `query`, best first.
    pub fn search(&self, query: &str) -> Vec<usize> {
        let total = self.lengths.len() as f32;
        let average = (self.lengths.iter().sum::<f32>() / total).max(1.0);
        let mut scores = vec![0.0; self.lengths.len()];
        let mut wanted = terms(query);
        wanted.truncate(MAX_QUERY_TERMS);
        wanted.sort_unstable();
        wanted.dedup();
        for term in &wanted {
            let counts = self.counts(term);
            let rarity = ((total + 1.0) / (counts.len() as f32 + 0.5)).ln();
            // One ideograph says much less than a pair of them.
            let weight = if term.chars().count() == 1 { 0.3 } else { 1.0 };
            for (index, count) in counts {
                let damping =
                    SATURATION * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * self.lengths[index] / average);
                scores[index] += weight * rarity * count / (count + damping);
            }
        }
        let query = query.trim().to_lowercase();
        for (score, _) in scores.iter_mut().zip(&self.names).filter(|(_, name)| **name == query) {
            *score = f32::INFINITY;
        }
        let mut found: Vec<_> = (0..scores.len()).filter(|index| scores[*index] > 0.0).collect();
        found.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
        found
    }

    /// The weighted count of `term` in each skill that holds it, or a longer word that starts with it.
    fn counts(&self, term: &str) -> HashMap<usize, f32> {
        let matches = |word: &str| word == term || (term.chars().count() >= 3 && word.starts_with(term));
        let start = self.postings.partition_point(|(word, _)| word.as_str() < term);
        let mut counts = HashMap::new();
        for (word, skills) in self.postings[start..].iter().take_while(|(word, _)| matches(word)) {
            for (index, count) in skills {
                *counts.entry(*index).or_default() += count * if word == term { 1.0 } else { PREFIX_WEIGHT };
            }
        }
        counts
    }
}

fn fields(spec: &Spec) -> Vec<(&str, f32)> {
    let mut fields = vec![(spec.name.as_str(), 3.0), (&spec.description, 1.0)];
    fields.extend(spec.title.iter().chain(&spec.tags).map(|text| (text.as_str(), 2.0)));
    let triggers =
        spec.triggers.iter().flat_map(|trigger| trigger.command.iter().chain(&trigger.description));
    fields.extend(triggers.map(|text| (text.as_str(), 1.0)));
    for (name, property) in spec.input.iter().filter_map(|input| input["properties"].as_object()).flatten() {
        fields.push((name, 0.4));
        fields.extend(property.get("description").and_then(Value::as_str).map(|text| (text, 0.4)));
    }
    fields
}

/// Splits text into stemmed words. A script without spaces gives each character and each pair.
fn terms(text: &str) -> Vec<String> {
    let (mut terms, mut word, mut previous) = (Vec::new(), String::new(), ' ');
    let is_accent = |char: &char| ('\u{300}'..='\u{36f}').contains(char);
    for char in text.nfkd().filter(|char| !is_accent(char)).nfc().chain([' ']) {
        let is_letter = (char.is_alphanumeric() || is_combining_mark(char)) && !is_unspaced(char);
        if !word.is_empty() && (!is_letter || (char.is_uppercase() && previous.is_lowercase())) {
            terms.push(std::mem::take(&mut word));
        }
        if is_letter {
            word.extend(char.to_lowercase());
        } else if is_unspaced(char) {
            terms.push(char.into());
            terms.extend(is_unspaced(previous).then(|| String::from_iter([previous, char])));
        }
        previous = char;
    }
    terms.retain(|term| !STOP_WORDS.contains(&term.as_str()));
    terms.iter_mut().for_each(stem);
    terms
}

/// Thai, kana, Han and Hangul, which joins particles to its words.
fn is_unspaced(char: char) -> bool {
    matches!(char as u32, 0xe00..=0xe7f | 0x3040..=0x30ff | 0x3400..=0x9fff | 0xac00..=0xd7af | 0x20000..=0x323af)
}

/// Removes common English endings, so that `queries`, `querying` and `query` meet.
fn stem(word: &mut String) {
    let steps: [&[(&str, &str)]; 3] = [
        &[("ies", "y"), ("ss", "ss"), ("us", "us"), ("s", "")],
        &[("ing", ""), ("ied", "y"), ("ed", ""), ("ion", ""), ("or", ""), ("er", "")],
        &[("e", "")],
    ];
    for endings in steps {
        let found =
            endings.iter().find(|(ending, _)| word.ends_with(ending) && word.len() >= ending.len() + 3);
        if let Some((ending, replacement)) = found {
            word.replace_range(word.len() - ending.len().., replacement);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn search(query: &str) -> Vec<&'static str> {
        let skills = [
            ("air-quality", "查询城市的空气质量"),
            ("stockPrice", "Looks up the prices of shares"),
            ("trip", "Plans a café trip, with a glance at the weather"),
            ("translate", "Translates text. 翻译文本"),
            ("weather", "Current conditions. 查询城市天气预报"),
        ];
        let spec = |(name, text): (&str, &str)| Spec {
            name: name.into(),
            description: text.into(),
            ..Spec::default()
        };
        SearchIndex::new(&skills.map(spec)).search(query).into_iter().map(|index| skills[index].0).collect()
    }

    #[test]
    fn a_name_outranks_a_mention() {
        assert_eq!(search("what is the weather"), ["weather", "trip"]);
        assert_eq!(search("the of"), [""; 0]);
    }

    #[test]
    fn forms_of_a_word_meet() {
        assert_eq!(search("stock pricing"), ["stockPrice"]);
        assert_eq!(search("translation"), ["translate"]);
        assert_eq!(search("ＣＡＦＥ"), ["trip"]);
        assert_eq!(search("qual"), ["air-quality"]);
    }

    #[test]
    fn chinese_needs_no_spaces() {
        assert_eq!(search("上海明天的天气怎么样")[0], "weather");
        assert_eq!(search("空气好吗")[0], "air-quality");
        assert_eq!(search("译"), ["translate"]);
    }
}

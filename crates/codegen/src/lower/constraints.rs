//! All that a set of schemas demands of one value, with `$ref` and `allOf` followed.
//!
//! What no static type can express is left out, so the result may accept more, but never less.

use serde_json::{Map, Value};
use skillquay_schema::{Kinds, entries, equal, list, resolve};

use super::choices::Choice;
use crate::text::clean;
use crate::types::{Doc, Range};

pub type Keywords = Map<String, Value>;

const MAX_PARTS: usize = 256;
const MAX_CHOICES: usize = 32;
const MAX_DEFAULT_LENGTH: usize = 80;
static BOOLEANS: [Value; 2] = [Value::Bool(true), Value::Bool(false)];

/// Equal for constraints that come from the same places, and that therefore share a type.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key(Kinds, Vec<(u8, usize)>);

#[derive(Clone)]
pub struct Constraints<'a> {
    root: &'a Value,
    parts: Vec<&'a Keywords>,
    pub kinds: Kinds,
    /// The parts that say something about properties.
    pub objects: Vec<&'a Keywords>,
    /// The parts that say something about items.
    pub arrays: Vec<&'a Keywords>,
    pub choices: Vec<Choice<'a>>,
    literals: Option<Vec<&'a Value>>,
    pub excluded: Vec<&'a Value>,
    pub required: Vec<&'a str>,
    /// Properties, each with a schema that it must not match.
    pub refusals: Vec<(&'a str, &'a Value)>,
    /// The name of the definition that all of this comes from, if it comes from just one.
    pub definition: Option<&'a str>,
    /// What the branch taken last is called: its title, or the definition that it refers to.
    pub title: Option<&'a str>,
    pub is_branch: bool,
    /// In a branch, how many of `objects` it has in common with the others.
    pub shared: usize,
    description: Option<&'a str>,
    /// The description beside the keywords that give the value its shape.
    own_description: Option<&'a str>,
    default: Option<&'a Value>,
    is_deprecated: bool,
}

impl<'a> Constraints<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self {
            root,
            parts: Vec::new(),
            kinds: Kinds::ALL,
            objects: Vec::new(),
            arrays: Vec::new(),
            choices: Vec::new(),
            literals: None,
            excluded: Vec::new(),
            required: Vec::new(),
            refusals: Vec::new(),
            definition: None,
            title: None,
            is_branch: false,
            shared: 0,
            description: None,
            own_description: None,
            default: None,
            is_deprecated: false,
        }
    }

    /// The constraints of `schemas` alone, which lie in the same document.
    pub fn of(&self, schemas: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut other = Self::new(self.root);
        schemas.into_iter().for_each(|schema| other.add(schema));
        other
    }

    pub fn add(&mut self, schema: &'a Value) {
        let Value::Object(keywords) = schema else {
            if *schema == false {
                self.kinds = Kinds::NONE;
            }
            return;
        };
        if self.parts.len() >= MAX_PARTS || self.parts.iter().any(|part| std::ptr::eq(*part, keywords)) {
            return;
        }
        self.parts.push(keywords);
        let (mut reference, mut all) = (None, &[][..]);
        let (mut description, mut is_object, mut is_array) = (None, false, false);
        let mut gives_shape = false;
        for (keyword, value) in keywords {
            match keyword.as_str() {
                "type" => self.kinds = self.kinds & Kinds::of_type(value),
                "description" => description = value.as_str(),
                "title" => self.title = self.title.or(value.as_str()),
                "default" => self.default = self.default.or(Some(value)),
                "deprecated" => self.is_deprecated |= *value == true,
                "$ref" => reference = value.as_str(),
                "allOf" => all = list(Some(value)),
                "properties" | "additionalProperties" | "patternProperties" => is_object = true,
                "propertyNames" | "unevaluatedProperties" => is_object = true,
                "required" => {
                    self.required.extend(list(Some(value)).iter().filter_map(Value::as_str));
                    is_object = true;
                }
                "items" | "prefixItems" | "unevaluatedItems" => is_array = true,
                keyword => gives_shape |= self.narrow(keywords, keyword, value),
            }
        }
        self.objects.extend(is_object.then_some(keywords));
        self.arrays.extend(is_array.then_some(keywords));
        // It comes last, since what can be ruled out depends on what is allowed.
        gives_shape |= keywords.get("not").is_some_and(|schema| self.refuse(schema));
        self.choices.truncate(MAX_CHOICES);
        self.description = self.description.or(description);
        if gives_shape || is_object || is_array {
            self.definition = None;
            self.own_description = self.own_description.or(description);
        }
        if let Some(reference) = reference {
            self.follow(reference);
        }
        all.iter().for_each(|part| self.add(part));
    }

    /// Takes in a keyword that lists values or alternatives. Returns whether it is one.
    fn narrow(&mut self, keywords: &'a Keywords, keyword: &str, value: &'a Value) -> bool {
        match keyword {
            "enum" => self.keep_only(list(Some(value))),
            "const" => self.keep_only(std::slice::from_ref(value)),
            "anyOf" => self.choices.push(Choice::Among(list(Some(value)).iter().collect())),
            "oneOf" => self.choices.push(Choice::one_of(list(Some(value)))),
            "if" => self.choices.push(Choice::Condition(value, keywords.get("then"), keywords.get("else"))),
            "dependentRequired" | "dependentSchemas" => {
                self.choices.extend(entries(Some(value)).map(|(name, then)| Choice::Dependency(name, then)));
            }
            _ => return false,
        }
        true
    }

    fn keep_only(&mut self, values: &'a [Value]) {
        let literals = self.literals.take().map(|mut known| {
            known.retain(|known| values.iter().any(|value| equal(known, value)));
            known
        });
        self.literals = literals.or_else(|| Some(values.iter().collect()));
    }

    fn follow(&mut self, reference: &'a str) {
        let Some(target) = resolve(self.root, reference) else { return };
        let name = match reference.strip_prefix("#/$defs/") {
            Some(name) if !name.contains(['/', '%', '~']) => Some(name),
            // The name is escaped, or the target is not a definition itself.
            _ => entries(self.root.get("$defs"))
                .find(|(_, schema)| std::ptr::eq(*schema, target))
                .map(|(name, _)| name.as_str()),
        };
        let was_shapeless = self.is_shapeless();
        self.title = self.title.or(name);
        self.add(target);
        if was_shapeless {
            self.definition = self.definition.or(name);
        }
    }

    fn is_shapeless(&self) -> bool {
        let is_plain = self.objects.is_empty() && self.arrays.is_empty() && self.choices.is_empty();
        is_plain && self.literals.is_none() && self.required.is_empty() && self.refusals.is_empty()
    }

    pub fn key(&self) -> Key {
        fn place<T: ?Sized>(class: u8, thing: &T) -> (u8, usize) {
            (class, std::ptr::from_ref(thing).addr())
        }
        let shaping =
            if self.is_shapeless() { [&self.parts[..], &[]] } else { [&self.objects[..], &self.arrays] };
        let mut places: Vec<_> = shaping.into_iter().flatten().map(|part| place(0, *part)).collect();
        places.extend(self.choices.iter().filter_map(Choice::origin).map(|origin| place(1, origin)));
        places.extend(self.literals.iter().flatten().map(|value| place(2, *value)));
        places.extend(self.excluded.iter().map(|value| place(3, *value)));
        places.extend(self.required.iter().map(|name| place(4, *name)));
        places.extend(self.refusals.iter().flat_map(|(name, schema)| [place(5, *name), place(6, *schema)]));
        Key(self.likely_kinds(), places)
    }

    /// A schema that gives properties and no `type` is taken to mean an object, as its author did.
    pub fn likely_kinds(&self) -> Kinds {
        let implied = [(&self.objects, Kinds::OBJECT), (&self.arrays, Kinds::ARRAY)];
        let implied: Kinds =
            implied.iter().filter(|(parts, _)| !parts.is_empty()).map(|(_, kind)| *kind).collect();
        match self.kinds {
            _ if self.literals.as_ref().is_some_and(Vec::is_empty) => Kinds::NONE,
            Kinds::ALL if implied != Kinds::NONE => implied,
            kinds => kinds,
        }
    }

    /// Every value that is allowed, if they are listed.
    pub fn values(&self) -> Option<Vec<&'a Value>> {
        let is_narrowed_flag = self.kinds == Kinds::BOOLEAN && !self.excluded.is_empty();
        let mut values =
            self.literals.clone().or_else(|| is_narrowed_flag.then(|| BOOLEANS.iter().collect()))?;
        values.retain(|value| {
            self.kinds.meets(Kinds::of(value)) && !self.excluded.iter().any(|other| equal(value, other))
        });
        Some(values)
    }

    /// Whether it is plain, without a look inside objects and arrays, that no value is allowed.
    pub fn is_empty(&self) -> bool {
        self.kinds == Kinds::NONE || self.values().is_some_and(|values| values.is_empty())
    }

    pub fn property(&self, name: &str) -> Self {
        let schemas = self.objects.iter().filter_map(|part| {
            let declared = part.get("properties").and_then(|properties| properties.get(name));
            // Patterns are not run, so a name that one might match is left free.
            declared.or_else(|| {
                part.get("additionalProperties").filter(|_| !part.contains_key("patternProperties"))
            })
        });
        let mut property = self.of(schemas);
        for (_, schema) in self.refusals.iter().filter(|(refused, _)| *refused == name) {
            property.refuse(schema);
        }
        property
    }

    pub fn keyword(&self, keyword: &'static str) -> impl Iterator<Item = &'a Value> {
        self.parts.iter().filter_map(move |part| part.get(keyword))
    }

    pub fn range(&self) -> Range {
        let bounds = |keywords: [&'static str; 2]| {
            let values = keywords.into_iter().flat_map(|keyword| self.keyword(keyword));
            values.filter_map(|bound| bound.as_number()?.as_i128().or_else(|| Some(bound.as_f64()? as i128)))
        };
        let has_format = |name: &str| self.keyword("format").any(|format| format == name);
        let least = bounds(["minimum", "exclusiveMinimum"]).max().or(has_format("uint64").then_some(0));
        let most = bounds(["maximum", "exclusiveMaximum"]).min();
        let is_unsigned = least.is_some_and(|least| least >= 0);
        let top = if is_unsigned { u64::MAX.into() } else { i64::MAX.into() };
        let mut both = least.into_iter().chain(most);
        Range {
            is_unsigned,
            exceeds_64_bits: both.clone().any(|bound| !(i64::MIN.into()..=top).contains(&bound)),
            exceeds_double: both.any(|bound| bound.unsigned_abs() > 1 << 53)
                || has_format("int64")
                || has_format("uint64"),
        }
    }

    /// Whether a number is said to be an integer at times, or to have the range of a 64-bit one.
    pub fn expects_integers(&self) -> bool {
        let range = self.range();
        (range.exceeds_double && !range.exceeds_64_bits)
            || self.keyword("type").flat_map(|kinds| list(Some(kinds))).any(|kind| kind == "integer")
    }

    /// For the field or enum member that has these constraints.
    pub fn doc(&self) -> Doc {
        let mut doc = Doc {
            is_deprecated: self.is_deprecated,
            ..Doc::new(clean(self.description.unwrap_or_default()))
        };
        let default = self.default.filter(|default| !default.is_null()).map(Value::to_string);
        if let Some(default) = default.filter(|text| text.len() <= MAX_DEFAULT_LENGTH && !text.contains('`'))
        {
            doc.add_paragraph(&clean(&format!("Defaults to `{default}`.")));
        }
        doc
    }

    /// What describes a choice does not describe each of its branches.
    pub fn forget_doc(&mut self) {
        (self.description, self.own_description, self.default) = (None, None, None);
        self.is_deprecated = false;
    }

    /// For the type that these constraints become.
    pub fn type_doc(&self) -> Doc {
        Doc::new(clean(self.own_description.unwrap_or_default()))
    }
}

//! Keywords that split the allowed values into cases, and the negation that some of the cases need.

use serde_json::Value;
use skillquay_schema::{Kinds, entries, list};

use super::constraints::{Constraints, Keywords};

static ANYTHING: Value = Value::Bool(true);
const ANNOTATIONS: &[&str] = &["title", "description", "default", "examples", "$comment"];
/// Each branch rules out every other, which is quadratic.
const MAX_EXCLUSIVE: usize = 32;

fn has_only(keywords: &Keywords, known: &[&str]) -> bool {
    keywords
        .keys()
        .all(|keyword| known.contains(&keyword.as_str()) || ANNOTATIONS.contains(&keyword.as_str()))
}

#[derive(Clone)]
pub enum Choice<'a> {
    /// `anyOf` or `oneOf`.
    Among(Vec<&'a Value>),
    /// A `oneOf` whose branches only require properties, as in "give either `id` or `slug`".
    Exclusive(&'a [Value]),
    /// `if`, `then` and `else`.
    Condition(&'a Value, Option<&'a Value>, Option<&'a Value>),
    /// A property, and the list of names or the schema that its presence brings in.
    Dependency(&'a str, &'a Value),
}

impl<'a> Choice<'a> {
    pub fn one_of(branches: &'a [Value]) -> Self {
        let only_requires = |branch: &Value| {
            let is_test = |keywords| has_only(keywords, &["type", "required"]);
            branch.get("required").is_some() && branch.as_object().is_some_and(is_test)
        };
        if branches.len() <= MAX_EXCLUSIVE && branches.iter().all(only_requires) {
            return Self::Exclusive(branches);
        }
        Self::Among(branches.iter().collect())
    }

    /// A place in the document that no other choice has.
    pub fn origin(&self) -> Option<&'a Value> {
        match self {
            Self::Among(branches) => branches.first().copied(),
            Self::Exclusive(branches) => branches.first(),
            Self::Condition(origin, ..) | Self::Dependency(_, origin) => Some(origin),
        }
    }
}

impl<'a> Constraints<'a> {
    /// The cases of `choice` that some value can meet. Together they allow all that it allows.
    pub fn branches(mut self, choice: Choice<'a>) -> Vec<Self> {
        if !self.is_branch {
            self.shared = self.objects.len();
        }
        (self.definition, self.title, self.is_branch) = (None, None, true);
        self.forget_doc();
        let with = |mut branch: Self, schemas: &[Option<&'a Value>]| {
            schemas.iter().flatten().for_each(|schema| branch.add(schema));
            branch
        };
        let mut branches = match choice {
            Choice::Among(schemas) => {
                schemas.iter().map(|schema| with(self.clone(), &[Some(schema)])).collect()
            }
            Choice::Exclusive(schemas) => {
                let branch = |schema| {
                    let mut branch = with(self.clone(), &[Some(schema)]);
                    for other in schemas.iter().filter(|other| !std::ptr::eq(*other, schema)) {
                        branch.refuse(other);
                    }
                    branch
                };
                schemas.iter().map(branch).collect()
            }
            Choice::Condition(test, then, otherwise) => {
                let mut failed = self.clone();
                let is_narrower = failed.refuse(test);
                if otherwise.is_none() && (then.is_none() || !is_narrower) {
                    return vec![self];
                }
                vec![with(self, &[Some(test), then]), with(failed, &[otherwise])]
            }
            Choice::Dependency(name, then) => {
                let mut present = with(self.clone(), &[Some(then)]);
                present.required.push(name);
                present.required.extend(list(Some(then)).iter().filter_map(Value::as_str));
                self.refusals.push((name, &ANYTHING));
                vec![present, self]
            }
        };
        branches.retain_mut(|branch| {
            if branch.required.iter().any(|name| branch.property(name).is_empty()) {
                branch.kinds = branch.likely_kinds() & !Kinds::OBJECT;
            }
            !branch.is_empty()
        });
        branches
    }

    /// Rules out the values that match `schema`, where a type can say so. Returns whether it can.
    pub fn refuse(&mut self, schema: &'a Value) -> bool {
        let Value::Object(keywords) = schema else {
            self.kinds = if *schema == true { Kinds::NONE } else { self.kinds };
            return true;
        };
        let has_only = |known: &[&str]| has_only(keywords, known);
        let kinds = keywords.get("type").map_or(Kinds::ALL, Kinds::of_type);
        if has_only(&["type"]) {
            self.kinds = self.kinds & !kinds;
            true
        } else if has_only(&["type", "const"]) || has_only(&["type", "enum"]) {
            let values = list(keywords.get("enum")).iter().chain(keywords.get("const"));
            self.excluded.extend(values.filter(|value| kinds.meets(Kinds::of(value))));
            self.values().is_some()
        } else if has_only(&["anyOf"]) {
            list(keywords.get("anyOf")).iter().filter(|branch| self.refuse(branch)).count() > 0
        } else {
            has_only(&["type", "properties", "required"])
                && kinds.meets(Kinds::OBJECT)
                && self.refuse_object(keywords)
        }
    }

    /// Rules out the objects that match a test of a single property.
    fn refuse_object(&mut self, test: &'a Keywords) -> bool {
        let properties: Vec<_> = entries(test.get("properties")).collect();
        let (name, schema, must_be_present) = match (&properties[..], list(test.get("required"))) {
            ([], [Value::String(name)]) => (name, &ANYTHING, false),
            ([(name, schema)], [Value::String(required)]) if *name == required => (*name, *schema, false),
            // An absent property passes its test, so failing it takes one that is present.
            ([(name, schema)], []) => (*name, *schema, true),
            _ => return false,
        };
        if !self.property(name).refuse(schema) {
            return false;
        }
        self.refusals.push((name, schema));
        self.required.extend(must_be_present.then_some(name.as_str()));
        true
    }
}

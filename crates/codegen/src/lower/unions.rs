//! Sorts the values that a schema allows into variants of one kind each.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde_json::Value;
use skillquay_schema::Kinds;

use super::constraints::Constraints;
use super::{Lowerer, MAX_DEPTH, MAX_STEPS};
use crate::names::pascal;
use crate::types::{Doc, Member, Shape, Type, Variant};

/// Choices multiply. Once there are this many cases, further choices within a case are left open.
const MAX_CASES: usize = 64;

#[derive(Default)]
struct Cases<'a> {
    /// Each is of one kind, or is a whole definition of the schema's.
    shaped: Vec<(Option<Kinds>, Constraints<'a>)>,
    literals: IndexMap<Value, Doc>,
    has_null: bool,
    has_any: bool,
}

pub struct Union {
    variants: Vec<Variant>,
    has_null: bool,
}

impl Union {
    /// `define` names a union that has several variants.
    pub fn into_type(mut self, define: impl FnOnce(Shape) -> Type) -> Type {
        let kind = match self.variants.len() {
            0 => return if self.has_null { Type::Null } else { Type::Never },
            1 => self.variants.remove(0).kind,
            _ => define(Shape::Union(self.variants)),
        };
        if self.has_null { Type::Nullable(Box::new(kind)) } else { kind }
    }

    /// As one definition, with null inside it, since its own parts already refer to it.
    pub fn into_shape(mut self) -> Shape {
        if self.variants.len() < 2 {
            return Shape::Alias(self.into_type(|_| unreachable!("only several variants need a name")));
        }
        self.variants.extend(self.has_null.then(|| Variant { label: "Null".into(), kind: Type::Null }));
        Shape::Union(self.variants)
    }
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn union(&mut self, constraints: Constraints<'a>, name: &str, doc: &Doc) -> Union {
        let mut cases = Cases::default();
        self.split(constraints, self.depth, &mut cases);
        let any =
            || Union { variants: vec![Variant { label: String::new(), kind: Type::Any }], has_null: false };
        if cases.has_any {
            return any();
        }
        let is_alone = cases.shaped.len() + usize::from(!cases.literals.is_empty()) == 1;
        let labels = if is_alone { vec![String::new()] } else { labels(&cases.shaped) };
        let mut union = Union { variants: Vec::new(), has_null: cases.has_null };
        for ((kind, case), label) in cases.shaped.into_iter().zip(labels) {
            let own = if is_alone { name.to_owned() } else { self.child(name, &label) };
            let kind = match self.case(kind, case, own, name) {
                Type::Any => return any(),
                Type::Never => continue,
                Type::Null => {
                    union.has_null = true;
                    continue;
                }
                Type::Nullable(kind) => {
                    union.has_null = true;
                    *kind
                }
                kind => kind,
            };
            if union.variants.iter().all(|variant| variant.kind != kind) {
                union.variants.push(Variant { label, kind });
            }
        }
        if cases.literals.len() == 2 && cases.literals.keys().all(Value::is_boolean) {
            union.variants.push(Variant { label: "Boolean".into(), kind: Type::Boolean });
        } else if !cases.literals.is_empty() {
            let members = cases.literals.into_iter().map(|(value, doc)| Member { value, doc }).collect();
            let (name, doc) = if is_alone {
                (name.to_owned(), doc.clone())
            } else {
                (self.child(name, "Choice"), Doc::default())
            };
            let kind = Type::Named(self.define(name, doc, Shape::Enum(members)));
            union.variants.push(Variant { label: "Choice".into(), kind });
        }
        union
    }

    fn split(&mut self, mut constraints: Constraints<'a>, depth: usize, cases: &mut Cases<'a>) {
        self.steps += 1;
        let is_multiplying = !constraints.objects.is_empty() && cases.shaped.len() >= MAX_CASES;
        if is_multiplying || depth > MAX_DEPTH || self.steps > MAX_STEPS {
            constraints.is_branch |= !constraints.choices.is_empty();
            constraints.choices.clear();
        }
        if !constraints.choices.is_empty() {
            let choice = constraints.choices.remove(0);
            for branch in constraints.branches(choice) {
                match branch.definition {
                    Some(_) => cases.shaped.push((None, branch)),
                    None => self.split(branch, depth + 1, cases),
                }
            }
        } else if let Some(values) = constraints.values() {
            let doc =
                if constraints.is_branch && values.len() == 1 { constraints.doc() } else { Doc::default() };
            cases.has_null |= values.iter().any(|value| value.is_null());
            let values = values.into_iter().filter(|value| !value.is_null());
            cases.literals.extend(values.map(|value| (whole(value), doc.clone())));
        } else {
            let kinds = constraints.likely_kinds();
            cases.has_any |= kinds == Kinds::ALL;
            cases.has_null |= kinds.meets(Kinds::NULL);
            // Fractions stand for all numbers, unless the schema expects integers that a double may round.
            let is_float = kinds.meets(Kinds::FRACTION) && !constraints.expects_integers();
            let covered = if is_float { Kinds::NULL | Kinds::INTEGER } else { Kinds::NULL };
            for kind in (kinds & !covered).each() {
                let mut case = constraints.clone();
                case.kinds = kind;
                cases.shaped.push((Some(kind), case));
            }
        }
    }

    fn case(&mut self, kind: Option<Kinds>, case: Constraints<'a>, name: String, union: &str) -> Type {
        match kind {
            None => self.lower(case, name),
            Some(Kinds::STRING) => Type::String,
            Some(Kinds::INTEGER) => Type::Integer(case.range()),
            Some(Kinds::FRACTION) => Type::Number,
            Some(Kinds::BOOLEAN) => Type::Boolean,
            Some(Kinds::ARRAY) => self.array(&case, name),
            Some(_) => self.object(case, name, union),
        }
    }
}

/// `1.0` and `1` are one member of an enum.
fn whole(value: &Value) -> Value {
    match value.as_f64() {
        Some(number) if value.is_f64() && number.fract() == 0.0 && number.abs() < 9e15 => {
            (number as i64).into()
        }
        _ => value.clone(),
    }
}

/// A word for each case. An object is called after the first thing that sets it apart from the others.
fn labels(cases: &[(Option<Kinds>, Constraints)]) -> Vec<String> {
    let is_object = |kind: &Option<Kinds>| *kind == Some(Kinds::OBJECT);
    let marks: Vec<_> =
        cases.iter().map(|(kind, case)| if is_object(kind) { marks(case) } else { Vec::new() }).collect();
    let mut counts = FxHashMap::<&str, usize>::default();
    marks.iter().flatten().for_each(|mark| *counts.entry(mark).or_default() += 1);
    let is_one_object = cases.iter().filter(|(kind, _)| is_object(kind)).count() == 1;
    let label = |((kind, case), marks): (&(Option<Kinds>, Constraints), &Vec<String>)| match *kind {
        None => pascal(case.definition.unwrap_or_default()),
        Some(Kinds::STRING) => "String".to_owned(),
        Some(Kinds::INTEGER) => "Integer".to_owned(),
        Some(Kinds::FRACTION) => "Number".to_owned(),
        Some(Kinds::BOOLEAN) => "Boolean".to_owned(),
        Some(Kinds::ARRAY) => "List".to_owned(),
        Some(_) => {
            let own = marks.iter().find(|mark| !is_one_object && counts[mark.as_str()] == 1);
            own.map_or("Object".to_owned(), |mark| pascal(mark))
        }
    };
    cases.iter().zip(&marks).map(label).collect()
}

fn marks(object: &Constraints) -> Vec<String> {
    let tags =
        object.property_names().into_iter().filter_map(|name| match object.property(name).values()?[..] {
            [Value::String(tag)] => Some(tag.clone()),
            _ => None,
        });
    let required = object.required.iter().map(|name| format!("with {name}"));
    let absent = object
        .refusals
        .iter()
        .filter(|(_, schema)| **schema == true)
        .map(|(name, _)| format!("without {name}"));
    let marks: indexmap::IndexSet<_> =
        tags.chain(object.title.map(str::to_owned)).chain(required).chain(absent).collect();
    marks.into_iter().collect()
}

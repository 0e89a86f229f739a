//! The alternatives that a schema offers at one position, each as a flat list of assertions.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde_json::Value;

use crate::kinds::Kinds;
use crate::logic::{FALSE, Id, Keys, Term, Terms};
use crate::solve::{Answer, Solver, View};

/// Once there are this many variants, further unions and conditions are left unopened.
const MOST_VARIANTS: usize = 64;

pub(super) struct Variant {
    /// Holds for exactly the values of this variant, but for the overlaps that `oneOf` refuses.
    pub term: Id,
    /// Single assertions, and the unions and conditions that were left unopened.
    pub parts: BTreeMap<Id, Rc<Term>>,
    /// What is known of each condition that was opened.
    pub cases: Vec<Id>,
    pub kinds: Kinds,
    /// The values that it is limited to.
    pub values: Option<Vec<Value>>,
    /// The terms of each declared property. One that only an unopened part declares has none.
    pub properties: BTreeMap<String, Vec<Id>>,
    pub required: BTreeSet<String>,
}

#[derive(Clone, Default)]
struct Draft {
    pending: Vec<Id>,
    seen: BTreeSet<Id>,
    parts: Vec<Id>,
    cases: Vec<Id>,
}

pub(super) fn variants(solver: &mut Solver, term: Id) -> Answer<Vec<Variant>> {
    let mut drafts = vec![Draft { pending: vec![term], ..Draft::default() }];
    let mut found = Vec::new();
    while let Some(mut draft) = drafts.pop() {
        let Some(id) = draft.pending.pop() else {
            found.extend(Some(Variant::of(&mut solver.terms, draft)).filter(|it| it.kinds != Kinds::NONE));
            continue;
        };
        solver.spend(2)?;
        let has_room = drafts.len() + found.len() < MOST_VARIANTS;
        match &*solver.terms.get(id) {
            _ if id == FALSE => continue,
            _ if !draft.seen.insert(id) => {}
            Term::All(parts) => draft.pending.extend(parts),
            Term::Cycle(index) => draft.pending.push(solver.terms.cycle(*index)),
            Term::Any(branches) | Term::One(branches) if has_room && has_shape(&solver.terms, branches) => {
                solver.spend(branches.len() * draft.seen.len())?;
                drafts.extend(branches.iter().rev().map(|branch| draft.with(*branch)));
                continue;
            }
            &Term::If { test, then, otherwise } if has_room && declares(&solver.terms, [then, otherwise]) => {
                for (case, branch) in [(solver.terms.add(Term::Not(test)), otherwise), (test, then)] {
                    let mut next = draft.with(branch);
                    next.cases.push(case);
                    let known = next.cases.iter().chain(&next.parts).chain(&next.pending);
                    if !solver.is_impossible(known.map(|term| View::Exact.accepts(*term)).collect()) {
                        drafts.push(next);
                    }
                }
                continue;
            }
            _ => draft.parts.push(id),
        }
        drafts.push(draft);
    }
    Ok(found)
}

impl Draft {
    fn with(&self, term: Id) -> Self {
        let mut next = self.clone();
        next.pending.push(term);
        next
    }
}

/// Whether branches describe sorts of value, as opposed to rules such as "one of these is required".
fn has_shape(terms: &Terms, branches: &[Id]) -> bool {
    let is_shape = |term: &Rc<Term>| {
        matches!(**term, Term::Kinds(_) | Term::Values(_) | Term::Record | Term::Items { .. })
    };
    terms.in_place(branches.iter().copied()).iter().any(is_shape)
}

fn declares(terms: &Terms, branches: [Id; 2]) -> bool {
    terms.in_place(branches).iter().any(|term| matches!(**term, Term::Record))
}

impl Variant {
    fn of(terms: &mut Terms, Draft { parts, cases, .. }: Draft) -> Self {
        let term = terms.all([&parts[..], &cases].concat());
        let parts: BTreeMap<_, _> = parts.into_iter().map(|id| (id, terms.get(id))).collect();
        let (mut kinds, mut values) = (Kinds::ALL, None::<Vec<Value>>);
        let (mut properties, mut required) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        for (id, part) in &parts {
            match &**part {
                Term::Kinds(named) => kinds = kinds & *named,
                Term::Values(listed) => match &mut values {
                    Some(values) => values.retain(|value| contains(listed, value)),
                    None => values = Some(listed.clone()),
                },
                Term::Required(name) => required.extend([name.clone()]),
                Term::Members { keys: Keys::Named(name), each } => {
                    properties.entry(name.clone()).or_default().push(*each);
                }
                Term::Any(_) | Term::One(_) | Term::If { .. } => {
                    for inner in terms.in_place([*id]) {
                        if let Term::Members { keys: Keys::Named(name), each } = &*inner
                            && *each != FALSE
                        {
                            properties.entry(name.clone()).or_default();
                        }
                    }
                }
                _ => {}
            }
        }
        // A property that may hold no value is forbidden, not declared.
        properties.retain(|_, terms| !terms.contains(&FALSE));
        if let Some(values) = &mut values {
            values.retain(|value| kinds.meets(Kinds::of(value)));
            kinds = values.iter().map(Kinds::of).collect();
        }
        Self { term, parts, cases, kinds, values, properties, required }
    }
}

pub(super) fn contains(values: &[Value], value: &Value) -> bool {
    values.iter().any(|listed| crate::kinds::equal(listed, value))
}

/// Every value of some variants, if each lists its own. Null is a value that needs no list.
pub(super) fn listed(variants: &[Variant]) -> Option<Vec<Value>> {
    variants.iter().find(|variant| variant.values.is_some())?;
    let null = |variant: &Variant| (variant.kinds == Kinds::NULL).then(|| vec![Value::Null]);
    let lists: Option<Vec<_>> = variants.iter().map(|it| it.values.clone().or_else(|| null(it))).collect();
    Some(lists?.concat())
}

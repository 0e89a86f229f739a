//! What changed between two versions of a schema, and whether it breaks anyone.
//!
//! The verdict comes from the solver, over the whole of both schemas. The list of differences only
//! puts it into words, and adds the one break that has no witness: a property that is gone.

mod canonical;
mod children;
mod differences;
mod keywords;
mod pairing;
mod phrases;
mod variants;

use jsonschema::canonical::Containment;
use serde_json::Value;
use skillquay_model::{Bump, Change, Side};

use self::canonical::canonical;
use self::differences::{Difference, Differences, Nature};
use crate::logic::Id;
use crate::solve::{Answer, Claim, Lack, Solver, View};
use crate::{Validator, normal_form};

const UNPROVED: &str = "could not be proved safe";
/// In bytes of JSON. The jsonschema crate's containment cannot be given a budget.
const LARGEST_SECOND_OPINION: usize = 4_096;

/// Every difference between two versions of one side of a contract, breaks first.
pub fn compare(side: Side, old: &Value, new: &Value) -> Vec<Change> {
    if old == new {
        return Vec::new();
    }
    let (old, new) = (normal_form(old), normal_form(new));
    if canonical(&old, true) == canonical(&new, true) {
        return Vec::new();
    }
    let mut solver = Solver::new();
    let terms = [&*old, &*new].map(|schema| solver.terms.lower(schema));
    let (mut differences, is_complete) = Differences::between(&mut solver, side, terms);
    let [sender, receiver] = by_role(side, terms);
    let mut judge =
        Judge { side, solver, sender, receiver, schemas: by_role(side, [&*old, &*new]), validators: None };
    let only_annotations = canonical(&old, false) == canonical(&new, false);
    judge.solver.refuel();
    let verdict = if only_annotations { Err(Lack::Impossible) } else { judge.verdict() };
    judge.solver.refuel();
    let is_safe = verdict == Err(Lack::Impossible);
    if only_annotations {
        differences.retain(|difference| difference.nature == Nature::Annotation);
    } else if is_safe && judge.allow_the_same_values() {
        differences.retain(|difference| difference.nature != Nature::Constraint);
    }
    let mut changes: Vec<_> = differences.into_iter().map(|it| judge.change(it, is_safe)).collect();
    let whole = whole(side);
    match verdict {
        Ok(witness) if changes.iter().all(|it| it.witness.is_none()) => changes.push(judge.unlisted(witness)),
        _ if only_annotations || changes.iter().any(|change| change.breaking) => {}
        Err(Lack::Impossible) if is_complete => {}
        _ => changes.push(Change::new(side, "", Bump::Major, format!("the change to {whole} {UNPROVED}"))),
    }
    if changes.iter().all(|change| change.bump == Bump::Patch) && !only_annotations {
        changes.extend(judge.rewording(changes.is_empty()));
    } else if changes.is_empty() {
        changes.push(Change::new(side, "", Bump::Patch, format!("the annotations of {whole} changed")));
    }
    changes.sort_by_key(|change| std::cmp::Reverse(change.bump));
    let mut seen = rustc_hash::FxHashSet::default();
    changes.retain(|change| seen.insert(change.message.clone()));
    changes
}

/// Turns `[old, new]` into `[sender, receiver]`, and back. Old callers send to a new skill, and a new
/// skill answers old callers.
fn by_role<T>(side: Side, [old, new]: [T; 2]) -> [T; 2] {
    if side == Side::Output { [new, old] } else { [old, new] }
}

/// How the receiver reads its schema. An input is validated as it stands.
fn receiver_view(side: Side) -> View {
    if side == Side::Output { View::Reader } else { View::Exact }
}

fn whole(side: Side) -> &'static str {
    if side == Side::Output { "the output" } else { "the input" }
}

/// The jsonschema crate's own proof that the second schema accepts all that the first does. It gives
/// no witness and counts undeclared properties, but it knows some rare keywords better than the solver.
fn is_contained(schemas: [&Value; 2]) -> bool {
    let [sender, receiver] = schemas.map(|schema| {
        let is_small = schema.to_string().len() <= LARGEST_SECOND_OPINION;
        is_small.then(|| jsonschema::canonical::options().offline().canonicalize(schema).ok())?
    });
    sender
        .zip(receiver)
        .is_some_and(|(sender, receiver)| matches!(receiver.covers(&sender), Ok(Containment::Yes)))
}

struct Judge<'a> {
    side: Side,
    solver: Solver,
    sender: Id,
    receiver: Id,
    /// The sender's and the receiver's.
    schemas: [&'a Value; 2],
    /// Compiled only once there is a witness to confirm.
    validators: Option<[Option<Validator>; 2]>,
}

impl Judge<'_> {
    /// A witness to any break, or else whether there is none.
    fn verdict(&mut self) -> Answer {
        match self.witness(None) {
            // With fuel to spare, it was a keyword that stopped the search, and not the size of the problem.
            Err(Lack::Undecided) if self.solver.spend(1).is_ok() && is_contained(self.schemas) => {
                Err(Lack::Impossible)
            }
            answer => answer,
        }
    }

    /// A confirmed value that the sender sends and the receiver refuses, and of which `focus` is true.
    fn witness(&mut self, focus: Option<Claim>) -> Answer {
        let goal = [View::Sender.accepts(self.sender), receiver_view(self.side).refuses(self.receiver)];
        let value = self.solver.find(goal.into_iter().chain(focus).collect())?;
        match self.validators.get_or_insert_with(|| self.schemas.map(|schema| Validator::new(schema).ok())) {
            [Some(sender), Some(receiver)] if sender.is_valid(&value) && !receiver.is_valid(&value) => {
                Ok(value)
            }
            _ => Err(Lack::Undecided),
        }
    }

    fn allow_the_same_values(&mut self) -> bool {
        [(self.receiver, self.sender), (self.sender, self.receiver)].into_iter().all(|(one, other)| {
            self.solver.is_impossible(vec![View::Exact.accepts(one), View::Exact.refuses(other)])
        })
    }

    fn change(&mut self, difference: Difference, is_safe: bool) -> Change {
        let Difference { path, mut message, nature, guard, .. } = difference;
        let focus = guard.filter(|_| !is_safe).map(|guard| receiver_view(self.side).refuses(guard));
        let witness = focus.map_or(Err(Lack::Impossible), |focus| self.witness(Some(focus)));
        let bump = match (&witness, nature) {
            (Ok(_), _) | (_, Nature::Removal) => Bump::Major,
            (Err(Lack::Undecided), _) => {
                message = format!("{message}, which {UNPROVED}");
                Bump::Major
            }
            (_, Nature::Annotation) => Bump::Patch,
            _ => Bump::Minor,
        };
        Change { witness: witness.ok(), ..Change::new(self.side, path, bump, message) }
    }

    /// A break that no single difference accounts for, in the validator's words.
    fn unlisted(&self, witness: Value) -> Change {
        let receiver = self.validators.as_ref().and_then(|[_, receiver]| receiver.as_ref());
        let path = receiver.and_then(|receiver| receiver.first_fault(&witness)).unwrap_or_default();
        let reason = receiver.and_then(|receiver| receiver.explain(&witness)).unwrap_or_default();
        let lead = if self.side == Side::Output { "it is no longer certain that" } else { "now" };
        Change {
            witness: Some(witness),
            ..Change::new(self.side, path, Bump::Major, format!("{lead} {reason}"))
        }
    }

    /// A safe edit that no difference accounts for.
    fn rewording(&mut self, is_only_change: bool) -> Option<Change> {
        let (bump, what) = match (self.allow_the_same_values(), self.side) {
            (true, _) if !is_only_change => return None,
            (true, _) => (Bump::Patch, "is written differently, and allows the same values"),
            (false, Side::Output) => (Bump::Minor, "changed, and returns nothing that it could not before"),
            (false, _) => (Bump::Minor, "changed, and accepts all that it did before"),
        };
        Some(Change::new(self.side, "", bump, format!("{} {what}", whole(self.side))))
    }
}

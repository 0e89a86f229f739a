//! Numbers within bounds. They are worked in fixed point, so that `0.3` is a multiple of `0.1`.

use std::cmp::Ordering;

use serde_json::{Number, Value};

use super::facts::{Fact, excluded};
use super::{Answer, Lack, Solver};
use crate::kinds::Kinds;
use crate::logic::{Bound, Term};

const DECIMALS: usize = 12;
const ONE: i128 = 10_i128.pow(DECIMALS as u32);
/// How many points of a grid are tried in each direction, beyond those that are ruled out by value.
const MOST_POINTS: usize = 200;

impl Solver {
    pub(super) fn number(&mut self, facts: &[Fact], kind: Kinds) -> Answer {
        let (mut bounds, mut divisors, mut avoided) = (Vec::new(), Vec::new(), Vec::new());
        for (claim, term) in facts {
            match (&**term, claim.holds) {
                (Term::Bound(bound), true) => bounds.push(bound.clone()),
                (Term::Bound(Bound { limit, is_upper, is_exclusive }), false) => {
                    bounds.push(Bound {
                        limit: limit.clone(),
                        is_upper: !is_upper,
                        is_exclusive: !is_exclusive,
                    });
                }
                (Term::MultipleOf(divisor), true) => divisors.extend(exact(divisor).filter(|it| *it > 0)),
                (Term::MultipleOf(divisor), false) => avoided.extend(exact(divisor).filter(|it| *it > 0)),
                _ => {}
            }
        }
        if kind == Kinds::INTEGER { &mut divisors } else { &mut avoided }.push(ONE);
        let limits = |is_upper| bounds.iter().filter(move |it| it.is_upper == is_upper).map(|it| &it.limit);
        let lower = limits(false).max_by(|left, right| compare(left, right));
        let upper = limits(true).min_by(|left, right| compare(left, right));
        if let Some((lower, _)) = lower.zip(upper).filter(|(lower, upper)| compare(lower, upper).is_ge()) {
            return self.pick(facts, [lower.clone().into()]);
        }
        let range = (lower.and_then(rounded), upper.and_then(rounded));
        let answer = if divisors.is_empty() {
            let steps =
                [ONE / 2].into_iter().chain((0..DECIMALS as u32).rev().map(|power| 10_i128.pow(power)));
            steps.into_iter().find_map(|step| self.on_grid(facts, step, range).ok()).ok_or(Lack::Undecided)
        } else {
            let step = divisors.into_iter().try_fold(1, least_common_multiple).ok_or(Lack::Undecided)?;
            if avoided.iter().any(|divisor| step % divisor == 0) {
                return Err(Lack::Impossible);
            }
            self.on_grid(facts, step, range)
        };
        if answer != Err(Lack::Undecided) {
            return answer;
        }
        // Limits that fixed point cannot hold may still show a value at or near them.
        let limits = bounds.iter().filter_map(|bound| bound.limit.as_f64());
        let near =
            limits.flat_map(|it| [it, it * 2.0, it / 2.0]).filter_map(Number::from_f64).map(Value::Number);
        self.pick(facts, near).or(answer)
    }

    /// Tries the multiples of `step`, outwards from the one nearest to 1.
    fn on_grid(
        &mut self,
        facts: &[Fact],
        step: i128,
        (lower, upper): (Option<i128>, Option<i128>),
    ) -> Answer {
        let first = lower.map_or(i128::MIN, |limit| limit.div_euclid(step));
        let last = upper.map_or(i128::MAX, |limit| limit.div_euclid(step).saturating_add(1));
        let start = 1.max(first).min(last);
        let most = MOST_POINTS + excluded(facts).count();
        let points = (start..=last).take(most).chain((first..start).rev().take(most));
        let mut is_complete = last.checked_sub(first).is_some_and(|span| span < most as i128);
        let mut fallback = None;
        for point in points {
            self.spend(8)?;
            let Some(number) = point.checked_mul(step).and_then(to_number) else {
                is_complete = false;
                continue;
            };
            match self.pick(facts, [number.clone().into()]) {
                Ok(value) if is_clear_to_floats(&number, facts) => return Ok(value),
                Ok(value) => fallback = fallback.or(Some(value)),
                Err(lack) => is_complete &= lack == Lack::Impossible,
            }
        }
        fallback.ok_or(if is_complete { Lack::Impossible } else { Lack::Undecided })
    }
}

/// Whether a validator that divides floating-point numbers reaches the same verdicts.
fn is_clear_to_floats(number: &Number, facts: &[Fact]) -> bool {
    facts.iter().all(|(claim, term)| match &**term {
        Term::MultipleOf(divisor) => divides_as_float(number, divisor) == claim.holds,
        _ => true,
    })
}

pub(super) fn is_within(number: &Number, bound: &Bound) -> bool {
    match compare(number, &bound.limit) {
        Ordering::Equal => !bound.is_exclusive,
        order => order.is_lt() == bound.is_upper,
    }
}

pub(super) fn is_multiple(number: &Number, divisor: &Number) -> bool {
    let remainder =
        exact(number).zip(exact(divisor)).and_then(|(number, divisor)| number.checked_rem(divisor));
    remainder.map_or_else(|| divides_as_float(number, divisor), |remainder| remainder == 0)
}

fn divides_as_float(number: &Number, divisor: &Number) -> bool {
    (float(number) / float(divisor)).fract() == 0.0
}

fn compare(left: &Number, right: &Number) -> Ordering {
    // Large integers can differ where their floats do not.
    let whole = |number: &Number| number.as_i128().unwrap_or(float(number) as i128);
    float(left).partial_cmp(&float(right)).unwrap_or(Ordering::Equal).then(whole(left).cmp(&whole(right)))
}

fn float(number: &Number) -> f64 {
    number.as_f64().unwrap_or_default()
}

fn rounded(number: &Number) -> Option<i128> {
    match number.as_i128() {
        Some(whole) => whole.checked_mul(ONE),
        None => {
            // The shortest digits that identify a float are the decimal that its author wrote.
            let digits = float(number).to_string();
            let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
            format!("{whole}{fraction:0<DECIMALS$.DECIMALS$}").parse().ok()
        }
    }
}

fn exact(number: &Number) -> Option<i128> {
    rounded(number).filter(|fixed| to_number(*fixed).is_some_and(|back| compare(&back, number).is_eq()))
}

/// `None` if JSON numbers, as they are read, cannot hold the value.
fn to_number(fixed: i128) -> Option<Number> {
    if fixed % ONE == 0 {
        return Number::from_i128(fixed / ONE);
    }
    let number = Number::from_f64(format!("{fixed}e-{DECIMALS}").parse().ok()?)?;
    (rounded(&number) == Some(fixed)).then_some(number)
}

fn least_common_multiple(left: i128, right: i128) -> Option<i128> {
    let (mut divisor, mut remainder) = (left, right);
    while remainder != 0 {
        (divisor, remainder) = (remainder, divisor % remainder);
    }
    (left / divisor).checked_mul(right)
}

//! Decides whether one type extends another, and fills the holes that `infer` leaves.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::TypeScript;
use crate::types::definitions::Lowering;
use crate::types::intersect::{intersect, is_within};
use crate::types::model::{Function, Kind, Object, Others, Tuple, Type};

pub(super) type Holes = IndexMap<String, Type>;

pub(super) struct Matcher<'t, 'a> {
    pub typescript: &'t TypeScript<'a>,
    holes: Holes,
    /// The pairs of references being compared. Meeting one again proves nothing against it.
    assumed: FxHashSet<(usize, usize)>,
    fault: Option<Type>,
}

impl<'a> TypeScript<'a> {
    /// What fills the holes, if `source` extends `target`. The error is a part that is unresolved.
    pub(super) fn assignable(&self, source: &Type, target: &Type) -> Result<Option<Holes>, Type> {
        let mut matcher =
            Matcher { typescript: self, holes: Holes::new(), assumed: FxHashSet::default(), fault: None };
        if matcher.extends(source, target) {
            return Ok(Some(matcher.holes));
        }
        matcher.fault.map_or(Ok(None), Err)
    }
}

impl Matcher<'_, '_> {
    pub(super) fn extends(&mut self, source: &Type, target: &Type) -> bool {
        let typescript = self.typescript;
        let pair = match (&source.kind, &target.kind) {
            (Kind::Defined(source), Kind::Defined(target)) => Some((*source, *target)),
            _ => None,
        };
        if source == target || pair.is_some_and(|pair| !self.assumed.insert(pair)) {
            return true;
        }
        let holds = typescript.nested(|| {
            let targets = typescript.alternatives(target);
            if let [Type { kind: Kind::Hole(hole), .. }] = &targets[..] {
                return self.extends(source, &hole.1) && self.fill(&hole.0, source, false);
            }
            // Holes come last, so that they take only what no other member does.
            let (holes, shapes): (Vec<_>, Vec<_>) =
                targets.iter().partition(|it| matches!(it.kind, Kind::Hole(_)));
            let has = |value: bool| targets.iter().any(|target| target.as_literal() == Some(&value.into()));
            let sources = typescript.alternatives(source);
            typescript.definitions.search(sources.len() * targets.len())
                && sources.iter().all(|source| {
                    source.kind == Kind::Boolean && has(true) && has(false)
                        || shapes.iter().any(|target| self.shape_extends(source, target))
                        || holes.iter().any(|hole| self.extends(source, hole))
                })
        });
        pair.map(|pair| self.assumed.remove(&pair));
        holds.unwrap_or(false)
    }

    /// Several candidates for a hole make a union, or an intersection where they are parameters.
    fn fill(&mut self, name: &str, ty: &Type, is_parameter: bool) -> bool {
        let both = self.holes.get(name).map(|known| match is_parameter {
            true => intersect(self.typescript, known, ty),
            false => Type::union([known.clone(), ty.clone()]),
        });
        self.holes.insert(name.to_owned(), both.unwrap_or_else(|| ty.clone()));
        true
    }

    fn shape_extends(&mut self, source: &Type, target: &Type) -> bool {
        match (&source.kind, &target.kind) {
            (_, Kind::Any) => true,
            (Kind::Unresolved(_), _) | (_, Kind::Unresolved(_)) => {
                // No type of data extends one that JSON cannot hold, such as `Map` or `symbol`.
                let unknown = if source.is_unresolved() { source } else { target };
                let is_known =
                    matches!(&unknown.kind, Kind::Unresolved(it) if it.message.ends_with("no JSON form"));
                self.fault = self.fault.take().or((!is_known).then(|| unknown.clone()));
                false
            }
            (Kind::Object(source), Kind::Object(target)) => {
                self.typescript.definitions.search(source.properties.len() * target.properties.len())
                    && self.object_extends(source, target)
            }
            (Kind::Null | Kind::Absent | Kind::Any, Kind::Object(_)) => false,
            (_, Kind::Object(object)) => {
                let is_compound = matches!(source.kind, Kind::Array(_) | Kind::Tuple(_) | Kind::Function(_));
                **object == Object::default() || is_compound && target.kind == Type::any_object().kind
            }
            (Kind::Array(source), Kind::Array(target)) => self.extends(source, target),
            (Kind::Tuple(source), Kind::Array(target)) => self.extends(&source.element(), target),
            (Kind::Tuple(source), Kind::Tuple(target)) => self.tuple_extends(source, target),
            (Kind::Function(source), Kind::Function(target)) => self.function_extends(source, target),
            (Kind::Literal(value), Kind::Template(parts)) => {
                value.as_str().is_some_and(|text| self.text_extends(text, parts))
            }
            // `Date` is a string with a format here, and a plain string does not extend it.
            (_, Kind::String) if target.keywords.get("format").is_some() => {
                source.keywords.get("format") == target.keywords.get("format")
            }
            (source, target) => is_within(source, target),
        }
    }

    fn object_extends(&mut self, source: &Object, target: &Object) -> bool {
        let has_properties = target.properties.iter().all(|wanted| match source.get(&wanted.name) {
            Some(found) if wanted.optional => self.extends(&found.value, &wanted.read()),
            Some(found) => !found.optional && self.extends(&found.value, &wanted.value),
            None => wanted.optional,
        });
        let Others::Typed { key, value } = &target.others else { return has_properties };
        let others = if let Others::Typed { value, .. } = &source.others { Some(value) } else { None };
        let values =
            Type::union(source.properties.iter().map(|property| &property.value).chain(others).cloned());
        if let Kind::Hole(hole) = &key.kind {
            self.fill(&hole.0, &self.typescript.keys(&source.clone().into()), false);
        }
        has_properties && self.extends(&values, value)
    }

    fn tuple_extends(&mut self, source: &Tuple, target: &Tuple) -> bool {
        let mut pairs = source.items.iter().zip(&target.items);
        if source.required < target.required || !pairs.all(|(source, target)| self.extends(source, target)) {
            return false;
        }
        let items = source.items.get(target.items.len()..).unwrap_or_default().to_vec();
        let mut left = Tuple {
            required: source.required.saturating_sub(target.items.len()),
            items,
            rest: source.rest.clone(),
        };
        let Some(mut rest) = target.rest.as_ref() else { return left == Tuple::default() };
        // The last element of `[...infer Rest, infer Last]` was joined to the rest.
        if let (Kind::Union(parts), true) = (&rest.kind, target.required > target.items.len()) {
            left.required = left.required.saturating_sub(1);
            if !left.items.pop().is_some_and(|last| self.extends(&last, &parts[parts.len() - 1])) {
                return false;
            }
            rest = &parts[0];
        }
        let left = if matches!(rest.kind, Kind::Hole(_)) { left.into() } else { left.element() };
        self.extends(&left, rest)
    }

    fn function_extends(&mut self, source: &Function, target: &Function) -> bool {
        if let Some(Kind::Hole(hole)) = target.rest.as_ref().map(|rest| &rest.kind) {
            self.fill(&hole.0, &source.arguments().into(), false);
        }
        let takes =
            source.parameters.iter().zip(&target.parameters).all(|(taken, given)| match &given.value.kind {
                Kind::Hole(hole) => self.fill(&hole.0, &taken.value, true),
                _ => given.value.kind == Kind::Any || self.extends(&given.value, &taken.value),
            });
        takes && (target.returns.kind == Kind::Absent || self.extends(&source.returns, &target.returns))
    }
}

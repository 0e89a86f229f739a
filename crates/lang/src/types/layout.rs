//! Decides which definitions are written in place and which go under `$defs`.

use heck::ToUpperCamelCase;
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::definitions::Lowering;
use super::model::{Kind, Others, Type};

/// A type that is used more than once is repeated if it has at most this many parts.
const MAX_REPEATED_SIZE: usize = 12;
/// A named type that nests deeper than this is set apart.
const MAX_INLINE_HEIGHT: usize = 12;

#[derive(Clone, Copy, Default)]
struct Extent {
    size: usize,
    height: usize,
}

#[derive(Default)]
struct Visit {
    uses: usize,
    /// Whether it is recursive or too deep, and so cannot be written in place.
    is_apart: bool,
    /// Unknown until the visit is over.
    extent: Option<Extent>,
}

/// The name under `$defs` of each definition that needs one, in the order in which they are met.
pub fn set_apart<'a>(lowering: &impl Lowering<'a>, root: &Type) -> IndexMap<usize, String> {
    let mut visits = IndexMap::new();
    measure(lowering, root, &mut visits);
    // The root is written in place, so it needs a name only if something refers back to it.
    if matches!(root.kind, Kind::Defined(_))
        && let Some((_, visit)) = visits.first_mut()
    {
        visit.is_apart &= visit.uses > 1;
    }
    let mut taken = FxHashSet::default();
    let mut counts = FxHashMap::<String, usize>::default();
    let mut names = IndexMap::new();
    for (id, visit) in visits {
        let size = visit.extent.unwrap_or_default().size;
        if !(visit.is_apart || visit.uses > 1 && size > MAX_REPEATED_SIZE) {
            continue;
        }
        // This finds a type that is a member of itself, on which a validator would never finish.
        lowering.alternatives(&Kind::Defined(id).into());
        let base = definition_name(&lowering.definitions().name(id));
        let count = counts.entry(base.clone()).or_insert(1);
        let mut name = base.clone();
        while !taken.insert(name.clone()) {
            *count += 1;
            name = format!("{base}{count}");
        }
        names.insert(id, name);
    }
    names
}

/// A name that needs no escaping in a `$ref`.
fn definition_name(written: &str) -> String {
    let is_plain = written.starts_with(char::is_uppercase) && written.chars().all(char::is_alphanumeric);
    let mut name = if is_plain { written.to_owned() } else { written.to_upper_camel_case() };
    name.retain(|char| char.is_ascii_alphanumeric());
    if name.is_empty() { "Type".to_owned() } else { name }
}

fn measure<'a>(lowering: &impl Lowering<'a>, ty: &Type, visits: &mut IndexMap<usize, Visit>) -> Extent {
    let mut extent = Extent { size: 1, height: 1 };
    let mut add = |part: &Type| {
        let inner = lowering.nested(|| measure(lowering, part, visits)).unwrap_or_default();
        extent.size = extent.size.saturating_add(inner.size);
        extent.height = extent.height.max(inner.height + 1);
    };
    match &ty.kind {
        Kind::Defined(id) => return measure_definition(lowering, *id, visits),
        Kind::Array(item) => add(item),
        Kind::Union(members) => members.iter().for_each(add),
        Kind::Tuple(tuple) => tuple.items.iter().chain(&tuple.rest).for_each(add),
        Kind::Object(object) => {
            object.properties.iter().for_each(|property| add(&property.value));
            if let Others::Typed { value, .. } = &object.others {
                add(value);
            }
        }
        _ => {}
    }
    extent
}

fn measure_definition<'a>(
    lowering: &impl Lowering<'a>,
    id: usize,
    visits: &mut IndexMap<usize, Visit>,
) -> Extent {
    let body = lowering.body(id);
    let measure_body =
        |visits: &mut _| lowering.nested(|| measure(lowering, &body, visits)).unwrap_or_default();
    // Another name for a type is never set apart, so each of its uses counts for that type.
    if let Kind::Defined(_) = body.kind {
        return measure_body(visits);
    }
    let visit = visits.entry(id).or_default();
    visit.uses += 1;
    if visit.uses > 1 {
        visit.is_apart |= visit.extent.is_none();
    } else {
        let extent = measure_body(visits);
        let visit = visits.entry(id).or_default();
        visit.is_apart |= extent.height > MAX_INLINE_HEIGHT;
        visit.extent = Some(extent);
    }
    let visit = &visits[&id];
    visit.extent.filter(|_| !visit.is_apart).unwrap_or(Extent { size: 1, height: 1 })
}

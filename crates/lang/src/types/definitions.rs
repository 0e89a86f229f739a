//! Types that are lowered on first use, which is what lets them refer to themselves, and the limits on lowering.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use skillquay_model::Side;

use super::model::{Kind, Object, Origin, Property, Type};

/// How deep the references among types and constants may go.
pub const MAX_DEPTH: usize = 1_000;
/// How much work one signature may take, counted roughly in types visited.
pub const MAX_STEPS: usize = 500_000;

/// What a definition is an instance of.
#[derive(PartialEq, Eq, Hash)]
pub struct Instance {
    /// The address of its declaration in the syntax tree.
    declaration: usize,
    side: Side,
    arguments: Vec<Type>,
}

impl Instance {
    pub fn of<T>(declaration: &T, side: Side, arguments: &[Type]) -> Self {
        Self { declaration: std::ptr::from_ref(declaration).addr(), side, arguments: arguments.to_vec() }
    }
}

enum State<'a, L> {
    Pending(Box<dyn FnOnce(&L) -> Type + 'a>),
    Running,
    Done(Type),
}

struct Definition<'a, L> {
    name: Rc<str>,
    origin: Option<Origin>,
    state: State<'a, L>,
}

pub struct Definitions<'a, L> {
    entries: RefCell<Vec<Definition<'a, L>>>,
    instances: RefCell<FxHashMap<Instance, usize>>,
    shared: RefCell<FxHashMap<Type, usize>>,
    depth: Cell<usize>,
    steps: Cell<usize>,
}

impl<L> Default for Definitions<'_, L> {
    fn default() -> Self {
        Self {
            entries: RefCell::default(),
            instances: RefCell::default(),
            shared: RefCell::default(),
            depth: Cell::new(0),
            steps: Cell::new(0),
        }
    }
}

impl<'a, L> Definitions<'a, L> {
    fn push(&self, name: &str, origin: Option<Origin>, state: State<'a, L>) -> usize {
        let mut entries = self.entries.borrow_mut();
        entries.push(Definition { name: name.into(), origin, state });
        entries.len() - 1
    }

    pub fn name(&self, id: usize) -> Rc<str> {
        self.entries.borrow()[id].name.clone()
    }

    pub fn origin(&self, id: usize) -> Option<Origin> {
        self.entries.borrow()[id].origin.clone()
    }

    /// The named type that was met last, which is the one to blame when a limit is passed.
    pub fn latest(&self) -> Option<Origin> {
        self.entries.borrow().iter().rev().find_map(|entry| entry.origin.clone())
    }

    /// Counts work, and says whether there is room for it.
    pub fn spend(&self, steps: usize) -> bool {
        self.steps.set(self.steps.get().saturating_add(steps));
        !self.is_exhausted()
    }

    /// Counts a search through a list, so that searching a huge one for each of its items stops.
    pub fn search(&self, length: usize) -> bool {
        self.spend(length / 64)
    }

    pub fn exhaust(&self) {
        self.spend(MAX_STEPS + 1);
    }

    pub fn is_exhausted(&self) -> bool {
        self.steps.get() > MAX_STEPS
    }
}

/// A reader of one language. The provided methods are what all languages have in common.
pub trait Lowering<'a>: Sized {
    fn definitions(&self) -> &Definitions<'a, Self>;

    /// Runs one level of a recursion. Once a limit is passed, nothing runs any more.
    fn nested<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let definitions = self.definitions();
        let depth = definitions.depth.get();
        if depth >= MAX_DEPTH {
            definitions.exhaust();
        }
        if !definitions.spend(1) {
            return None;
        }
        definitions.depth.set(depth + 1);
        let result = stacker::maybe_grow(256 * 1024, 2 * 1024 * 1024, work);
        definitions.depth.set(depth);
        Some(result)
    }

    /// [`Self::nested`] for types. What it gives past a limit is never used.
    fn nested_type(&self, work: impl FnOnce() -> Type) -> Type {
        self.nested(work).unwrap_or_else(|| Kind::Never.into())
    }

    fn defer(&self, name: &str, origin: Option<Origin>, lower: impl FnOnce(&Self) -> Type + 'a) -> Type {
        Kind::Defined(self.definitions().push(name, origin, State::Pending(Box::new(lower)))).into()
    }

    /// Like [`Self::defer`], but each instance of a declaration is lowered once.
    fn define(
        &self,
        instance: Instance,
        name: &str,
        at: Origin,
        lower: impl FnOnce(&Self) -> Type + 'a,
    ) -> Type {
        let definitions = self.definitions();
        let mut instances = definitions.instances.borrow_mut();
        let add = || definitions.push(name, Some(at), State::Pending(Box::new(lower)));
        Kind::Defined(*instances.entry(instance).or_insert_with(add)).into()
    }

    /// Turns a compound type into a reference, so that a generic which doubles its argument stays small.
    fn share(&self, ty: Type) -> Type {
        if !matches!(
            ty.kind,
            Kind::Array(_) | Kind::Tuple(_) | Kind::Object(_) | Kind::Union(_) | Kind::Function(_)
        ) {
            return ty;
        }
        let definitions = self.definitions();
        let mut shared = definitions.shared.borrow_mut();
        let add = |ty: &Type| definitions.push("", None, State::Done(ty.clone()));
        Kind::Defined(*shared.entry(ty).or_insert_with_key(add)).into()
    }

    fn body(&self, id: usize) -> Type {
        let definitions = self.definitions();
        let state = std::mem::replace(&mut definitions.entries.borrow_mut()[id].state, State::Running);
        let body = match state {
            State::Done(body) => body,
            State::Pending(lower) => self.nested_type(|| lower(self)),
            State::Running => return circular(&definitions.name(id), definitions.origin(id)),
        };
        definitions.entries.borrow_mut()[id].state = State::Done(body.clone());
        body
    }

    /// Adds a property to an object. One of the same name is replaced where it stands.
    fn put(&self, object: &mut Object, property: Property) {
        if self.definitions().search(object.properties.len()) {
            match object.properties.iter_mut().find(|known| known.name == property.name) {
                Some(known) => *known = property,
                None => object.properties.push(property),
            }
        }
    }

    /// Follows references until a shape is reached.
    fn expand(&self, ty: &Type) -> Type {
        match ty.kind {
            Kind::Defined(id) => self.nested_type(|| self.expand(&self.body(id)).under(&ty.keywords)),
            _ => ty.clone(),
        }
    }

    /// The shapes that a value may have: the members of a union, or else the type itself.
    fn alternatives(&self, ty: &Type) -> Vec<Type> {
        let mut found = Vec::new();
        collect_alternatives(self, ty, &mut found);
        found
    }

    /// Applies `change` to each alternative, and passes on those that are unresolved.
    fn map_alternatives(&self, ty: &Type, mut change: impl FnMut(Type) -> Type) -> Type {
        let members = self.alternatives(ty).into_iter();
        Type::union(members.map(|member| if member.is_unresolved() { member } else { change(member) }))
    }

    /// Takes some kinds of value out of a union. A type without them keeps its name.
    fn without(&self, ty: &Type, kinds: &[Kind]) -> Type {
        let mut members = self.alternatives(ty);
        let count = members.len();
        members.retain(|member| !kinds.contains(&member.kind));
        if members.len() == count {
            return ty.clone();
        }
        Type::union(members).under(&self.expand(ty).keywords.annotations())
    }
}

fn collect_alternatives<'a>(lowering: &impl Lowering<'a>, ty: &Type, found: &mut Vec<Type>) {
    let expanded = lowering.expand(ty);
    match &expanded.kind {
        Kind::Never => {}
        Kind::Union(members) => {
            let assertions = expanded.keywords.assertions();
            for member in members.iter() {
                lowering.nested(|| collect_alternatives(lowering, &member.clone().under(&assertions), found));
            }
        }
        _ => found.push(expanded),
    }
}

fn circular(name: &str, origin: Option<Origin>) -> Type {
    let message = format!("`{name}` is defined in terms of itself");
    let help = "refer to it only from inside a property or a list";
    origin.map_or_else(|| Kind::Never.into(), |origin| origin.unresolved(message, help))
}

//! Builds tuples from elements and from other tuples.

use super::definitions::Lowering;
use super::model::{Kind, Origin, Tuple, Type};

impl Tuple {
    /// JSON Schema cannot count from the end, so what follows a rest element joins it.
    pub fn push(&mut self, item: Type, is_required: bool) {
        self.required += usize::from(is_required);
        match self.rest.take() {
            Some(rest) => self.rest = Some(Type::union([rest, item])),
            None => self.items.push(item),
        }
    }

    /// Appends the elements of a tuple or an array. The error is the type to use in its place.
    pub fn spread<'a>(&mut self, lowering: &impl Lowering<'a>, list: &Type, at: &Origin) -> Result<(), Type> {
        let list = lowering.expand(list);
        let rest = match &list.kind {
            Kind::Tuple(tuple) if lowering.definitions().spend(tuple.items.len() * 8) => {
                let required = self.required + tuple.required;
                tuple.items.iter().for_each(|item| self.push(item.clone(), false));
                self.required = required;
                tuple.rest.clone()
            }
            Kind::Array(item) => Some(Type::clone(item)),
            Kind::Any | Kind::Hole(_) => Some(list),
            Kind::Unresolved(_) => return Err(list),
            _ => return Err(at.unresolved("only a tuple or a list can be spread", "write out the elements")),
        };
        self.rest =
            self.rest.take().into_iter().chain(rest).reduce(|first, second| Type::union([first, second]));
        Ok(())
    }

    /// What any one element may be.
    pub fn element(&self) -> Type {
        Type::union(self.items.iter().chain(&self.rest).cloned())
    }
}

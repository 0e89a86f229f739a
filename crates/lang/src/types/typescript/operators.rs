//! The operators on object types: `keyof`, indexing, picking and extending.

use std::rc::Rc;

use super::TypeScript;
use crate::types::definitions::Lowering;
use crate::types::model::{Kind, Object, Origin, Others, Property, Type};

impl Property {
    /// What reading the property gives.
    pub(super) fn read(&self) -> Type {
        if self.optional { self.value.clone().or(Kind::Absent) } else { self.value.clone() }
    }

    /// Keys that look like numbers are nearly always written as numbers.
    pub(super) fn key(&self) -> Type {
        match self.name.parse::<u32>() {
            Ok(number) if number.to_string() == self.name => Type::literal(number),
            _ => Type::literal(self.name.as_str()),
        }
    }
}

impl<'a> TypeScript<'a> {
    /// The properties that every value of a type has. The error is the type, if it is no object.
    pub(super) fn as_object(&self, ty: &Type) -> Result<Rc<Object>, Type> {
        let objects = self.alternatives(ty).into_iter().map(|shape| match shape.kind {
            Kind::Object(object) if self.definitions.spend(object.properties.len()) => Ok(object),
            _ => Err(shape),
        });
        let common = |first: Rc<Object>, second: Rc<Object>| {
            let shared = first.properties.iter().filter_map(|property| {
                let other = self
                    .definitions
                    .search(second.properties.len())
                    .then(|| second.get(&property.name))??;
                let value = Type::union([property.value.clone(), other.value.clone()]);
                Some(Property {
                    value: self.share(value),
                    optional: property.optional || other.optional,
                    ..property.clone()
                })
            });
            Rc::new(Object { properties: shared.collect(), others: Others::Ignored })
        };
        Ok(objects.collect::<Result<Vec<_>, _>>()?.into_iter().reduce(common).unwrap_or_default())
    }

    pub(super) fn extend(&self, object: &mut Object, more: &Object) {
        more.properties.iter().for_each(|property| self.put(object, property.clone()));
        if more.others != Others::Ignored {
            object.others = more.others.clone();
        }
    }

    pub(super) fn keys(&self, ty: &Type) -> Type {
        match self.as_object(ty) {
            Ok(object) => {
                let others =
                    if let Others::Typed { key, .. } = &object.others { Some(key.clone()) } else { None };
                Type::union(object.properties.iter().map(Property::key).chain(others))
            }
            Err(other) => match other.kind {
                Kind::Unresolved(_) => other,
                Kind::Any => Kind::String.into(),
                Kind::Array(_) | Kind::Tuple(_) => Kind::Number.into(),
                _ => Kind::Never.into(),
            },
        }
    }

    /// `Owner[Index]`.
    pub(super) fn indexed(&self, owner: &Type, index: &Type, at: &Origin) -> Type {
        self.map_alternatives(owner, |shape| {
            self.map_alternatives(index, |key| {
                let name = key.as_key();
                let found = match (&shape.kind, name.as_deref()) {
                    (Kind::Object(object), Some(name)) if let Some(property) = object.get(name) => {
                        Some(property.read())
                    }
                    (Kind::Any, _) | (_, Some("_type" | "_input" | "_output")) => Some(shape.clone()),
                    (Kind::Object(object), _) if let Others::Typed { value, .. } = &object.others => {
                        Some(value.clone())
                    }
                    (Kind::Tuple(tuple), Some("length")) if tuple.rest.is_none() => {
                        Some(Type::union((tuple.required..=tuple.items.len()).map(Type::literal)))
                    }
                    (Kind::Array(_) | Kind::Tuple(_) | Kind::String, Some("length")) => {
                        Some(Kind::Number.into())
                    }
                    (Kind::Array(item), _) => Some(Type::clone(item)),
                    (Kind::Tuple(tuple), None) => Some(tuple.element()),
                    (Kind::Tuple(tuple), Some(name)) => {
                        name.parse().ok().and_then(|index: usize| match tuple.items.get(index) {
                            Some(item) if index >= tuple.required => Some(item.clone().or(Kind::Absent)),
                            item => item.or(tuple.rest.as_ref()).cloned(),
                        })
                    }
                    _ => None,
                };
                found.unwrap_or_else(|| {
                    let message =
                        format!("this type has no property `{}`", name.as_deref().unwrap_or("of that kind"));
                    at.unresolved(message, "name one of the properties that it declares")
                })
            })
        })
    }

    /// An object with the properties that `change` gives for those of another.
    pub(super) fn reshaped(&self, ty: &Type, change: impl FnMut(&Property) -> Option<Property>) -> Type {
        match self.as_object(ty) {
            Ok(object) => Object {
                properties: object.properties.iter().filter_map(change).collect(),
                others: object.others.clone(),
            }
            .into(),
            Err(other) => other,
        }
    }

    /// A property that is optional, or one that must be there even if its type says `undefined`.
    pub(super) fn with_presence(&self, property: &Property, optional: bool) -> Property {
        let value = property.value.clone();
        if optional || !matches!(value.kind, Kind::Union(_) | Kind::Defined(_)) {
            return Property { optional, ..property.clone() };
        }
        Property {
            optional,
            value: self.defer(&property.name, None, move |it| it.without(&value, &[Kind::Absent])),
            ..property.clone()
        }
    }

    /// A property for each key that is a literal, and a map for the others.
    pub(super) fn record(&self, keys: &Type, mut value_at: impl FnMut(&Type) -> Type) -> Type {
        let (mut object, mut open) = (Object::default(), Vec::new());
        for key in self.alternatives(keys) {
            match key.as_key() {
                Some(name) => self.put(&mut object, Property::new(name, value_at(&key))),
                None => open.push(key),
            }
        }
        if !open.is_empty() {
            // `string | symbol` is how all keys are spelled.
            let key = open
                .iter()
                .find(|key| key.kind == Kind::String)
                .cloned()
                .unwrap_or_else(|| Type::union(open));
            object.others = Others::Typed { value: value_at(&key), key };
        }
        object.into()
    }
}

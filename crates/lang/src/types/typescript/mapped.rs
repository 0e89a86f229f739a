//! Mapped and conditional types.

use oxc::ast::ast::{
    TSConditionalType, TSMappedType, TSMappedTypeModifierOperator, TSType, TSTypeName, TSTypeOperatorOperator,
};

use super::{Scope, TypeScript};
use crate::types::definitions::Lowering;
use crate::types::model::{Kind, Object, Others, Property, Tuple, Type};

impl<'a> TypeScript<'a> {
    /// The alternatives of a type as TypeScript counts them, with `boolean` as two.
    pub(super) fn members(&self, ty: &Type) -> Vec<Type> {
        let mut members = self.alternatives(ty);
        if let Some(index) = members.iter().position(|member| member.kind == Kind::Boolean) {
            members.splice(index..=index, [true, false].map(Type::literal));
        }
        members
    }

    /// Lowers something once for each member of a union, if `written` is a bare type parameter.
    fn distributed(
        &self,
        scope: &Scope<'a>,
        written: &'a TSType<'a>,
        lower: impl Fn(&Scope<'a>, &Type) -> Type,
    ) -> Type {
        let ty = self.lower(scope, written);
        let parameter = match written {
            TSType::TSTypeReference(it) if let TSTypeName::IdentifierReference(it) = &it.type_name => {
                Some(it.name.as_str())
            }
            _ => None,
        };
        let Some(name) = parameter.filter(|name| scope.variable(name).is_some()) else {
            return lower(scope, &ty);
        };
        let members = self.members(&ty);
        if members.len() == 1 {
            return lower(scope, &ty);
        }
        Type::union(members.into_iter().map(|member| {
            let member = self.share(member);
            lower(&scope.with(name, member.clone()), &member)
        }))
    }

    pub(super) fn conditional(&self, scope: &Scope<'a>, written: &'a TSConditionalType<'a>) -> Type {
        self.distributed(scope, &written.check_type, |scope, checked| {
            match self.assignable(checked, &self.lower(scope, &written.extends_type)) {
                Ok(Some(holes)) => {
                    let scope = holes
                        .into_iter()
                        .fold(scope.clone(), |scope, (name, ty)| scope.with(&name, self.share(ty)));
                    self.lower(&scope, &written.true_type)
                }
                Ok(None) => self.lower(scope, &written.false_type),
                Err(fault) => fault,
            }
        })
    }

    pub(super) fn mapped(&self, scope: &Scope<'a>, written: &'a TSMappedType<'a>) -> Type {
        match &written.constraint {
            TSType::TSTypeOperatorType(keys) if keys.operator == TSTypeOperatorOperator::Keyof => self
                .distributed(scope, &keys.type_annotation, |scope, source| {
                    self.mapped_shape(scope, written, source)
                }),
            keys => {
                let keys = self.lower(scope, keys);
                // With `as`, the mapping may go over members that are not keys themselves.
                let members = self.alternatives(&keys).into_iter().map(|key| (self.share(key), None));
                self.mapped_object(scope, written, members)
            }
        }
    }

    /// A mapping over `keyof` keeps the shape of its source: an array stays an array, a string a string.
    fn mapped_shape(&self, scope: &Scope<'a>, written: &'a TSMappedType<'a>, source: &Type) -> Type {
        let element = |key: Type| self.mapped_value(scope, written, &key, "Item");
        let shape = match self.as_object(source) {
            Ok(object) => {
                let own = object.properties.iter().map(|property| (property.key(), Some(property)));
                let others =
                    if let Others::Typed { key, .. } = &object.others { Some(key.clone()) } else { None };
                return self.mapped_object(scope, written, own.chain(others.map(|key| (key, None))));
            }
            Err(shape) => shape,
        };
        match &shape.kind {
            Kind::Array(_) => Type::array(element(Kind::Number.into())).under(&shape.keywords),
            Kind::Tuple(tuple) => {
                let items: Vec<_> =
                    (0..tuple.items.len()).map(|index| element(Type::literal(index))).collect();
                let required = optionality(written)
                    .map_or(tuple.required, |optional| if optional { 0 } else { items.len() });
                Tuple {
                    rest: tuple.rest.as_ref().map(|_| element(Type::literal(items.len()))),
                    items,
                    required,
                }
                .into()
            }
            Kind::Any => Type::map(Kind::String.into(), element(Kind::String.into())),
            _ => shape,
        }
    }

    /// Each key comes with the property that it names in the source, if there is one.
    fn mapped_object<'p>(
        &self,
        scope: &Scope<'a>,
        written: &'a TSMappedType<'a>,
        keys: impl Iterator<Item = (Type, Option<&'p Property>)>,
    ) -> Type {
        let names = |key: &Type| match &written.name_type {
            Some(name) => self.alternatives(&self.lower(&scope.with(&written.key.name, key.clone()), name)),
            None => vec![key.clone()],
        };
        let mut object = Object::default();
        for (key, property) in keys {
            for name in names(&key) {
                let Some(name) = name.as_key() else {
                    object.others =
                        Others::Typed { key: name, value: self.mapped_value(scope, written, &key, "Entry") };
                    continue;
                };
                // Only `as` can give two keys the same name.
                let known = written
                    .name_type
                    .as_ref()
                    .and_then(|_| object.get(&name))
                    .map(|known| known.value.clone());
                let value =
                    Type::union(known.into_iter().chain([self.mapped_value(scope, written, &key, &name)]));
                let (optional, origin) =
                    property.map_or((false, None), |it| (it.optional, it.origin.clone()));
                let property = Property { optional, origin, ..Property::new(name, value) };
                self.put(
                    &mut object,
                    optionality(written)
                        .map_or(property.clone(), |optional| self.with_presence(&property, optional)),
                );
            }
        }
        object.into()
    }

    fn mapped_value(&self, scope: &Scope<'a>, written: &'a TSMappedType<'a>, key: &Type, name: &str) -> Type {
        let value = written.type_annotation.as_ref();
        value.map_or(Kind::Any.into(), |value| {
            self.lazy(&scope.with(&written.key.name, key.clone()), value, name)
        })
    }
}

/// Whether a mapping makes its properties optional or required, if it does either.
fn optionality(written: &TSMappedType<'_>) -> Option<bool> {
    written.optional.map(|modifier| modifier != TSMappedTypeModifierOperator::Minus)
}

//! Works out the values of an enum's members.

use oxc::ast::ast::TSEnumDeclaration;

use super::blocks::{Entry, Item};
use super::value::{Field, Record, Value};
use super::{Scope, TypeScript};
use crate::types::constants;

impl<'a> TypeScript<'a> {
    /// The members of an enum, from all of its declarations.
    pub(super) fn enumeration(&self, home: &Scope<'a>, entries: &[Entry<'a>]) -> Record<'a> {
        let mut members = Record::default();
        for entry in entries {
            if let Item::Enum(declaration) = entry.item {
                self.add_enum(home.clone(), declaration, &mut members);
            }
        }
        members
    }

    fn add_enum(
        &self,
        mut scope: Scope<'a>,
        declaration: &'a TSEnumDeclaration<'a>,
        members: &mut Record<'a>,
    ) {
        let mut next = Some(0.into());
        for member in &declaration.body.members {
            let (name, origin) = (member.id.static_name().as_str(), scope.origin(member.span));
            // A member may be computed from those before it, by their names alone or as `Enum.Member`.
            let is_computed = member.initializer.as_ref().is_some_and(|it| !it.is_literal());
            if is_computed && self.definitions.spend(members.len() / 8) {
                scope.locals.retain(|(known, _)| *known != declaration.id.name.as_str());
                scope.locals.push((declaration.id.name.as_str(), Value::Record(members.clone().into())));
            }
            let value =
                member.initializer.as_ref().map_or(next.take(), |it| self.json(&self.evaluate(&scope, it)));
            next = value.as_ref().and_then(|value| constants::apply("+", value, &1.into()));
            let value =
                value.map_or_else(|| Value::Unknown(origin.not_constant(&format!("`{name}`"))), Value::Data);
            scope.locals.push((name, value.clone()));
            members.insert(
                name.to_owned(),
                Field { value, origin, description: scope.comment(member.span.start).description },
            );
        }
    }
}

//! Which API means what: one table for each language.

mod effect;
mod python;
mod python_packages;
mod rust;
mod script;
mod script_packages;

use std::sync::LazyLock;

use oxc::allocator::Allocator;
use rustc_hash::FxHashMap;
use skillquay_model::Language;

pub(super) use self::effect::{Effect, Power, Slot, Test};

/// The member that stands for a key which is computed at run time.
pub(super) const COMPUTED: &str = "?";
/// The member that lists methods so distinctive that they count on an object of unknown type.
pub(super) const ANY_OBJECT: &str = "~";
/// The member that stands for every name not listed.
const OTHERS: &str = "*";

/// Owners, their members, and what those do. Both are lists of names between spaces; with no
/// members, the effects are the owners' own. A class and its instances are one entry.
type Row = (&'static str, &'static str, &'static [Effect]);

#[derive(Default)]
pub(super) struct Entry {
    pub(super) effects: &'static [Effect],
    /// Whether it, or anything below it, can show a capability or an import.
    pub(super) is_lead: bool,
    members: FxHashMap<&'static str, Entry>,
}

struct Table {
    root: Entry,
    /// The owner of the names that need no import.
    globals: &'static str,
}

/// An entry of a table, as the code reached it.
pub(super) struct Api<'a> {
    pub(super) entry: &'static Entry,
    pub(super) name: &'a str,
    /// The URL that a client resolves others against; empty if it has none.
    pub(super) base: &'a str,
    /// Whether only a declared type says that the value is this.
    pub(super) is_assumed: bool,
    table: &'static Table,
}

impl PartialEq for Api<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.entry, other.entry)
            && (self.base, self.is_assumed) == (other.base, other.is_assumed)
    }
}

impl Table {
    fn new(globals: &'static str, parts: &[&[Row]]) -> Self {
        let mut root = Entry::default();
        for (owners, members, effects) in parts.iter().copied().flatten() {
            let is_lead = effects.iter().any(Effect::is_lead);
            for owner in owners.split_whitespace() {
                let owner = owner.split(['.', '/']).fold(&mut root, |entry, name| entry.add(name, is_lead));
                if members.is_empty() {
                    owner.effects = effects;
                }
                for member in members.split_whitespace() {
                    owner.add(member, is_lead).effects = effects;
                }
            }
        }
        Self { root, globals }
    }

    fn of(language: Option<Language>) -> Option<&'static Self> {
        static PYTHON: LazyLock<Table> =
            LazyLock::new(|| Table::new("builtins", &[python::ROWS, python_packages::ROWS]));
        static SCRIPT: LazyLock<Table> =
            LazyLock::new(|| Table::new("globalThis", &[script::ROWS, script_packages::ROWS]));
        static RUST: LazyLock<Table> = LazyLock::new(|| Table::new("", &[rust::ROWS]));
        match language? {
            Language::Python => Some(&PYTHON),
            Language::JavaScript | Language::TypeScript => Some(&SCRIPT),
            Language::Rust => Some(&RUST),
            Language::Shell => None,
        }
    }

    fn entry(&'static self, path: &str) -> Option<&'static Entry> {
        let mut names = path.split(['.', '/']).filter(|name| !name.is_empty());
        names.try_fold(&self.root, |entry, name| self.unaliased(entry.members.get(name)?))
    }

    fn unaliased(&'static self, entry: &'static Entry) -> Option<&'static Entry> {
        if let [Effect::Same(path)] = entry.effects { self.entry(path) } else { Some(entry) }
    }

    fn global(&'static self, name: &str) -> Option<&'static Entry> {
        self.root.members.get(self.globals).unwrap_or(&self.root).members.get(name)
    }
}

impl Entry {
    fn add(&mut self, name: &'static str, is_lead: bool) -> &mut Self {
        let member = self.members.entry(name).or_default();
        member.is_lead |= is_lead;
        member
    }

    pub(super) fn is_used_by_name(&self) -> bool {
        self.effects.iter().any(|effect| matches!(effect, Effect::Uses(_)))
    }

    pub(super) fn has_members(&self) -> bool {
        !self.members.is_empty()
    }
}

/// A library or one of its members, by its full name.
pub(super) fn find<'a>(
    language: Option<Language>,
    name: &'a str,
    arena: &'a Allocator,
) -> Option<&'a Api<'a>> {
    let table = Table::of(language)?;
    let entry = table.entry(name).filter(|_| !name.is_empty())?;
    Some(arena.alloc(Api { entry, name, base: "", is_assumed: false, table }))
}

/// What a name means where the code has not bound it.
pub(super) fn global<'a>(
    language: Option<Language>,
    name: &'a str,
    arena: &'a Allocator,
) -> Option<&'a Api<'a>> {
    let table = Table::of(language)?;
    Some(arena.alloc(Api {
        entry: table.unaliased(table.global(name)?)?,
        name,
        base: "",
        is_assumed: false,
        table,
    }))
}

pub(super) fn is_lead(language: Option<Language>, name: &str) -> bool {
    Table::of(language).and_then(|table| table.global(name)).is_some_and(|entry| entry.is_lead)
}

impl<'a> Api<'a> {
    pub(super) fn member(&self, key: &str, arena: &'a Allocator) -> Option<&'a Self> {
        self.exact_member(key, arena).or_else(|| self.reach(self.entry.members.get(OTHERS)?, key, arena))
    }

    /// A member that the table lists by its name.
    pub(super) fn exact_member(&self, key: &str, arena: &'a Allocator) -> Option<&'a Self> {
        self.reach(self.entry.members.get(key)?, key, arena)
    }

    fn reach(&self, entry: &'static Entry, key: &str, arena: &'a Allocator) -> Option<&'a Self> {
        let entry = self.table.unaliased(entry)?;
        let name = match key {
            // `path.parent` is a path again, and is still named as one.
            _ if key == ANY_OBJECT || std::ptr::eq(entry, self.entry) => self.name,
            COMPUTED => arena.alloc_concat_strs_array([self.name, "[…]"]),
            _ => arena.alloc_concat_strs_array([self.name, ".", key]),
        };
        Some(arena.alloc(Self { entry, name, ..*self }))
    }

    /// Another entry of the same table, which keeps this one's base URL.
    pub(super) fn other(&self, name: &'a str, arena: &'a Allocator) -> Option<&'a Self> {
        Some(arena.alloc(Self { entry: self.table.entry(name)?, name, ..*self }))
    }

    pub(super) fn with_base(&self, base: &'a str, arena: &'a Allocator) -> &'a Self {
        arena.alloc(Self { base, ..*self })
    }

    pub(super) fn assumed(&self, arena: &'a Allocator) -> &'a Self {
        arena.alloc(Self { is_assumed: true, ..*self })
    }

    pub(super) fn is_environment(&self) -> bool {
        matches!(self.entry.effects, [Effect::Environment])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_links(table: &'static Table, entry: &Entry) {
        for effect in entry.effects {
            if let Effect::Same(path) | Effect::Returns(path) = effect {
                assert!(table.entry(path).is_some(), "`{path}` is not in the table");
            }
        }
        entry.members.values().for_each(|member| assert_links(table, member));
    }

    #[test]
    fn every_link_leads_to_an_entry() {
        for language in [Language::Python, Language::TypeScript, Language::Rust] {
            let table = Table::of(Some(language)).unwrap();
            assert_links(table, &table.root);
        }
    }

    #[test]
    fn no_row_replaces_another() {
        let tables = [
            [python::ROWS, python_packages::ROWS].concat(),
            [script::ROWS, script_packages::ROWS].concat(),
            rust::ROWS.to_vec(),
        ];
        for rows in tables {
            let mut seen = std::collections::BTreeSet::new();
            for (owners, members, _) in rows {
                for owner in owners.split_whitespace() {
                    for member in members.split_whitespace().chain(members.is_empty().then_some("")) {
                        let name = format!("{owner}.{member}").trim_end_matches('.').replace('/', ".");
                        assert!(seen.insert(name), "`{owner}.{member}` is listed twice");
                    }
                }
            }
        }
    }
}

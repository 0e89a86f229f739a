//! Works out what a class inherits from, and so what kind of class it is.

use ruff_python_ast::{Expr, StmtClassDef};

use super::names::Symbol;
use super::{Python, Scope, library, subscripted};
use crate::types::definitions::Lowering;
use crate::types::model::Type;

/// Bases that decide how a class is read.
const MARKERS: [&str; 15] = [
    "BaseModel",
    "BaseSettings",
    "GenericModel",
    "SQLModel",
    "RootModel",
    "TypedDict",
    "NamedTuple",
    "Enum",
    "StrEnum",
    "IntEnum",
    "Flag",
    "IntFlag",
    "Generic",
    "Protocol",
    "ABC",
];

#[derive(Default)]
pub(super) struct Lineage<'a> {
    /// The class and the ancestors that can be read, most distant first, each with its body's scope.
    pub classes: Vec<(Scope<'a>, &'a StmtClassDef)>,
    markers: Vec<String>,
    /// The other bases: `str`, `list[int]`, a `TypedDict(...)` call, or one that is unresolved.
    pub others: Vec<Type>,
}

impl Lineage<'_> {
    pub(super) fn has(&self, marker: &str) -> bool {
        self.markers.iter().any(|known| known == marker)
    }

    pub(super) fn is_enum(&self) -> bool {
        self.markers.iter().any(|marker| marker.ends_with("Enum") || marker.ends_with("Flag"))
    }

    pub(super) fn is_model(&self) -> bool {
        self.markers.iter().any(|marker| marker.ends_with("Model") || marker == "BaseSettings")
    }
}

impl<'a> Python<'a> {
    pub(super) fn lineage(
        &self,
        home: Scope<'a>,
        class: &'a StmtClassDef,
        arguments: &[Type],
    ) -> Lineage<'a> {
        let mut lineage = Lineage::default();
        self.ascend(home, class, arguments, &mut lineage);
        lineage
    }

    /// Taking bases from the right, and each class only the first time, gives Python's order in reverse.
    fn ascend(
        &self,
        home: Scope<'a>,
        class: &'a StmtClassDef,
        arguments: &[Type],
        lineage: &mut Lineage<'a>,
    ) {
        if !self.definitions.search(lineage.classes.len())
            || lineage.classes.iter().any(|(_, known)| std::ptr::eq(*known, class))
        {
            return;
        }
        let scope = if class.type_params.is_some() {
            self.bind(home, class.type_params.as_deref(), arguments)
        } else {
            let is_generic =
                |base: &&Expr| self.library_name(&home, subscripted(base).0).as_deref() == Some("Generic");
            let generic_bases = class.bases().iter().filter(|base| base.is_subscript_expr());
            let mentions: Vec<_> = generic_bases.clone().filter(is_generic).chain(generic_bases).collect();
            self.bind_free(home, mentions, arguments)
        };
        for base in class.bases().iter().rev() {
            let (scope, base) = self.followed(&scope, base);
            let (head, written) = subscripted(base);
            match self.resolve(&scope, head) {
                Some(Symbol::Class(home, parent)) => {
                    self.nested(|| self.ascend(home, parent, &self.arguments(&scope, written), lineage));
                }
                Some(Symbol::External(path)) if path == "builtins.object" => {}
                Some(Symbol::External(ref path))
                    if let Some(marker) = library::short_name(path).filter(|name| MARKERS.contains(name)) =>
                {
                    lineage.others.extend((marker == "RootModel").then(|| self.lower(&scope, base)));
                    lineage.markers.push(marker.to_owned());
                }
                _ => lineage.others.push(self.lower(&scope, base)),
            }
        }
        lineage.classes.push((Scope { class: Some(class), ..scope }, class));
    }
}

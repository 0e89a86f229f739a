//! The imports and exports of JavaScript and TypeScript.

use oxc::ast::ast::*;
use oxc::ast_visit::Visit;
use rustc_hash::FxHashSet;
use skillquay_model::Language;

use super::{Lowering, range};
use crate::modules::Resolved;
use crate::uses::graph::{self, Id, Mention, Term, UNKNOWN};
use crate::uses::imports::{Need, Site};
use crate::uses::lower::COMMONJS_EXPORTS;
use crate::uses::text;

fn need(kind: ImportOrExportKind) -> Need {
    if kind.is_type() { Need::TypesOnly } else { Need::Always }
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn import(&mut self, source: &StringLiteral<'a>, need: Need) -> Id {
        let (name, module) = (source.value.as_str(), self.graph.module);
        let is_code = name.ends_with(".node") || name.starts_with("data:") || text::has_scheme(name);
        if is_code && need == Need::Always {
            return self.require(source);
        }
        let resolved = self.graph.modules.script_import(module.path(), name);
        if name == "dotenv/config" && matches!(resolved, Resolved::External) {
            self.graph.call_api("dotenv.config", &[], range(source.span));
        }
        let value = self.graph.import(&Site { module, range: range(source.span), need }, name, resolved);
        self.graph.value(value)
    }

    fn require(&mut self, source: &StringLiteral<'a>) -> Id {
        let name = self.graph.text(source.value.as_str());
        self.graph.call_api("globalThis.require", &[graph::Argument::positional(name)], range(source.span))
    }

    /// Binds the imports, once the terms from `start` on show which of them are used as values.
    pub(super) fn import_declarations(&mut self, program: &Program<'a>, start: Id) {
        let is_typed = self.graph.module.language == Some(Language::TypeScript);
        let mut used = None;
        for statement in &program.body {
            let Statement::ImportDeclaration(import) = statement else { continue };
            let specifiers = import.specifiers.as_ref().map_or(&[][..], |specifiers| specifiers);
            let is_erased = is_typed && !specifiers.is_empty() && {
                let used = used.get_or_insert_with(|| self.names_used(start));
                !specifiers.iter().any(|specifier| used.contains(specifier.local().name.as_str()))
            };
            let module = self
                .import(&import.source, if is_erased { Need::TypesOnly } else { need(import.import_kind) });
            for specifier in specifiers {
                let value = match specifier {
                    ImportDeclarationSpecifier::ImportSpecifier(named) => {
                        self.graph.quiet_member(module, named.imported.name().as_str())
                    }
                    ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => {
                        self.graph.quiet_member(module, "default")
                    }
                    ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => module,
                };
                self.graph.bind(self.at.scope, specifier.local().name.as_str(), value, true);
            }
        }
    }

    fn names_used(&self, start: Id) -> FxHashSet<&'a str> {
        let nodes = self.graph.nodes[start..].iter().filter(|node| node.mention != Mention::Quiet);
        nodes.filter_map(|node| if let Term::Name(_, name) = node.term { Some(name) } else { None }).collect()
    }

    pub(super) fn import_equals(&mut self, declaration: &TSImportEqualsDeclaration<'a>) {
        let value = match &declaration.module_reference {
            TSModuleReference::ExternalModuleReference(it) if declaration.import_kind.is_type() => {
                self.import(&it.expression, Need::TypesOnly)
            }
            TSModuleReference::ExternalModuleReference(it) => self.require(&it.expression),
            TSModuleReference::IdentifierReference(name) => self.name(name, Mention::Binding),
            TSModuleReference::QualifiedName(name) => {
                let owner = self.type_name(&name.left, Mention::Binding);
                self.graph.quiet_member(owner, name.right.name.as_str())
            }
        };
        self.graph.bind(self.at.scope, declaration.id.name.as_str(), value, true);
    }

    fn export_name(&mut self, local: &'a str, exported: &'a str, span: Span) {
        let value = self.graph.name(self.at.scope, local, Mention::Binding, range(span));
        self.graph.bind(self.exports, exported, value, true);
    }

    /// `module.exports = value`.
    pub(super) fn replace_exports(&mut self, value: Id) {
        self.graph.scopes[self.exports].stars.push(value);
        for name in [COMMONJS_EXPORTS, "default"] {
            self.graph.bind(self.exports, name, value, true);
        }
    }

    pub(super) fn export(&mut self, declaration: &ModuleDeclaration<'a>) {
        match declaration {
            ModuleDeclaration::ExportDeclaration(export) => {
                self.visit_declaration(&export.declaration);
                let mut names = Vec::from_iter(export.declaration.id());
                if let Declaration::VariableDeclaration(variables) = &export.declaration {
                    names
                        .extend(variables.declarations.iter().flat_map(|it| it.id.get_binding_identifiers()));
                }
                names.iter().for_each(|it| self.export_name(it.name.as_str(), it.name.as_str(), it.span));
            }
            ModuleDeclaration::ExportNamedDeclaration(export) if export.export_kind.is_value() => {
                for it in export.specifiers.iter().filter(|specifier| specifier.export_kind.is_value()) {
                    self.export_name(it.local.name().as_str(), it.exported.name().as_str(), it.span);
                }
            }
            ModuleDeclaration::ExportFromDeclaration(export) => {
                let module = self.import(&export.source, need(export.export_kind));
                for specifier in &export.specifiers {
                    let value = self.graph.quiet_member(module, specifier.local.name().as_str());
                    self.graph.bind(self.exports, specifier.exported.name().as_str(), value, true);
                }
            }
            ModuleDeclaration::ExportAllDeclaration(export) => {
                let module = self.import(&export.source, need(export.export_kind));
                match &export.exported {
                    Some(name) => self.graph.bind(self.exports, name.name().as_str(), module, true),
                    None => self.graph.scopes[self.exports].stars.push(module),
                }
            }
            ModuleDeclaration::ExportDefaultDeclaration(export) => {
                let value = match &export.declaration {
                    ExportDefaultDeclarationKind::FunctionDeclaration(function) => {
                        self.function(function, UNKNOWN)
                    }
                    ExportDefaultDeclarationKind::ClassDeclaration(class) => self.class(class),
                    other => other.as_expression().map_or(UNKNOWN, |value| self.value(value)),
                };
                self.graph.bind(self.exports, "default", value, true);
            }
            ModuleDeclaration::TSExportAssignment(export) => {
                let value = self.value(&export.expression);
                self.replace_exports(value);
            }
            _ => {}
        }
    }
}

//! Lists what a file or a namespace declares, imports and exports.

use std::rc::Rc;

use oxc::ast::ast::{
    AssignmentExpression, BindingPattern, Class, Declaration, ExportDefaultDeclarationKind, Expression,
    Function, ImportDeclarationSpecifier, Program, PropertyKey, Statement, TSEnumDeclaration,
    TSInterfaceDeclaration, TSModuleReference, TSNamespaceDeclaration, TSTypeAliasDeclaration, TSTypeName,
    VariableDeclarator,
};
use oxc::span::GetSpan;
use rustc_hash::FxHashMap;

use super::changes::Changes;
use super::comments::Comment;

#[derive(Clone)]
pub(super) enum Item<'a> {
    Alias(&'a TSTypeAliasDeclaration<'a>),
    Interface(&'a TSInterfaceDeclaration<'a>),
    /// A comment, and the position of a `@typedef` among its tags.
    Typedef(Rc<Comment>, usize),
    Enum(&'a TSEnumDeclaration<'a>),
    Class(&'a Class<'a>),
    Namespace(&'a TSNamespaceDeclaration<'a>),
    Function(&'a Function<'a>),
    /// One of the names that a declaration binds.
    Variable(&'a VariableDeclarator<'a>, &'a str),
    Expression(&'a Expression<'a>),
    /// One export of another file, or all of them.
    Import(&'a str, Option<&'a str>),
    /// Another name in the same block.
    Local(&'a str),
    /// `import Short = Long.Name`.
    Qualified(&'a TSTypeName<'a>, &'a str),
}

#[derive(Clone)]
pub(super) struct Entry<'a> {
    pub item: Item<'a>,
    /// Where its statement starts, which is where its doc comment ends.
    pub start: u32,
}

pub(super) type Names<'a> = FxHashMap<&'a str, Vec<Entry<'a>>>;

pub(super) struct Block<'a> {
    pub file: Rc<str>,
    pub program: &'a Program<'a>,
    pub parent: Option<Rc<Block<'a>>>,
    pub names: Names<'a>,
    pub exports: Names<'a>,
    /// The sources of `export * from`.
    pub stars: Vec<&'a str>,
    pub changes: Changes<'a>,
}

impl<'a> Block<'a> {
    pub(super) fn new(file: Rc<str>, program: &'a Program<'a>, parent: Option<Rc<Self>>) -> Self {
        Self {
            file,
            program,
            parent,
            names: Names::default(),
            exports: Names::default(),
            stars: Vec::new(),
            changes: Changes::default(),
        }
    }

    pub(super) fn declare(&mut self, name: &'a str, item: Item<'a>, start: u32, is_exported: bool) {
        self.names.entry(name).or_default().push(Entry { item, start });
        if is_exported {
            self.export(name, Item::Local(name), start);
        }
    }

    fn export(&mut self, name: &'a str, item: Item<'a>, start: u32) {
        self.exports.entry(name).or_default().push(Entry { item, start });
    }

    pub(super) fn add(&mut self, statement: &'a Statement<'a>) {
        let start = statement.span().start;
        self.changes.add(statement);
        match statement {
            Statement::ImportDeclaration(import) => {
                for specifier in import.specifiers.iter().flatten() {
                    let name = match specifier {
                        ImportDeclarationSpecifier::ImportSpecifier(it) => Some(it.imported.name().as_str()),
                        ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some("default"),
                        ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
                    };
                    self.declare(
                        specifier.local().name.as_str(),
                        Item::Import(import.source.value.as_str(), name),
                        start,
                        false,
                    );
                }
            }
            Statement::ExportDeclaration(export) => self.add_declaration(&export.declaration, start, true),
            Statement::ExportNamedDeclaration(export) => {
                for it in &export.specifiers {
                    self.export(it.exported.name().as_str(), Item::Local(it.local.name().as_str()), start);
                }
            }
            Statement::ExportFromDeclaration(export) => {
                for it in &export.specifiers {
                    let item = Item::Import(export.source.value.as_str(), Some(it.local.name().as_str()));
                    self.export(it.exported.name().as_str(), item, start);
                }
            }
            Statement::ExportAllDeclaration(export) => match &export.exported {
                Some(name) => {
                    self.export(name.name().as_str(), Item::Import(export.source.value.as_str(), None), start)
                }
                None => self.stars.push(export.source.value.as_str()),
            },
            Statement::ExportDefaultDeclaration(export) => {
                let (name, item) = match &export.declaration {
                    ExportDefaultDeclarationKind::FunctionDeclaration(it) => {
                        (it.id.as_ref(), Item::Function(it))
                    }
                    ExportDefaultDeclarationKind::ClassDeclaration(it) => (it.id.as_ref(), Item::Class(it)),
                    ExportDefaultDeclarationKind::TSInterfaceDeclaration(it) => {
                        (Some(&it.id), Item::Interface(it))
                    }
                    other => (None, expression_item(other.to_expression())),
                };
                name.into_iter()
                    .for_each(|name| self.declare(name.name.as_str(), item.clone(), start, false));
                self.export("default", item, start);
            }
            Statement::TSExportAssignment(export) => self.export_all(&export.expression, start),
            Statement::ExpressionStatement(it)
                if let Expression::AssignmentExpression(assignment) = &it.expression =>
            {
                self.add_common_js(assignment, start);
            }
            _ => statement.as_declaration().into_iter().for_each(|it| self.add_declaration(it, start, false)),
        }
    }

    fn add_declaration(&mut self, declaration: &'a Declaration<'a>, start: u32, is_exported: bool) {
        let (name, item) = match declaration {
            Declaration::TSTypeAliasDeclaration(it) => (&it.id, Item::Alias(it)),
            Declaration::TSInterfaceDeclaration(it) => (&it.id, Item::Interface(it)),
            Declaration::TSEnumDeclaration(it) => (&it.id, Item::Enum(it)),
            Declaration::TSNamespaceDeclaration(it) => (&it.id, Item::Namespace(it)),
            Declaration::ClassDeclaration(it) if let Some(name) = &it.id => (name, Item::Class(it)),
            Declaration::FunctionDeclaration(it) if let Some(name) = &it.id => (name, Item::Function(it)),
            Declaration::TSImportEqualsDeclaration(it) => (
                &it.id,
                match &it.module_reference {
                    TSModuleReference::ExternalModuleReference(it) => {
                        Item::Import(it.expression.value.as_str(), None)
                    }
                    TSModuleReference::IdentifierReference(it) => Item::Local(it.name.as_str()),
                    TSModuleReference::QualifiedName(it) => Item::Qualified(&it.left, it.right.name.as_str()),
                },
            ),
            Declaration::TSGlobalDeclaration(it) => return it.body.body.iter().for_each(|it| self.add(it)),
            Declaration::VariableDeclaration(it) => {
                return it.declarations.iter().for_each(|it| self.add_variable(it, start, is_exported));
            }
            _ => return,
        };
        self.declare(name.name.as_str(), item, start, is_exported);
    }

    fn add_variable(&mut self, variable: &'a VariableDeclarator<'a>, start: u32, is_exported: bool) {
        match (&variable.id, variable.init.as_ref().and_then(required)) {
            (BindingPattern::BindingIdentifier(name), Some(source)) => {
                self.declare(name.name.as_str(), Item::Import(source, None), start, is_exported);
            }
            (BindingPattern::ObjectPattern(pattern), Some(source)) => {
                for part in &pattern.properties {
                    if let (Some(local), Some(key)) =
                        (part.value.get_binding_identifier(), key_name(&part.key))
                    {
                        self.declare(
                            local.name.as_str(),
                            Item::Import(source, Some(key)),
                            start,
                            is_exported,
                        );
                    }
                }
            }
            (pattern, _) => {
                for name in pattern.get_binding_identifiers() {
                    self.declare(
                        name.name.as_str(),
                        Item::Variable(variable, name.name.as_str()),
                        start,
                        is_exported,
                    );
                }
            }
        }
    }

    /// `exports.name = ...`, `module.exports.name = ...` and `module.exports = {...}`.
    fn add_common_js(&mut self, assignment: &'a AssignmentExpression<'a>, start: u32) {
        let Some(target) = assignment.left.as_member_expression() else { return };
        let owner = target.object();
        if target.is_specific_member_access("module", "exports") {
            self.export_all(&assignment.right, start);
        } else if let Some(name) = target.static_property_name()
            && (owner.is_specific_id("exports") || owner.is_specific_member_access("module", "exports"))
        {
            self.exports.insert(name, vec![Entry { item: expression_item(&assignment.right), start }]);
        }
    }

    fn export_all(&mut self, value: &'a Expression<'a>, start: u32) {
        self.stars.extend(required(value));
        self.export("default", expression_item(value), start);
        let Expression::ObjectExpression(object) = value else { return };
        for property in object.properties.iter().filter_map(|property| property.as_property()) {
            if let Some(name) = key_name(&property.key) {
                self.export(name, expression_item(&property.value), property.span.start);
            }
        }
    }
}

fn expression_item<'a>(expression: &'a Expression<'a>) -> Item<'a> {
    match expression {
        Expression::Identifier(name) => Item::Local(name.name.as_str()),
        _ => Item::Expression(expression),
    }
}

/// The name of a key that is not computed.
pub(super) fn key_name<'a>(key: &'a PropertyKey<'a>) -> Option<&'a str> {
    match key {
        PropertyKey::StaticIdentifier(name) => Some(name.name.as_str()),
        PropertyKey::StringLiteral(name) => Some(name.value.as_str()),
        _ => None,
    }
}

/// The `source` of `require("source")`.
fn required<'a>(expression: &'a Expression<'a>) -> Option<&'a str> {
    let Expression::CallExpression(call) = expression else { return None };
    call.common_js_require().map(|source| source.value.as_str())
}

//! Python's imports, and the statements that make one optional.

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;

use super::{Context, Lowering, last_name};
use crate::modules::Resolved;
use crate::uses::graph::UNKNOWN;
use crate::uses::imports::{Need, Site};

impl<'a> Lowering<'_, 'a> {
    fn site(&self, node: &impl Ranged) -> Site<'a> {
        Site { module: self.graph.module, range: node.range().into(), need: self.at.need }
    }

    pub(super) fn import(&mut self, alias: &'a ast::Alias) {
        let site = self.site(&alias.name);
        let mut module = self.graph.import_python(&site, 0, &alias.name);
        let root = alias.name.split('.').next().unwrap_or_default();
        if alias.asname.is_none() && root != alias.name.as_str() {
            module = match self.graph.modules.python_import(site.module.path(), 0, root) {
                Resolved::External => self.graph.external(site.module.language, root),
                local => self.graph.local_module(&local),
            };
        }
        let value = self.graph.value(module);
        self.bind(alias.asname.as_ref().map_or(root, |name| name.as_str()), value);
    }

    pub(super) fn import_from(&mut self, import: &'a ast::StmtImportFrom) {
        let site = self.site(import);
        let name = import.module.as_ref().map_or("", |name| name.as_str());
        let (modules, arena) = (self.graph.modules, self.graph.arena);
        let package = modules.python_import(site.module.path(), import.level, name);
        let module = match package {
            Resolved::External => self.graph.external(site.module.language, name),
            _ => self.graph.import_python(&site, import.level, name),
        };
        let module = self.graph.value(module);
        for alias in &import.names {
            let member = alias.name.as_str();
            let full_name = match (name, member) {
                (only, "*") | ("", only) => only,
                _ => arena.alloc_concat_strs_array([name, ".", member]),
            };
            let mut value = if member == "*" { module } else { self.graph.quiet_member(module, member) };
            match (&package, modules.python_submodule(&package, member)) {
                (Resolved::External, _) => _ = self.graph.import(&site, full_name, Resolved::External),
                (Resolved::Namespace(_), Resolved::Missing) if import.level == 0 => {
                    // A folder of the same name does not hide an installed package.
                    let external = self.graph.import(&site, full_name, Resolved::External);
                    value = self.graph.value(external);
                }
                (Resolved::Namespace(_), found) | (_, found @ Resolved::Module(_)) if member != "*" => {
                    self.graph.import(&site, full_name, found);
                }
                _ => {}
            }
            match member {
                "*" => self.graph.scopes[self.at.owner].stars.push(value),
                _ => self.bind(alias.asname.as_ref().unwrap_or(&alias.name), value),
            }
        }
    }

    /// Lowers `body` as code that may not run, and whose imports are needed no more than `need` says.
    fn perhaps(&mut self, need: Need, body: &'a [ast::Stmt]) {
        let need = if need == Need::Always { self.at.need } else { need };
        self.within(Context { is_certain: false, need, ..self.at }, |this| this.visit_body(body));
    }

    pub(super) fn branch(&mut self, statement: &'a ast::StmtIf) {
        self.visit_expr(&statement.test);
        let test = &self.graph.module.text()[statement.test.range()];
        let is_about_system =
            ["sys.version", "sys.platform", "os.name", "platform."].iter().any(|it| test.contains(it));
        let others = if is_about_system { Need::Optional } else { Need::Always };
        let first = match last_name(&statement.test) {
            "TYPE_CHECKING" => Need::TypesOnly,
            _ if test.contains("__main__") || test.contains("__package__") => Need::Optional,
            _ => others,
        };
        self.perhaps(first, &statement.body);
        for clause in &statement.elif_else_clauses {
            clause.test.iter().for_each(|test| self.visit_expr(test));
            self.perhaps(others, &clause.body);
        }
    }

    pub(super) fn attempt(&mut self, statement: &'a ast::StmtTry) {
        let handlers = || statement.handlers.iter().map(|ast::ExceptHandler::ExceptHandler(handler)| handler);
        let is_guarded = handlers().any(|handler| handler.type_.as_deref().is_none_or(catches_failed_import));
        let need = if is_guarded { Need::Optional } else { Need::Always };
        self.perhaps(need, &statement.body);
        for handler in handlers() {
            self.typed(UNKNOWN, handler.type_.as_deref());
            if let Some(name) = &handler.name {
                self.within(Context { is_certain: false, ..self.at }, |this| this.bind(name, UNKNOWN));
            }
            self.perhaps(need, &handler.body);
        }
        self.perhaps(need, &statement.orelse);
        self.perhaps(Need::Always, &statement.finalbody);
    }
}

fn catches_failed_import(exception: &Expr) -> bool {
    match exception {
        Expr::Tuple(tuple) => tuple.iter().any(catches_failed_import),
        _ => matches!(
            last_name(exception),
            "ImportError" | "ModuleNotFoundError" | "Exception" | "BaseException"
        ),
    }
}

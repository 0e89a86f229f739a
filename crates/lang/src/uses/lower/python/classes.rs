//! Python's classes, and the fields that a constructor or the environment fills.

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Stmt};
use ruff_text_size::Ranged;

use super::{Context, Lowering, last_name};
use crate::uses::graph::{Argument, Id, Term, UNKNOWN, Value};

impl<'a> Lowering<'_, 'a> {
    pub(super) fn define_class(&mut self, definition: &'a ast::StmtClassDef) {
        definition.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
        definition.keywords().iter().for_each(|keyword| self.visit_keyword(keyword));
        let bases: Vec<_> = definition.bases().iter().map(|base| self.value(base)).collect();
        self.read_settings(definition, &bases);
        let class = self.graph.class(self.enclosing(), bases);
        let is_data = match definition.bases() {
            [] => definition.decorator_list.iter().any(|it| last_name(&it.expression) == "dataclass"),
            bases => matches!(bases, [base] if matches!(last_name(base), "BaseModel" | "NamedTuple")),
        };
        let constructor = is_data.then(|| {
            let function = self.graph.function();
            // An instance may go out of sight, and take the arguments with it.
            self.graph.functions[function].is_variadic = true;
            let value = self.graph.value(Value::Function(function));
            self.graph.bind(class, "__init__", value, true);
            (function, 0)
        });
        let at = Context {
            scope: class,
            owner: class,
            class: Some(class),
            constructor,
            is_certain: true,
            ..self.at
        };
        self.within(at, |this| this.visit_body(&definition.body));
        let value = self.graph.value(Value::Scope(class));
        self.bind(&definition.name, value);
    }

    /// A field holds its default, or whatever the constructor is given for it.
    pub(super) fn class_field(&mut self, field: &'a ast::StmtAnnAssign, default: Id) -> Id {
        let name = last_name(&field.target);
        match self.at.constructor {
            _ if self.graph.module.text()[field.annotation.range()].contains("ClassVar") => default,
            Some((function, position)) => {
                self.at.constructor = Some((function, position + 1));
                self.graph.add(Term::Parameter { function, position, name, default })
            }
            None if name.contains(char::is_lowercase) => self.graph.either(&[default, UNKNOWN]),
            None => default,
        }
    }

    /// Hands each base the variables that the class would read, were that base pydantic's `BaseSettings`.
    fn read_settings(&mut self, definition: &'a ast::StmtClassDef, bases: &[Id]) {
        let is_direct = matches!(definition.bases(), [base] if last_name(base) == "BaseSettings");
        let source = &self.graph.module.text()[definition.range];
        let names: Vec<_> = match is_direct.then(|| variable_prefix(source)).flatten() {
            Some(prefix) => {
                let fields = definition.body.iter().filter_map(Stmt::as_ann_assign_stmt);
                let names = fields.map(|field| [prefix, last_name(&field.target)].concat().to_uppercase());
                names.map(|name| self.graph.text(self.graph.arena.alloc_str(&name))).collect()
            }
            None => vec![UNKNOWN],
        };
        let names = [Argument::positional(self.graph.either(&names))];
        for base in bases {
            let reader = self.graph.quiet_member(*base, "model_fields");
            self.graph.call(reader, &names, definition.name.range.into());
        }
        if is_direct && source.contains("env_file") {
            self.graph.call_api("dotenv.load_dotenv", &[], definition.name.range.into());
        }
    }
}

/// What a class of settings puts before each field's name, unless it names its variables in some other way.
fn variable_prefix(class: &str) -> Option<&str> {
    if ["alias", "env=", "env_nested"].iter().any(|word| class.contains(word)) {
        return None;
    }
    let Some((_, rest)) = class.split_once("env_prefix") else { return Some("") };
    rest.split_once(['=', ':'])?.1.trim_start().strip_prefix(['"', '\''])?.split(['"', '\'']).next()
}

//! Lowers classes: pydantic models, dataclasses, `TypedDict` and `NamedTuple`.

use indexmap::IndexMap;
use ruff_python_ast::{Decorator, Expr, Identifier, Stmt, StmtAnnAssign, StmtClassDef, StmtFunctionDef};

use super::config::Config;
use super::fields::Field;
use super::lineage::Lineage;
use super::{Python, Scope, docs_of, docstring};
use crate::types::definitions::{Instance, Lowering};
use crate::types::docs::Docs;
use crate::types::model::{Kind, Object, Others, Property, Tuple, Type};

#[derive(Clone, Copy, PartialEq)]
enum Flavor {
    Model,
    Dataclass,
    TypedDict,
    NamedTuple,
}

/// A class while its members are gathered from its ancestors.
struct Draft<'a> {
    flavor: Flavor,
    config: Config<'a, 'a>,
    /// By their names in Python, which aliases leave alone.
    properties: IndexMap<String, Property>,
    others: Others,
    /// What a `model_serializer` writes in place of the object.
    written_as: Option<Type>,
}

impl<'a> Python<'a> {
    pub(super) fn class(&self, home: Scope<'a>, class: &'a StmtClassDef, arguments: Vec<Type>) -> Type {
        let (instance, origin) = (Instance::of(class, home.side, &arguments), home.origin(&class.name));
        self.define(instance, &class.name, origin, move |python| {
            let this = python.class(home.clone(), class, arguments.clone());
            python
                .class_body(python.lineage(home, class, &arguments), this)
                .described(docs_of(&class.body).summary)
        })
    }

    fn class_body(&self, mut lineage: Lineage<'a>, this: Type) -> Type {
        let bases: Vec<_> = lineage.others.iter().map(|base| self.expand(base)).collect();
        if let Some(unknown) = bases.iter().find(|base| base.is_unresolved()) {
            return unknown.clone();
        }
        if lineage.is_enum() {
            return self.enumeration(&lineage);
        }
        let Some(flavor) = self.flavor(&lineage, &bases) else {
            return bases.last().cloned().or_else(|| lineage.classes.last().map(plain_class)).unwrap_or(this);
        };
        let config = self.config(&lineage);
        if let Some(fault) = config.fault() {
            return fault;
        }
        for (scope, _) in &mut lineage.classes {
            scope.variables.push(("Self", this.clone()));
            scope.string_bounds = self.string_bounds(&config);
        }
        let others = self.others(&config);
        let mut draft = Draft { flavor, config, properties: IndexMap::new(), others, written_as: None };
        for base in &bases {
            if let Kind::Object(object) = &base.kind {
                draft.properties.extend(object.properties.iter().map(|it| (it.name.clone(), it.clone())));
            }
        }
        for (scope, class) in &lineage.classes {
            if flavor != Flavor::Dataclass || self.is_dataclass(scope, class) {
                self.gather_fields(scope, class, &mut draft);
            }
        }
        for (scope, class) in &lineage.classes {
            let methods = class.body.iter().filter_map(Stmt::as_function_def_stmt);
            methods.for_each(|method| self.gather_method(scope, method, &mut draft));
        }
        let root = draft.properties.get("root").map(|root| root.value.clone()).or(bases.into_iter().next());
        let properties: Vec<_> = draft.properties.into_values().collect();
        match (draft.written_as, root) {
            (Some(written), _) => written,
            (_, Some(root)) if lineage.has("RootModel") => root,
            _ if flavor == Flavor::NamedTuple => positional(properties),
            _ => Object { properties, others: draft.others }.into(),
        }
    }

    fn flavor(&self, lineage: &Lineage<'a>, bases: &[Type]) -> Option<Flavor> {
        let has_fields =
            |base: &Type| matches!(&base.kind, Kind::Object(object) if !object.properties.is_empty());
        if lineage.is_model() {
            Some(Flavor::Model)
        } else if lineage.has("TypedDict") || bases.iter().any(has_fields) {
            Some(Flavor::TypedDict)
        } else if lineage.has("NamedTuple") {
            Some(Flavor::NamedTuple)
        } else {
            lineage
                .classes
                .iter()
                .any(|(scope, class)| self.is_dataclass(scope, class))
                .then_some(Flavor::Dataclass)
        }
    }

    fn decorator_name(&self, scope: &Scope<'a>, decorator: &Decorator) -> Option<String> {
        let expr = &decorator.expression;
        self.library_name(scope, expr.as_call_expr().map_or(expr, |call| &call.func))
    }

    fn is_dataclass(&self, scope: &Scope<'a>, class: &StmtClassDef) -> bool {
        class.decorator_list.iter().any(|it| {
            matches!(
                self.decorator_name(scope, it).as_deref(),
                Some("dataclass" | "define" | "frozen" | "mutable" | "s")
            )
        })
    }

    fn gather_fields(&self, scope: &Scope<'a>, class: &'a StmtClassDef, draft: &mut Draft<'a>) {
        if !self.definitions.search(class.body.len().pow(2)) {
            return;
        }
        let docs = docs_of(&class.body);
        let total = class.arguments.as_ref().and_then(|arguments| arguments.find_keyword("total"));
        let is_total = total.is_none_or(|total| self.constant(scope, &total.value) != Some(false.into()));
        for (index, statement) in class.body.iter().enumerate() {
            let Stmt::AnnAssign(StmtAnnAssign { target, annotation, value, .. }) = statement else {
                continue;
            };
            let Expr::Name(target) = &**target else { continue };
            let name = Identifier::new(target.id.clone(), target.range);
            if draft.flavor == Flavor::Model && (name.starts_with('_') || &name == "model_config") {
                if &name == "__pydantic_extra__"
                    && let (Kind::Object(map), Others::Typed { .. }) =
                        (self.lower(scope, annotation).kind, &draft.others)
                {
                    draft.others = map.others.clone();
                }
                continue;
            }
            let mut field = self.field(scope, Some(annotation), value.as_deref());
            match draft.flavor {
                Flavor::Model => field.is_hidden |= field.is_final && field.has_default,
                Flavor::TypedDict => field.has_default |= !is_total,
                // A field that is only annotated again still finds its parent's default.
                Flavor::Dataclass if value.is_none() => {
                    field.has_default |=
                        draft.properties.get(name.as_str()).is_some_and(|known| known.optional);
                }
                _ => {}
            }
            let below = docstring(class.body.get(index + 1)).and_then(|text| Docs::parse(text).summary);
            self.add(scope, &name, field, below.or_else(|| docs.of(&name)), draft);
        }
    }

    fn add(
        &self,
        scope: &Scope<'a>,
        name: &Identifier,
        mut field: Field,
        description: Option<String>,
        draft: &mut Draft<'a>,
    ) {
        if field.is_hidden {
            draft.properties.shift_remove(name.as_str());
            return;
        }
        let is = |setting, value: bool| self.setting(&draft.config, setting) == Some(value.into());
        // Python writes every element of a tuple.
        let writes_all =
            draft.flavor == Flavor::NamedTuple || is("json_schema_serialization_defaults_required", true);
        field.has_default &= scope.is_input() || !writes_all;
        let generator = draft.config.get("alias_generator").filter(|_| field.alias().is_none());
        let mut property = field.property(scope, name, description);
        if scope.is_input() && is("validate_by_alias", false) {
            property.name = name.to_string();
        } else if let Some((scope, generator)) = generator {
            match self.generated_alias(scope, generator, name) {
                Some(alias) => property.name = alias,
                None => property.value = scope.origin(generator).not_constant("the aliases that this makes"),
            }
        }
        draft.properties.insert(name.to_string(), property);
    }

    /// Applies a method that changes what a model reads or writes.
    fn gather_method(&self, scope: &Scope<'a>, method: &StmtFunctionDef, draft: &mut Draft<'a>) {
        for decorator in &method.decorator_list {
            let call = decorator.expression.as_call_expr();
            let stated = |name| Some(&call?.arguments.find_keyword(name)?.value);
            let returns = if scope.is_input() {
                stated("json_schema_input_type")
            } else {
                stated("return_type").or(method.returns.as_deref())
            };
            let for_fields = if scope.is_input() { "field_validator" } else { "field_serializer" };
            match (self.decorator_name(scope, decorator).as_deref(), returns) {
                (Some("computed_field"), _) if !scope.is_input() => {
                    let mut field = self.field(scope, returns, None);
                    call.into_iter().for_each(|call| self.marker(scope, call, &mut field));
                    self.add(scope, &method.name, field, docs_of(&method.body).summary, draft);
                }
                (Some("model_serializer"), Some(returns)) => {
                    draft.written_as = Some(self.lower(scope, returns))
                }
                // It may add keys, which the router would otherwise remove.
                (Some("model_serializer"), None) if !scope.is_input() => {
                    draft.others = Others::of(Kind::Any.into())
                }
                (Some(name), Some(returns)) if name == for_fields => {
                    let arguments = call.iter().flat_map(|call| &call.arguments.args);
                    let names: Vec<_> = arguments.filter_map(|name| self.text(scope, name)).collect();
                    let when = call
                        .and_then(|call| self.text(scope, &call.arguments.find_keyword("when_used")?.value));
                    let keeps_null = when.is_some_and(|when| when.ends_with("unless-none"));
                    for (name, property) in &mut draft.properties {
                        if names.iter().any(|known| known == name || known == "*") {
                            let old = self.alternatives(&property.value).into_iter();
                            let null = old.filter(|shape| keeps_null && shape.kind == Kind::Null);
                            let described =
                                property.value.keywords.filtered(|keyword| keyword == "description");
                            property.value =
                                Type::union(null.chain([self.lower(scope, returns)])).under(&described);
                        }
                    }
                }
                _ => {}
            }
        }
    }
}

fn plain_class((scope, class): &(Scope<'_>, &StmtClassDef)) -> Type {
    scope.origin(&class.name).not_json(&class.name, "make it a dataclass, a `TypedDict` or a pydantic model")
}

fn positional(properties: Vec<Property>) -> Type {
    let mut tuple = Tuple::default();
    for property in properties {
        tuple.push(property.value.with("title", property.name), !property.optional);
    }
    tuple.into()
}

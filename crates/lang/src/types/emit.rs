//! Writes a type as JSON Schema 2020-12.

use indexmap::IndexMap;
use serde_json::{Map, Value, json};
use skillquay_model::{Finding, Place, paths};

use super::definitions::Lowering;
use super::keywords::Keywords;
use super::model::{Kind, Object, Others, Tuple, Type};
use super::{layout, patterns, unions};

/// Readers of JSON commonly stop at 128 levels, and each level of a type takes two.
pub const MAX_NESTING: usize = 48;

pub type Schema = Map<String, Value>;

pub struct Emitted {
    pub schema: Schema,
    /// The declaration of each property, by its JSON pointer.
    pub places: Vec<(String, Place)>,
    pub findings: Vec<Finding>,
}

pub fn emit<'a, L: Lowering<'a>>(lowering: &L, root: &Type) -> Emitted {
    let names = layout::set_apart(lowering, root);
    let root = lowering.expand(root);
    let mut emitter = Emitter { lowering, names: &names, depth: 0, places: Vec::new(), findings: Vec::new() };
    let mut schema = emitter.schema(&root, "");
    if !names.is_empty() {
        let mut definitions = Schema::new();
        for (id, name) in &names {
            let pointer = paths::pointer("/$defs", name);
            let origin = lowering.definitions().origin(*id);
            emitter.places.extend(origin.map(|origin| (pointer.clone(), origin.place())));
            definitions.insert(name.clone(), emitter.schema(&lowering.body(*id), &pointer).into());
        }
        definitions.sort_keys();
        schema.insert("$defs".to_owned(), definitions.into());
    }
    Emitted { schema, places: emitter.places, findings: emitter.findings }
}

struct Emitter<'e, L> {
    lowering: &'e L,
    names: &'e IndexMap<usize, String>,
    depth: usize,
    places: Vec<(String, Place)>,
    findings: Vec<Finding>,
}

pub fn entry(keyword: &str, value: impl Into<Value>) -> Schema {
    Schema::from_iter([(keyword.to_owned(), value.into())])
}

impl<'a, L: Lowering<'a>> Emitter<'_, L> {
    /// Where a value cannot be left out, as in an array, JSON writes a missing one as null.
    fn schema(&mut self, ty: &Type, pointer: &str) -> Schema {
        self.choice(ty, pointer, true)
    }

    fn choice(&mut self, ty: &Type, pointer: &str, absent_is_null: bool) -> Schema {
        if self.depth >= MAX_NESTING {
            self.lowering.definitions().exhaust();
        }
        let (mut members, mut annotations) = (Vec::new(), Keywords::default());
        self.flatten(ty.clone(), &mut members, Some(&mut annotations));
        for member in members.iter_mut().filter(|member| member.kind == Kind::Absent) {
            member.kind = if absent_is_null { Kind::Null } else { Kind::Never };
        }
        self.depth += 1;
        let mut schema = self.any_of(members, pointer, &mut annotations);
        self.depth -= 1;
        annotations.write_annotations(&mut schema);
        schema
    }

    /// Lists the shapes of a type. What describes the only shape besides null describes the whole.
    fn flatten(&self, ty: Type, members: &mut Vec<Type>, mut whole: Option<&mut Keywords>) {
        self.lowering.nested(|| {
            let annotations = ty.keywords.annotations();
            let keywords = if whole.is_some() { ty.keywords.assertions() } else { ty.keywords };
            if let Some(whole) = whole.as_deref_mut() {
                let outer = std::mem::replace(whole, annotations);
                whole.narrow_by(&outer);
            }
            match ty.kind {
                Kind::Defined(id) if !self.names.contains_key(&id) => {
                    self.flatten(self.lowering.body(id).under(&keywords), members, whole);
                }
                Kind::Union(parts) => {
                    let is_value = |part: &Type| !matches!(part.kind, Kind::Null | Kind::Absent);
                    let is_single = parts.iter().filter(|part| is_value(part)).count() == 1;
                    let assertions = keywords.assertions();
                    for part in parts.iter() {
                        let whole = whole.as_deref_mut().filter(|_| is_single && is_value(part));
                        self.flatten(part.clone().under(&assertions), members, whole);
                    }
                }
                kind => members.push(Type { kind, keywords }),
            }
        });
    }

    fn any_of(&mut self, mut members: Vec<Type>, pointer: &str, annotations: &mut Keywords) -> Schema {
        members.retain(|member| member.kind != Kind::Never);
        if let [only] = &members[..] {
            return self.shape(only, pointer);
        }
        let (literals, shapes) = unions::simplify(members, annotations);
        let mut options: Vec<Schema> = literals.into_iter().collect();
        let is_single = options.len() + shapes.len() == 1;
        for shape in &shapes {
            let known_places = self.places.len();
            let below =
                if is_single { pointer.to_owned() } else { format!("{pointer}/anyOf/{}", options.len()) };
            let option = self.shape(shape, &below);
            if self.lowering.definitions().search(options.len() * 4) && options.contains(&option) {
                self.places.truncate(known_places);
            } else {
                options.push(option);
            }
        }
        unions::join(options)
    }

    fn shape(&mut self, ty: &Type, pointer: &str) -> Schema {
        let mut schema = match &ty.kind {
            Kind::Any | Kind::Hole(_) | Kind::Union(_) => Schema::new(),
            Kind::Never => entry("not", Schema::new()),
            Kind::Null | Kind::Absent => entry("type", "null"),
            Kind::Boolean => entry("type", "boolean"),
            Kind::Integer => entry("type", "integer"),
            Kind::Number => entry("type", "number"),
            Kind::String => entry("type", "string"),
            Kind::Literal(value) => unions::one_of_values(vec![Value::clone(value)]),
            Kind::Template(_) => {
                let pattern = format!("^{}$", self.pattern(ty));
                return self
                    .shape(&Type::from(Kind::String).with("pattern", pattern).under(&ty.keywords), pointer);
            }
            Kind::Array(item) => {
                let mut schema = entry("type", "array");
                schema.insert("items".to_owned(), self.schema(item, &format!("{pointer}/items")).into());
                schema
            }
            Kind::Tuple(tuple) => return self.tuple(tuple, &ty.keywords, pointer),
            Kind::Object(object) => self.object(object, pointer),
            Kind::Defined(id) => entry("$ref", format!("#/$defs/{}", self.names[id])),
            Kind::Function(function) => {
                let fault = function.origin.unresolved("a function has no JSON form", "use a type of data");
                return self.shape(&fault, pointer);
            }
            Kind::Unresolved(finding) => {
                self.findings.push(Finding::clone(finding));
                Schema::new()
            }
        };
        let json_type = match self.lowering.expand(&ty.kind.clone().into()).kind {
            Kind::Array(_) | Kind::Tuple(_) => Some("array"),
            Kind::Object(_) => Some("object"),
            Kind::Integer | Kind::Number => Some("number"),
            Kind::String => Some("string"),
            Kind::Any | Kind::Union(_) => None,
            Kind::Null => Some("null"),
            _ => Some("other"),
        };
        ty.keywords.write(json_type, &mut schema);
        schema
    }

    fn pattern(&mut self, ty: &Type) -> String {
        patterns::of_text(self.lowering, ty, &mut self.findings)
    }

    fn tuple(&mut self, tuple: &Tuple, keywords: &Keywords, pointer: &str) -> Schema {
        let mut schema = entry("type", "array");
        let emit_item = |(index, item)| self.schema(item, &format!("{pointer}/prefixItems/{index}"));
        let items: Vec<_> = tuple.items.iter().enumerate().map(emit_item).collect();
        // Model APIs refuse an array without `items`, even where `maxItems` leaves it nothing to do.
        let rest = match (&tuple.rest, items.first()) {
            (Some(rest), _) => self.schema(rest, &format!("{pointer}/items")),
            (_, Some(first)) if unions::is_scalar(first) && items.iter().all(|item| item == first) => {
                first.clone()
            }
            _ => Schema::new(),
        };
        let mut bounds = keywords.clone();
        if tuple.required > 0 {
            bounds.narrow("minItems", tuple.required.into());
        }
        if tuple.rest.is_none() {
            bounds.narrow("maxItems", items.len().into());
        }
        if !items.is_empty() {
            schema.insert("prefixItems".to_owned(), items.into());
        }
        schema.insert("items".to_owned(), rest.into());
        bounds.write(Some("array"), &mut schema);
        schema
    }

    fn object(&mut self, object: &Object, pointer: &str) -> Schema {
        let (mut properties, mut required) = (Schema::new(), Vec::new());
        let base = format!("{pointer}/properties");
        for property in &object.properties {
            let shapes = self.lowering.alternatives(&property.value);
            let is_method = |shape: &Type| matches!(shape.kind, Kind::Function(_));
            let is_absent = |shape: &Type| shape.kind == Kind::Absent;
            // JSON leaves out the methods of an object.
            if shapes.iter().any(is_method) && shapes.iter().all(|shape| is_method(shape) || is_absent(shape))
            {
                continue;
            }
            let below = paths::pointer(&base, &property.name);
            let schema = self.choice(&property.value, &below, false);
            self.places.extend(property.origin.as_ref().map(|origin| (below, origin.place())));
            if !property.optional && !shapes.iter().any(is_absent) {
                required.push(property.name.as_str());
            }
            properties.insert(property.name.clone(), schema.into());
        }
        let mut schema = entry("type", "object");
        let has_properties = !properties.is_empty();
        if has_properties || !matches!(object.others, Others::Typed { .. }) {
            schema.insert("properties".to_owned(), properties.into());
        }
        if !required.is_empty() {
            schema.insert("required".to_owned(), required.into());
        }
        match &object.others {
            Others::Ignored => {}
            Others::Refused => drop(schema.insert("additionalProperties".to_owned(), false.into())),
            Others::Typed { key, value } => schema.extend(self.entries(key, value, has_properties, pointer)),
        }
        schema
    }

    /// The keywords of a map.
    fn entries(&mut self, key: &Type, value: &Type, has_properties: bool, pointer: &str) -> Schema {
        let names = self.names_schema(key);
        let pattern = names.get("pattern").and_then(Value::as_str).filter(|_| has_properties);
        let below = match pattern {
            Some(pattern) => paths::pointer(&format!("{pointer}/patternProperties"), pattern),
            None => format!("{pointer}/additionalProperties"),
        };
        let values = match self.choice(value, &below, false) {
            schema if schema.is_empty() => true.into(),
            schema if schema.get("not") == Some(&json!({})) => false.into(),
            schema => Value::from(schema),
        };
        if let Some(pattern) = pattern {
            return entry("patternProperties", json!({ pattern: values }));
        }
        let mut schema = entry("additionalProperties", values);
        if !has_properties && !names.is_empty() {
            schema.insert("propertyNames".to_owned(), names.into());
        }
        schema
    }

    /// What a key looks like once it is written as a string. The schema is empty if any will do.
    fn names_schema(&mut self, key: &Type) -> Schema {
        let shapes = self.lowering.alternatives(key);
        let is_free = |shape: &Type| matches!(shape.kind, Kind::Any | Kind::String);
        if let Some(names) = shapes.iter().map(Type::as_key).collect::<Option<Vec<_>>>() {
            return entry("enum", names);
        }
        let mut schema = Schema::new();
        match &shapes[..] {
            [only] if is_free(only) => only.keywords.assertions().write(Some("string"), &mut schema),
            _ if shapes.iter().any(is_free) => {}
            _ => schema = entry("pattern", format!("^{}$", self.pattern(key))),
        }
        schema
    }
}

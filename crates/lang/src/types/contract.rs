//! Turns a function's parameters and return type into a contract, the same way in every language.

use indexmap::IndexSet;
use serde_json::Value;
use skillquay_model::{Finding, Parameter, Side, Signature};

use super::definitions::{Lowering, MAX_DEPTH};
use super::emit::{MAX_NESTING, Schema, emit, entry};
use super::model::{Kind, Object, Origin, Others, Property, Type};

/// An only parameter whose type says nothing is the whole input if it has one of these names.
const INPUT_NAMES: [&str; 12] = [
    "input",
    "inputs",
    "args",
    "arguments",
    "params",
    "parameters",
    "payload",
    "request",
    "req",
    "event",
    "options",
    "opts",
];

/// A handler's function, lowered.
pub struct Declared {
    pub origin: Origin,
    pub description: Option<String>,
    pub parameters: Vec<Receiver>,
    pub returns: Type,
    pub input_parser: Option<String>,
}

/// One parameter of a handler.
pub enum Receiver {
    Context,
    Named(Property),
    /// A parameter that is taken apart where it stands, and so has no name.
    Pattern(Property),
    /// What gathers the remaining properties. Its type is an object.
    Rest(Type),
}

pub fn is_context(name: &str) -> bool {
    matches!(name, "ctx" | "_ctx")
}

pub fn contract<'a>(lowering: &impl Lowering<'a>, declared: Declared) -> Signature {
    let (input, parameters) = input_type(lowering, declared.parameters);
    let (input, output) = (emit(lowering, &input), emit(lowering, &declared.returns));
    let faults = [(Side::Input, input.findings), (Side::Output, output.findings)];
    let unresolved =
        faults.into_iter().flat_map(|(side, findings)| findings.into_iter().map(move |it| (side, it)));
    let mut unresolved = Vec::from_iter(IndexSet::<_>::from_iter(unresolved));
    let (mut input_schema, mut output_schema) = (input.schema, output.schema);
    let on = |side| move |(pointer, place)| (side, pointer, place);
    let mut places: Vec<_> = input.places.into_iter().map(on(Side::Input)).collect();
    places.extend(output.places.into_iter().map(on(Side::Output)));
    if lowering.definitions().is_exhausted() {
        unresolved =
            on_both_sides(&too_complex(&lowering.definitions().latest().unwrap_or(declared.origin.clone())));
        (input_schema, output_schema, places) = Default::default();
    }
    let takes_input = parameters.contains(&Parameter::Input);
    Signature {
        input: object_root(input_schema),
        output: output_schema.into(),
        description: declared.description.filter(|text| !text.is_empty()),
        parameters,
        input_parser: declared.input_parser.filter(|_| takes_input),
        place: declared.origin.place(),
        places,
        unresolved,
    }
}

pub fn on_both_sides(fault: &Finding) -> Vec<(Side, Finding)> {
    vec![(Side::Input, fault.clone()), (Side::Output, fault.clone())]
}

fn too_complex(origin: &Origin) -> Finding {
    let message = "the handler's types expand without end, or beyond the limits";
    Finding::new("source-too-complex", origin.place(), message).help(format!(
        "look for a type that is a member of itself, or a generic that wraps its own argument; \
         a value may nest {MAX_NESTING} levels, and references may go {MAX_DEPTH} steps deep"
    ))
}

fn input_type<'a>(lowering: &impl Lowering<'a>, receivers: Vec<Receiver>) -> (Type, Vec<Parameter>) {
    let is_alone = receivers.iter().filter(|receiver| !matches!(receiver, Receiver::Context)).count() == 1;
    let (mut object, mut whole, mut parameters) = (Object::default(), None, Vec::new());
    for receiver in receivers {
        let is_pattern = matches!(receiver, Receiver::Pattern(_));
        parameters.push(match receiver {
            Receiver::Context => Parameter::Context,
            Receiver::Named(property) | Receiver::Pattern(property)
                if is_alone && let Some(input) = whole_input(lowering, &property, is_pattern) =>
            {
                whole = Some(input);
                Parameter::Input
            }
            Receiver::Named(property) => {
                let name = property.name.clone();
                lowering.put(&mut object, property);
                Parameter::Property(name)
            }
            Receiver::Pattern(property) => {
                let help = "give it a name, or make it the only parameter and give it an object type";
                let message = "this parameter has no name for the input's property to take";
                let fault = property.origin.as_ref().map(|origin| origin.unresolved(message, help));
                let name = format!("argument{}", parameters.len() + 1);
                lowering.put(&mut object, Property::new(&name, fault.unwrap_or(property.value)));
                Parameter::Property(name)
            }
            Receiver::Rest(rest) => {
                let rest = lowering.expand(&rest);
                if let Kind::Object(rest) = &rest.kind {
                    object.properties.extend(rest.properties.iter().cloned());
                    object.others = rest.others.clone();
                } else {
                    object.others = Others::of(rest);
                }
                Parameter::Rest
            }
        });
    }
    (whole.unwrap_or_else(|| object.into()), parameters)
}

/// The input, if the only parameter receives all of it.
fn whole_input<'a>(lowering: &impl Lowering<'a>, only: &Property, is_pattern: bool) -> Option<Type> {
    let ty = lowering.without(&only.value, &[Kind::Absent]);
    let shapes = lowering.alternatives(&ty);
    let is_object = |shape: &Type| matches!(shape.kind, Kind::Object(_));
    if !shapes.is_empty() && shapes.iter().all(is_object) {
        return Some(ty);
    }
    let sounds_whole = is_pattern || INPUT_NAMES.contains(&only.name.trim_start_matches('_'));
    let ty = lowering.expand(&ty);
    match ty.kind {
        Kind::Any if sounds_whole => Some(Type::any_object().under(&ty.keywords)),
        Kind::Unresolved(_) if sounds_whole => Some(ty),
        _ => None,
    }
}

/// Model APIs refuse an input that does not say `type: object` and list its `properties`.
fn object_root(mut schema: Schema) -> Value {
    schema.shift_remove("default");
    let start = usize::from(schema.contains_key("description"));
    for (index, (keyword, value)) in
        [entry("type", "object"), entry("properties", Schema::new())].into_iter().flatten().enumerate()
    {
        if !schema.contains_key(&keyword) {
            schema.shift_insert(start + index, keyword, value);
        }
    }
    schema.into()
}

//! Turns validation errors into sentences from which a model can mend its call.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value;
use skillquay_model::text::{count, near_miss};

use crate::kinds::Kinds;
use crate::walk::{entries, list, resolve};
use crate::words::{code, member, quote, series, subject};

const MOST_ERRORS: usize = 5;
/// How many unions within unions are explained branch by branch.
const DEEPEST_UNION: usize = 3;

pub(crate) fn errors<'a>(
    schema: &Value,
    value: &Value,
    errors: impl Iterator<Item = ValidationError<'a>>,
) -> String {
    let explainer = Explainer { schema, value };
    let mut sentences: Vec<_> = errors.take(MOST_ERRORS + 1).map(|it| explainer.error(&it, 0)).collect();
    if let Some(last) = sentences.get_mut(MOST_ERRORS) {
        *last = "and more".to_owned();
    }
    sentences.dedup();
    sentences.join("; ")
}

struct Explainer<'a> {
    schema: &'a Value,
    value: &'a Value,
}

impl Explainer<'_> {
    fn error(&self, error: &ValidationError<'_>, depth: usize) -> String {
        let path = path(self.value, error);
        let field = subject(&path, "the value");
        let owner = self.owner(error);
        let size = |limit: &u64, noun| count(usize::try_from(*limit).unwrap_or(usize::MAX), noun);
        let rule = match error.kind() {
            Kind::Required { property } => {
                let name = property.as_str().unwrap_or_default();
                let wanted = owner.get("properties").and_then(|all| self.allowed(all.get(name)?));
                let hint = wanted.map(|wanted| format!(": it must be {wanted}")).unwrap_or_default();
                return format!("{} is required but missing{hint}", code(&member(&path, name)));
            }
            Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
                return unknown_properties(&path, unexpected, owner);
            }
            Kind::AnyOf { context } | Kind::OneOfNotValid { context } if depth < DEEPEST_UNION => {
                return self.union(error, context, depth + 1);
            }
            Kind::PropertyNames { error } => {
                return format!("{field} has a key that is not allowed, {}", quote(error.instance()));
            }
            Kind::Type { .. } | Kind::Enum { .. } | Kind::Constant { .. } => {
                format!("be {}", self.allowed(owner).unwrap_or_else(|| "of another type".to_owned()))
            }
            Kind::Minimum { limit } => format!("be at least {limit}"),
            Kind::Maximum { limit } => format!("be at most {limit}"),
            Kind::ExclusiveMinimum { limit } => format!("be greater than {limit}"),
            Kind::ExclusiveMaximum { limit } => format!("be less than {limit}"),
            Kind::MultipleOf { multiple_of } => format!("be a multiple of {multiple_of}"),
            Kind::MinLength { limit } => format!("have at least {}", size(limit, "character")),
            Kind::MaxLength { limit } => format!("have at most {}", size(limit, "character")),
            Kind::MinItems { limit } => format!("have at least {}", size(limit, "item")),
            Kind::MaxItems { limit } => format!("have at most {}", size(limit, "item")),
            Kind::MinProperties { limit } => format!("have at least {}", size(limit, "key")),
            Kind::MaxProperties { limit } => format!("have at most {}", size(limit, "key")),
            Kind::MinContains { limit } => format!("have at least {}", size(limit, "matching item")),
            Kind::MaxContains { limit } => format!("have at most {}", size(limit, "matching item")),
            Kind::Contains => format!("have an item that matches {}", quote(&owner["contains"])),
            Kind::Pattern { pattern } => format!("match the pattern {}", code(pattern)),
            Kind::BacktrackLimitExceeded { .. } => "be simpler to match against its pattern".to_owned(),
            Kind::UniqueItems => "not repeat an item".to_owned(),
            Kind::AdditionalItems { .. } | Kind::UnevaluatedItems { .. } => "have fewer items".to_owned(),
            Kind::FalseSchema => "be left out".to_owned(),
            Kind::Not { schema } => format!("not match {}", quote(schema)),
            Kind::OneOfMultipleValid { .. } => format!("match only one of {}", quote(&owner["oneOf"])),
            other => format!("satisfy `{}`", other.keyword()),
        };
        format!("{field} must {rule}, but is {}", quote(error.instance()))
    }

    /// Explains the branches that the sender most likely meant: those whose type and tag fit.
    fn union(
        &self,
        error: &ValidationError<'_>,
        branches: &[Vec<ValidationError<'_>>],
        depth: usize,
    ) -> String {
        let here = error.instance_path().as_str();
        let is_misfit = |inner: &ValidationError<'_>| {
            let steps = inner.instance_path().as_str().get(here.len()..).unwrap_or("").matches('/').count();
            match inner.kind() {
                Kind::Type { .. } => steps == 0,
                Kind::Constant { .. } => steps <= 1,
                Kind::Enum { options } => steps == 0 || (steps == 1 && list(Some(options)).len() == 1),
                _ => false,
            }
        };
        let misfits: Vec<_> = branches.iter().filter_map(|all| all.iter().find(|it| is_misfit(it))).collect();
        let deepest = misfits.iter().max_by_key(|inner| inner.instance_path().as_str().len());
        if let Some(deepest) = deepest.filter(|_| misfits.len() == branches.len()) {
            let alike = misfits.iter().filter(|inner| inner.instance_path() == deepest.instance_path());
            let mut allowed: Vec<_> = alike.filter_map(|inner| self.allowed(self.owner(inner))).collect();
            allowed.dedup();
            let field = subject(&path(self.value, deepest), "the value");
            return format!(
                "{field} must be {}, but is {}",
                series(allowed, "or"),
                quote(deepest.instance())
            );
        }
        let mut likely: Vec<_> = branches.iter().filter(|all| !all.iter().any(is_misfit)).collect();
        likely.sort_by_key(|all| all.len());
        let mut options: Vec<_> = (likely.iter().take(3))
            .map(|all| series(all.iter().take(2).map(|inner| self.error(inner, depth)), "and"))
            .collect();
        options.dedup();
        match options.as_slice() {
            [only] => only.clone(),
            _ => format!("one of these must be mended: ({})", options.join(") or (")),
        }
    }

    /// The subschema whose keyword raised the error.
    fn owner(&self, error: &ValidationError<'_>) -> &Value {
        let pointer = error.schema_path().as_str().rsplit_once('/').map_or("", |(parent, _)| parent);
        self.schema.pointer(pointer).unwrap_or(&Value::Null)
    }

    /// The values or types that a subschema names.
    fn allowed(&self, schema: &Value) -> Option<String> {
        let target = schema.get("$ref").and_then(|text| resolve(self.schema, text.as_str()?));
        [Some(schema), target].into_iter().flatten().find_map(|schema| {
            let listed = schema.get("enum").map(|all| series(list(Some(all)).iter().map(quote), "or"));
            let typed = || schema.get("type").map(|names| Kinds::of_type(names).words());
            schema.get("const").map(quote).or(listed).or_else(typed)
        })
    }
}

/// `stops[2].city`.
pub(crate) fn path(mut value: &Value, error: &ValidationError<'_>) -> String {
    let mut path = String::new();
    for step in error.instance_path().as_str().split('/').skip(1) {
        let key = step.replace("~1", "/").replace("~0", "~");
        (path, value) = match key.parse::<usize>() {
            Ok(index) if value.is_array() => (format!("{path}[{index}]"), &value[index]),
            _ => (member(&path, &key), &value[&key]),
        };
    }
    path
}

fn unknown_properties(path: &str, unexpected: &[String], owner: &Value) -> String {
    let known = || entries(owner.get("properties")).map(|(name, _)| name.as_str());
    let names = series(unexpected.iter().map(|name| code(&member(path, name))), "and");
    let hint = match unexpected {
        [name] if let Some(meant) = near_miss(name, known()) => format!(": did you mean {}?", code(meant)),
        _ if known().next().is_some() => format!(": use only {}", series(known().map(code), "and")),
        _ => String::new(),
    };
    format!("{names} {} not allowed{hint}", if unexpected.len() == 1 { "is" } else { "are" })
}

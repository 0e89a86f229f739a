//! One version of a skill, with what is compiled and started for it.

use std::sync::{Arc, Mutex, Once, OnceLock};
use std::time::Instant;

use anyhow::Result;
use bytes::Bytes;
use serde_json::Value;
use skillquay_model::Spec;
use skillquay_registry::{Bundle, Entry, Store};
use skillquay_runner::Program;
use skillquay_schema::Validator;
use tokio::sync::OnceCell;

use crate::aside::aside_if_large;
use crate::proxy::Endpoint;
use crate::shape::Shape;
use crate::{CallError, ErrorCode};

/// The largest input, and the largest reply of an endpoint.
pub(crate) const MAX_BODY_BYTES: usize = 4 << 20;

type Compiled = OnceLock<Result<Option<Validator>, CallError>>;

/// Whatever is costly is made on first use, and lasts while the version is live.
pub(crate) struct Executable {
    pub(crate) entry: Arc<Entry>,
    origin: Origin,
    input: Compiled,
    output: Compiled,
    pub(crate) backend: OnceCell<Backend>,
    /// The last failure to make the backend.
    pub(crate) failure: Mutex<Option<(Instant, CallError)>>,
}

/// Where a skill's files are.
pub(crate) enum Origin {
    Store(Arc<Store>),
    WorkTree(Bundle),
}

pub(crate) enum Backend {
    Handler(Box<Hosted>),
    Endpoint(Box<Endpoint>),
}

/// A handler that the router runs itself.
pub(crate) struct Hosted {
    pub(crate) program: Program,
    /// Python and zod fill in defaults themselves, but a TypeScript type cannot.
    pub(crate) defaults: Option<Shape>,
    pub(crate) output: Option<Shape>,
    /// That a property was left out of an output is said only once.
    pub(crate) notice: Once,
}

/// A valid input. The skill gets the bytes as they were sent, so that large numbers keep their digits.
pub(crate) struct Input {
    pub(crate) bytes: Bytes,
    pub(crate) value: Value,
}

impl Executable {
    pub(crate) fn new(entry: Arc<Entry>, origin: Origin) -> Self {
        let (input, output) = Default::default();
        Self { entry, origin, input, output, backend: OnceCell::new(), failure: Mutex::new(None) }
    }

    pub(crate) fn spec(&self) -> &Spec {
        &self.entry.spec
    }

    pub(crate) fn is_prepared(&self) -> bool {
        self.backend.initialized()
    }

    pub(crate) async fn bundle(&self) -> Result<Bundle> {
        match &self.origin {
            Origin::Store(store) => store.bundle(&self.entry.bundle).await,
            Origin::WorkTree(bundle) => Ok(bundle.clone()),
        }
    }

    pub(crate) fn require_code(&self) -> Result<(), CallError> {
        let reason = match self.spec() {
            spec if spec.can_execute() => return Ok(()),
            spec if spec.is_callable() => "it has neither an `endpoint` nor a Python or JavaScript handler",
            _ => "it is an instruction skill",
        };
        Err(CallError::new(ErrorCode::NotFound, format!("`{}` cannot be called: {reason}", self.spec().name)))
    }

    pub(crate) fn output_validator(&self) -> Result<Option<&Validator>, CallError> {
        compiled(&self.output, self.spec().output.as_ref(), "output")
    }

    /// An empty body stands for `{}`.
    pub(crate) fn accept(&self, bytes: Bytes) -> Result<Input, CallError> {
        aside_if_large(bytes.len(), || self.read_input(bytes))
    }

    fn read_input(&self, mut bytes: Bytes) -> Result<Input, CallError> {
        let invalid = |message| CallError::new(ErrorCode::ValidationError, message);
        if bytes.len() > MAX_BODY_BYTES {
            return Err(too_large());
        }
        bytes = without_bom(bytes);
        if bytes.trim_ascii().is_empty() {
            bytes = Bytes::from_static(b"{}");
        }
        let value = serde_json::from_slice(&bytes)
            .map_err(|error| invalid(format!("the input is not JSON: {error}")))?;
        match compiled(&self.input, self.spec().input.as_ref(), "input")? {
            Some(validator) if !validator.is_valid(&value) => {
                Err(invalid(validator.explain(&value).unwrap_or_default()))
            }
            _ => Ok(Input { bytes, value }),
        }
    }
}

pub(crate) fn too_large() -> CallError {
    CallError::new(
        ErrorCode::ValidationError,
        format!("the input is larger than {} MiB", MAX_BODY_BYTES >> 20),
    )
}

pub(crate) fn without_bom(bytes: Bytes) -> Bytes {
    bytes.strip_prefix("\u{feff}".as_bytes()).map(|rest| bytes.slice_ref(rest)).unwrap_or(bytes)
}

/// There is no validator for a schema that allows everything.
fn compiled<'a>(
    cell: &'a Compiled,
    schema: Option<&Value>,
    side: &str,
) -> Result<Option<&'a Validator>, CallError> {
    let compile = || {
        let schema = schema.filter(|schema| schema.as_object().is_none_or(|keywords| !keywords.is_empty()));
        schema.map(Validator::new).transpose().map_err(|fault| {
            CallError::new(ErrorCode::SkillError, format!("the skill's {side} schema is not valid: {fault}"))
        })
    };
    cell.get_or_init(compile).as_ref().map(Option::as_ref).map_err(Clone::clone)
}

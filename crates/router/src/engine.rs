//! The three steps of every call: validate the input, run, validate the output.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use anyhow::Result;
use bytes::Bytes;
use serde::de::IgnoredAny;
use serde_json::Value;
use skillquay_model::{Failure, Spec};
use skillquay_registry::{Bundle, Entry, Store};
use skillquay_runner::{CallContext, Program, Runner};
use skillquay_schema::Validator;
use tokio::sync::OnceCell;

use crate::access::TOKEN_FILE;
use crate::control::lock;
use crate::error::excerpt;
use crate::proxy::{Endpoint, Proxy};
use crate::secrets::Secrets;
use crate::{CallError, ErrorCode, Options};

/// The largest input, and the largest reply of an endpoint.
pub(crate) const MAX_BODY_BYTES: usize = 4 << 20;
/// How long a failure to prepare is remembered, so that calls do not each repeat an installation.
const PREPARE_PAUSE: Duration = Duration::from_secs(5);
const DEFAULT_TIME_ZONE: &str = "UTC";

/// One version of a skill. Whatever is costly is made on first use, and lasts while the version is live.
pub(crate) struct Executable {
    pub(crate) entry: Arc<Entry>,
    origin: Origin,
    input: OnceLock<Result<Option<Validator>, CallError>>,
    output: OnceLock<Result<Option<Validator>, CallError>>,
    backend: OnceCell<Backend>,
    failure: Mutex<Option<(Instant, CallError)>>,
}

/// Where a skill's files are.
pub(crate) enum Origin {
    Store(Arc<Store>),
    WorkTree(Bundle),
}

enum Backend {
    Handler(Arc<Program>),
    Endpoint(Box<Endpoint>),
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

    /// An empty body stands for `{}`.
    pub(crate) fn accept(&self, mut bytes: Bytes) -> Result<Input, CallError> {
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
        let validator = self.input.get_or_init(|| compile(self.spec().input.as_ref(), "input"));
        match validator.as_ref().map_err(Clone::clone)? {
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
fn compile(schema: Option<&Value>, side: &str) -> Result<Option<Validator>, CallError> {
    let schema = schema.filter(|schema| schema.as_object().is_none_or(|keywords| !keywords.is_empty()));
    schema.map(Validator::new).transpose().map_err(|fault| {
        CallError::new(ErrorCode::SkillError, format!("the skill's {side} schema is not valid: {fault}"))
    })
}

pub(crate) fn new_trace_id() -> String {
    hex::encode(fastrand::u128(..).to_be_bytes())
}

pub(crate) struct Engine {
    pub(crate) runner: Runner,
    proxy: Proxy,
    secrets: Secrets,
}

impl Engine {
    /// With `echo_output`, what handlers print goes straight to stderr.
    pub(crate) fn new(options: &Options, store_file: Option<PathBuf>, echo_output: bool) -> Result<Self> {
        let secrets = options.env_file.as_deref().map(Secrets::load).transpose()?.unwrap_or_default();
        let state_dir = skillquay_repo::state_dir(&options.root)?;
        let env_file = options.env_file.as_deref().map(std::path::absolute).transpose()?;
        let defaults = skillquay_runner::Options::new(state_dir.join("workers"));
        let max_queue = options.max_queue.unwrap_or(defaults.max_queue);
        let runner = Runner::new(skillquay_runner::Options {
            sandbox: options.sandbox,
            secrets: secrets.values.clone(),
            // The embedded registries lie beside the token, so whatever hides it hides them too.
            private_paths: [Some(state_dir.join(TOKEN_FILE)), store_file, env_file]
                .into_iter()
                .flatten()
                .collect(),
            max_workers: options.max_workers.unwrap_or(defaults.max_workers),
            max_queue,
            echo_output,
            ..defaults
        })?;
        Ok(Self { runner, proxy: Proxy::new(max_queue), secrets })
    }

    /// Does everything that must precede the first call, such as installing dependencies.
    pub(crate) async fn prepare(&self, skill: &Executable) -> Result<(), CallError> {
        self.backend(skill).await.map(drop)
    }

    async fn backend<'a>(&self, skill: &'a Executable) -> Result<&'a Backend, CallError> {
        let attempt = async || {
            if let Some((_, error)) =
                lock(&skill.failure).as_ref().filter(|(time, _)| time.elapsed() < PREPARE_PAUSE)
            {
                return Err(error.clone());
            }
            self.build_backend(skill).await.map_err(|cause| {
                let help = cause.downcast_ref::<Failure>().map(|failure| format!("; {}", failure.help));
                let message =
                    format!("`{}` cannot start: {cause:#}{}", skill.spec().name, help.unwrap_or_default());
                let error = CallError::new(ErrorCode::ProviderUnavailable, self.secrets.redact(&message));
                *lock(&skill.failure) = Some((Instant::now(), error.clone()));
                error
            })
        };
        // Boxing keeps this rare and large future out of the future of every call.
        skill.backend.get_or_try_init(|| Box::pin(attempt())).await
    }

    async fn build_backend(&self, skill: &Executable) -> Result<Backend> {
        let spec = skill.spec();
        Ok(match &spec.endpoint {
            Some(url) => Backend::Endpoint(Box::new(self.proxy.endpoint(spec, url, &self.secrets)?)),
            None => Backend::Handler(
                self.runner.prepare(spec, &skill.entry.bundle, &skill.bundle().await?).await?,
            ),
        })
    }

    /// Returns the output, which is valid JSON that the skill's contract allows.
    pub(crate) async fn run(
        &self,
        skill: &Executable,
        input: &Input,
        context: CallContext<'_>,
    ) -> Result<Bytes, CallError> {
        let time_zone = skill.spec().timezone_aware.then(|| context.time_zone.unwrap_or(DEFAULT_TIME_ZONE));
        let context = CallContext { time_zone, ..context };
        let output = match self.backend(skill).await? {
            Backend::Endpoint(endpoint) => {
                endpoint.call(input.bytes.clone(), &context, &self.secrets).await?
            }
            Backend::Handler(program) => self
                .runner
                .call(program, &input.bytes, &context)
                .await
                .map_err(|error| CallError::of_skill(error.code, self.secrets.redact(&error.message)))?,
        };
        self.check_output(skill, &output)?;
        Ok(output)
    }

    pub(crate) fn check_output(&self, skill: &Executable, output: &[u8]) -> Result<(), CallError> {
        let validator = skill.output.get_or_init(|| compile(skill.spec().output.as_ref(), "output"));
        let validator = validator.as_ref().map_err(Clone::clone)?;
        let is_valid = std::str::from_utf8(output).is_ok_and(|text| match validator {
            Some(validator) => serde_json::from_str(text).is_ok_and(|value| validator.is_valid(&value)),
            None => serde_json::from_str::<IgnoredAny>(text).is_ok(),
        });
        if is_valid {
            return Ok(());
        }
        // The explanation quotes the output, so it is made from a copy without secrets.
        let text = self.secrets.redact(&String::from_utf8_lossy(output));
        let detail = match serde_json::from_str(&text) {
            Ok(value) => validator.as_ref().and_then(|validator| validator.explain(&value)),
            Err(_) => Some(format!("`{}` is not JSON", excerpt(&text, 80))),
        };
        let detail = detail.map(|detail| format!(": {detail}")).unwrap_or_default();
        let message = format!("the output of `{}` breaks its contract{detail}", skill.spec().name);
        Err(CallError::new(ErrorCode::InvalidOutput, message))
    }
}

//! Runs a skill on a valid input, and checks what comes back.

use std::path::PathBuf;
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use anyhow::Result;
use bytes::Bytes;
use serde::de::IgnoredAny;
use serde_json::Value;
use skillquay_model::{Failure, Language};
use skillquay_runner::{CallContext, Runner, Secrets};
use skillquay_schema::Validator;

use crate::access::TOKEN_FILE;
use crate::aside::aside_if_large;
use crate::control::lock;
use crate::error::excerpt;
use crate::executable::{Backend, Executable, Hosted, Input};
use crate::proxy::Proxy;
use crate::shape::{self, Shape};
use crate::{CallError, ErrorCode, Options};

/// How long a failure to prepare is remembered, so that calls do not each repeat an installation.
const PREPARE_PAUSE: Duration = Duration::from_secs(5);
const DEFAULT_TIME_ZONE: &str = "UTC";

pub(crate) fn new_trace_id() -> String {
    hex::encode(fastrand::u128(..).to_be_bytes())
}

pub(crate) struct Engine {
    pub(crate) runner: Runner,
    proxy: Proxy,
    secrets: Arc<Secrets>,
    echo_output: bool,
}

impl Engine {
    /// With `echo_output`, what handlers print goes straight to stderr.
    pub(crate) fn new(options: &Options, store_file: Option<PathBuf>, echo_output: bool) -> Result<Self> {
        let secrets =
            Arc::new(options.env_file.as_deref().map(Secrets::load).transpose()?.unwrap_or_default());
        let state_dir = skillquay_repo::state_dir(&options.root)?;
        let env_file = options.env_file.as_deref().map(std::path::absolute).transpose()?;
        let defaults = skillquay_runner::Options::new(state_dir.join("workers"));
        let max_queue = options.max_queue.unwrap_or(defaults.max_queue);
        let runner = Runner::new(skillquay_runner::Options {
            sandbox: options.sandbox,
            secrets: secrets.clone(),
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
        Ok(Self { runner, proxy: Proxy::new(max_queue), secrets, echo_output })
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
        if let Some(url) = &spec.endpoint {
            return Ok(Backend::Endpoint(Box::new(self.proxy.endpoint(spec, url, &self.secrets)?)));
        }
        let handler = spec.hosted_handler();
        let lacks_defaults =
            handler.is_some_and(|it| it.language != Language::Python && it.input_parser.is_none());
        Ok(Backend::Handler(Box::new(Hosted {
            program: self.runner.prepare(spec, &skill.bundle().await?).await?,
            defaults: spec
                .input
                .as_ref()
                .filter(|_| lacks_defaults)
                .and_then(|input| Shape::with("default", input)),
            output: spec
                .output
                .as_ref()
                .filter(|_| handler.is_some_and(|it| it.derived_output))
                .and_then(|output| Shape::with("properties", output)),
            notice: Once::new(),
        })))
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
            Backend::Handler(hosted) => {
                let filled = hosted.defaults.as_ref().map(|defaults| {
                    aside_if_large(input.bytes.len(), || defaults.filled(input.value.clone()).to_string())
                });
                let input = filled.as_ref().map_or(&input.bytes[..], String::as_bytes);
                let output = hosted.program.call(input, &context).await;
                output.map_err(|error| CallError::of_skill(error.code, error.message))?
            }
        };
        self.release(skill, output)
    }

    /// What callers get of an output: it must fit the contract, and a handler's holds nothing else.
    pub(crate) fn release(&self, skill: &Executable, output: Bytes) -> Result<Bytes, CallError> {
        let validator = skill.output_validator()?;
        aside_if_large(output.len(), || {
            let text = std::str::from_utf8(&output).unwrap_or_default();
            let Some(validator) = validator else {
                let is_json = serde_json::from_str::<IgnoredAny>(text).is_ok();
                return if is_json { Ok(output) } else { Err(self.invalid_output(skill, &output, None)) };
            };
            let Ok(mut value) = serde_json::from_str(text) else {
                return Err(self.invalid_output(skill, &output, None));
            };
            let output = self.trim(skill, text, &mut value).map_or(output, Bytes::from);
            if validator.is_valid(&value) {
                Ok(output)
            } else {
                Err(self.invalid_output(skill, &output, Some(validator)))
            }
        })
    }

    /// The new text of a handler's output, if it had properties that the contract does not declare.
    fn trim(&self, skill: &Executable, text: &str, value: &mut Value) -> Option<String> {
        let Backend::Handler(hosted) = skill.backend.get()? else { return None };
        let removed = hosted.output.as_ref()?.trim(value)?;
        hosted.notice.call_once(|| {
            let (skill, removed) = (&skill.spec().name, excerpt(&self.secrets.redact(&removed), 80));
            let notice = format!(
                "`{skill}` returned `{removed}`, which is left out: its return type does not declare it"
            );
            if self.echo_output { eprintln!("note: {notice}") } else { tracing::warn!("{notice}") }
        });
        let mut trimmed = String::with_capacity(text.len());
        Some(shape::rewrite(text, value, &mut trimmed).map_or_else(|_| value.to_string(), |()| trimmed))
    }

    fn invalid_output(&self, skill: &Executable, output: &[u8], validator: Option<&Validator>) -> CallError {
        // The explanation quotes the output, so it is made from a copy without secrets.
        let text = self.secrets.redact(&String::from_utf8_lossy(output));
        let detail = match serde_json::from_str(&text) {
            Ok(value) => validator.and_then(|validator| validator.explain(&value)),
            Err(_) => Some(format!("`{}` is not JSON", excerpt(&text, 80))),
        };
        let detail = detail.map(|detail| format!(": {detail}")).unwrap_or_default();
        let message = format!("the output of `{}` breaks its contract{detail}", skill.spec().name);
        CallError::new(ErrorCode::InvalidOutput, message)
    }
}

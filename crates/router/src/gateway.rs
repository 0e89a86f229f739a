//! The path of a call, whichever protocol brought it.

use std::sync::Arc;
use std::time::Instant;

use axum::http::HeaderValue;
use bytes::Bytes;
use skillquay_runner::CallContext;
use tracing::Level;

use crate::access::Caller;
use crate::aside::aside;
use crate::control::{Confirmations, Hash, Redis, Replays, fingerprint, hash, lock};
use crate::engine::new_trace_id;
use crate::executable::Input;
use crate::snapshot::Target;
use crate::watch::Watcher;
use crate::{CallError, ErrorCode};

/// All that is known of a call but its skill and its input.
#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) caller: Arc<Caller>,
    pub(crate) trace_id: String,
    pub(crate) time_zone: Option<String>,
    pub(crate) idempotency_key: Option<String>,
    pub(crate) confirmation: Option<String>,
}

impl Call {
    pub(crate) fn new(caller: Arc<Caller>) -> Self {
        Self { caller, trace_id: new_trace_id(), time_zone: None, idempotency_key: None, confirmation: None }
    }
}

pub(crate) struct Answer {
    /// Valid JSON.
    pub(crate) output: Bytes,
    /// The version of the skill that answered.
    pub(crate) version: HeaderValue,
    /// The name of that skill, if it is the fallback.
    pub(crate) fallback: Option<String>,
    pub(crate) is_replay: bool,
}

pub(crate) struct Gateway {
    pub(crate) watcher: Arc<Watcher>,
    redis: Option<Redis>,
    replays: Replays,
    confirmations: Confirmations,
}

impl Gateway {
    pub(crate) fn new(watcher: Arc<Watcher>) -> Self {
        let redis = watcher.store.redis().map(Redis);
        Self {
            watcher,
            replays: Replays::new(redis.clone()),
            confirmations: Confirmations::new(redis.clone()),
            redis,
        }
    }

    /// Takes `weather`, `weather@1` or `weather@1.2.3`.
    pub(crate) async fn find(&self, reference: &str, caller: &Caller) -> Result<Target, CallError> {
        if let Some(target) = self.watcher.snapshot.load().find(reference) {
            return Ok(target);
        }
        let snapshot = Box::pin(self.watcher.latest()).await;
        snapshot.find(reference).ok_or_else(|| aside(|| snapshot.not_found(reference, caller)))
    }

    pub(crate) async fn call(
        self: &Arc<Self>,
        target: &Target,
        body: Bytes,
        call: &Call,
    ) -> Result<Answer, CallError> {
        let start = Instant::now();
        let result = self.admit(target, body, call).await;
        let (error, elapsed) = (result.as_ref().err(), start.elapsed());
        target.family.usage.counters.record(error.map(|error| error.code), elapsed);
        macro_rules! log {
            ($level:expr, $message:literal) => {
                tracing::event!(
                    $level,
                    skill = target.served.spec().name,
                    version = %target.served.version(),
                    caller = call.caller.name,
                    trace_id = call.trace_id,
                    micros = elapsed.as_micros() as u64,
                    code = error.map(|error| error.code.as_str()),
                    // The message of any other error may quote the caller's input.
                    error = error.filter(|error| error.is_skill_failure()).map(|error| error.message.as_str()),
                    $message
                )
            };
        }
        if error.is_some_and(CallError::is_skill_failure) {
            log!(Level::WARN, "a call failed");
        } else {
            log!(Level::DEBUG, "answered a call");
        }
        result
    }

    async fn admit(self: &Arc<Self>, target: &Target, body: Bytes, call: &Call) -> Result<Answer, CallError> {
        call.caller.authorize(target.served.spec())?;
        target.served.executable.require_code()?;
        let input = target.served.executable.accept(body)?;
        let Some(key) = &call.idempotency_key else { return self.execute(target, &input, call).await };
        let key = hash(&[call.caller.id.as_bytes(), target.served.spec().name.as_bytes(), key.as_bytes()]);
        // A caller that loses its connection will ask again, so the call must outlive the request.
        let (gateway, target, call) = (self.clone(), target.clone(), call.clone());
        let task = tokio::spawn(async move {
            gateway
                .replays
                .once(&key, &fingerprint(&input.value), gateway.execute(&target, &input, &call))
                .await
        });
        task.await.unwrap_or_else(|_| Err(CallError::new(ErrorCode::SkillError, "the router lost the call")))
    }

    async fn execute(&self, target: &Target, input: &Input, call: &Call) -> Result<Answer, CallError> {
        // The token is spent last, so that it still serves after a refusal by the rate limit.
        let is_sensitive = target.served.spec().sensitive;
        if !is_sensitive || call.confirmation.is_some() {
            self.take_token(target).await?;
        }
        if is_sensitive {
            Box::pin(self.confirm(target, input, call)).await?;
        }
        match self.run(target, input, call).await {
            Err(error) if error.is_skill_failure() => {
                Box::pin(self.fall_back(target, input, call)).await.ok_or(error)
            }
            result => result,
        }
    }

    async fn take_token(&self, target: &Target) -> Result<(), CallError> {
        let (name, Some(rate)) = (&target.served.spec().name, target.family.limits.rate) else {
            return Ok(());
        };
        let redis = self.redis.as_ref().filter(|_| !self.watcher.is_store_away());
        target.family.usage.bucket.take(rate, name, redis).await.map_err(|wait| {
            let message = format!("`{name}` takes {} calls in {}", rate.calls, String::from(rate.per));
            CallError::new(ErrorCode::RateLimitExceeded, message).retry_after(wait)
        })
    }

    async fn confirm(&self, target: &Target, input: &Input, call: &Call) -> Result<(), CallError> {
        let name = &target.served.spec().name;
        let version = target.served.version_header.as_bytes();
        let subject: Hash =
            hash(&[call.caller.id.as_bytes(), name.as_bytes(), version, &fingerprint(&input.value)]);
        let reason = match &call.confirmation {
            Some(token) if self.confirmations.redeem(&subject, token).await? => return Ok(()),
            Some(_) => "the token is spent, expired or for another call",
            None => "the user must approve this call",
        };
        let message = format!(
            "`{name}` is sensitive, and {reason}; with approval, repeat it with the new `confirmation` token"
        );
        let confirmation = Some(self.confirmations.issue(&subject).await?);
        Err(CallError { confirmation, ..CallError::new(ErrorCode::ConfirmationRequired, message) })
    }

    /// Runs the skill behind its breaker.
    async fn run(&self, target: &Target, input: &Input, call: &Call) -> Result<Answer, CallError> {
        let served = &target.served;
        let admit =
            |settings| lock(&served.circuit).admit(&settings, Instant::now()).map(|pass| (settings, pass));
        let admitted = target.family.breaker().map(admit).transpose().map_err(|wait| {
            let message =
                format!("`{}` has failed repeatedly, so its circuit breaker is open", served.spec().name);
            CallError::new(ErrorCode::ProviderUnavailable, message).retry_after(wait)
        })?;
        let context = CallContext {
            trace_id: &call.trace_id,
            time_zone: call.time_zone.as_deref(),
            caller: &call.caller.name,
        };
        let result = self.watcher.engine.run(&served.executable, input, context).await;
        if let Some((settings, pass)) = admitted {
            let has_failed = result.as_ref().is_err_and(CallError::is_skill_failure);
            lock(&served.circuit).report(&settings, pass, has_failed, Instant::now());
        }
        Ok(Answer {
            output: result?,
            version: served.version_header.clone(),
            fallback: None,
            is_replay: false,
        })
    }

    /// The fallback's answer, if it has one that the caller of `target` can take for that skill's own.
    async fn fall_back(&self, target: &Target, input: &Input, call: &Call) -> Option<Answer> {
        let reference = target.family.limits.fallback.as_ref()?;
        let attempt = async {
            let stand_in = self.find(reference, &call.caller).await?;
            let spec = stand_in.served.spec();
            if spec.sensitive || call.caller.missing_permission(spec).is_some() {
                return Err(CallError::new(
                    ErrorCode::Forbidden,
                    "it is sensitive, or the caller lacks its permissions",
                ));
            }
            stand_in.served.executable.require_code()?;
            let input = stand_in.served.executable.accept(input.bytes.clone())?;
            self.take_token(&stand_in).await?;
            let answer = self.run(&stand_in, &input, call).await?;
            let output = self.watcher.engine.release(&target.served.executable, answer.output)?;
            Ok(Answer { output, fallback: Some(spec.name.clone()), ..answer })
        };
        let (result, skill) = (attempt.await, &target.served.spec().name);
        match &result {
            Ok(_) => target.family.usage.counters.record_fallback(),
            Err(error) => tracing::warn!(
                skill,
                fallback = reference,
                code = error.code.as_str(),
                "a fallback gave no answer"
            ),
        }
        result.ok()
    }
}

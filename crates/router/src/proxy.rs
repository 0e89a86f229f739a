//! Calls to `endpoint` skills, over pooled connections.

use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use base64::Engine;
use bytes::Bytes;
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, RETRY_AFTER};
use reqwest::{Client, Method, Request, Response, StatusCode};
use serde_json::Value;
use skillquay_model::{Auth, Failure, Spec, config};
use skillquay_runner::{CallContext, DEFAULT_TIMEOUT, Secrets};
use tokio::sync::Semaphore;
use url::Url;

use crate::control::lock;
use crate::error::excerpt;
use crate::executable::{MAX_BODY_BYTES, without_bom};
use crate::http::headers::{CONTEXT, JSON, SKILL_ID, TIME_ZONE, TRACE_ID};
use crate::{CallError, ErrorCode};

pub(crate) struct Proxy {
    /// One for plain HTTP and one for TLS, which has the system's certificates to read first.
    clients: Mutex<[Option<Client>; 2]>,
    max_open_calls: usize,
}

pub(crate) struct Endpoint {
    client: Client,
    /// It may hold secrets, so no message repeats it.
    url: Url,
    headers: HeaderMap,
    timeout: Duration,
    open_calls: Semaphore,
}

impl Proxy {
    pub(crate) fn new(max_open_calls: usize) -> Self {
        Self { clients: Mutex::default(), max_open_calls: max_open_calls.clamp(1, Semaphore::MAX_PERMITS) }
    }

    /// The only secrets that are read are those which `template` and `auth` name, and so put in scope.
    pub(crate) fn endpoint(&self, spec: &Spec, template: &str, secrets: &Secrets) -> Result<Endpoint> {
        let url =
            Url::parse(&fill(template, secrets)?).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.ok_or_else(|| {
            Failure::new("its `endpoint` is not a URL", "it must start with `https://` or `http://`")
        })?;
        let mut headers =
            HeaderMap::from_iter([(CONTENT_TYPE, JSON), (ACCEPT, JSON), (SKILL_ID, spec.name.parse()?)]);
        if !url.username().is_empty() || url.password().is_some() {
            // The builder moves a URL's user and password into a header.
            let request = self.client(false)?.post(url).build().map_err(reqwest::Error::without_url)?;
            headers.extend(request.headers().clone());
            url = request.url().clone();
        }
        if let Some((name, value)) =
            spec.auth.as_ref().map(|auth| credential(auth, secrets)).transpose()?.flatten()
        {
            headers.insert(name, value);
        }
        Ok(Endpoint {
            client: self.client(url.scheme() == "https")?,
            url,
            headers,
            timeout: spec.runtime.timeout_ms.map_or(DEFAULT_TIMEOUT, Duration::from_millis),
            open_calls: Semaphore::new(self.max_open_calls),
        })
    }

    fn client(&self, uses_tls: bool) -> Result<Client> {
        let slot = &mut lock(&self.clients)[usize::from(uses_tls)];
        if let Some(client) = slot {
            return Ok(client.clone());
        }
        let builder = skillquay_registry::http::client()
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            // Node and uvicorn close an idle connection after 5 s, and a call sent just then would be lost.
            .pool_idle_timeout(Duration::from_secs(4));
        Ok(slot.insert(if uses_tls { builder } else { builder.tls_certs_only([]) }.build()?).clone())
    }
}

fn fill(template: &str, secrets: &Secrets) -> Result<String, Failure> {
    config::expand(template, |name| secrets.values.get(name).cloned())
        .map_err(|failure| Failure::new(failure.message, "set it in the file that `--env-file` names"))
}

fn credential(auth: &Auth, secrets: &Secrets) -> Result<Option<(HeaderName, HeaderValue)>, Failure> {
    let kind = auth.kind.as_deref().map(|kind| kind.to_ascii_lowercase().replace(['-', '_'], ""));
    let variable = match (kind.as_deref(), &auth.env_var) {
        (Some("none"), _) | (None, None) => return Ok(None),
        (_, Some(variable)) => variable,
        (_, None) => {
            return Err(Failure::new(
                "its `auth` has no `env_var`",
                "name the variable that holds the secret",
            ));
        }
    };
    let secret = fill(&format!("${{{variable}}}"), secrets)?;
    let (usual_header, value) = match kind.as_deref() {
        Some("apikey" | "header") => (HeaderName::from_static("x-api-key"), secret),
        None if auth.header.is_some() => (AUTHORIZATION, secret),
        Some("bearer" | "oauth2" | "token") | None => (AUTHORIZATION, format!("Bearer {secret}")),
        Some("basic") => {
            (AUTHORIZATION, format!("Basic {}", base64::engine::general_purpose::STANDARD.encode(secret)))
        }
        Some(_) => {
            return Err(Failure::new(
                "its `auth.type` is unknown",
                "use `bearer`, `api_key`, `basic` or `none`",
            ));
        }
    };
    let name = auth.header.as_ref().map_or(Ok(usual_header), |name| name.parse());
    let name = name.map_err(|_| {
        Failure::new("its `auth.header` is not a header's name", "write one such as `X-API-Key`")
    })?;
    let mut value: HeaderValue = value.parse().map_err(|_| {
        Failure::new(format!("`{variable}` cannot be sent in a header"), "remove its line breaks")
    })?;
    value.set_sensitive(true);
    Ok(Some((name, value)))
}

impl Endpoint {
    pub(crate) async fn call(
        &self,
        input: Bytes,
        context: &CallContext<'_>,
        secrets: &Secrets,
    ) -> Result<Bytes, CallError> {
        let _open = self.open_calls.try_acquire().map_err(|_| {
            CallError::new(
                ErrorCode::ProviderUnavailable,
                "too many calls are waiting for the skill's endpoint",
            )
            .retry_after(Duration::ZERO)
        })?;
        let mut request = Request::new(Method::POST, self.url.clone());
        *request.body_mut() = Some(input.into());
        *request.timeout_mut() = Some(self.timeout);
        let headers = request.headers_mut();
        headers.clone_from(&self.headers);
        let whole = serde_json::to_string(context).ok();
        for (name, text) in
            [(TRACE_ID, Some(context.trace_id)), (TIME_ZONE, context.time_zone), (CONTEXT, whole.as_deref())]
        {
            if let Some(value) = text.and_then(|text| text.parse().ok()) {
                headers.insert(name, value);
            }
        }
        let mut response =
            self.client.execute(request).await.map_err(|error| self.failure(error, secrets))?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.failure(error, secrets))? {
            if body.len() + chunk.len() > MAX_BODY_BYTES {
                let message = format!("the endpoint's reply is larger than {} MiB", MAX_BODY_BYTES >> 20);
                return Err(CallError::new(ErrorCode::InvalidOutput, message));
            }
            body.extend_from_slice(&chunk);
        }
        match response.status() {
            StatusCode::NO_CONTENT => Ok(Bytes::from_static(b"null")),
            status if status.is_success() => Ok(without_bom(body.into())),
            _ => Err(refusal(&response, &secrets.redact(&String::from_utf8_lossy(&body)))),
        }
    }

    fn failure(&self, error: reqwest::Error, secrets: &Secrets) -> CallError {
        if error.is_timeout() {
            let message = format!("the endpoint did not answer within {} ms", self.timeout.as_millis());
            return CallError::new(ErrorCode::Timeout, message);
        }
        let cause = secrets.redact(&skillquay_registry::http::cause(error.without_url()));
        CallError::new(ErrorCode::ProviderUnavailable, format!("cannot reach the endpoint: {cause}"))
    }
}

/// An endpoint may answer in the router's own form of error. Otherwise its status gives the class.
fn refusal(response: &Response, body: &str) -> CallError {
    let status = response.status();
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let declared = json["error"]["code"].as_str().and_then(ErrorCode::parse);
    let (code, detail) = match status.as_u16() {
        300..400 => (ErrorCode::SkillError, "the router follows no redirect"),
        // The caller's own key was good, and such replies tend to quote a part of the skill's.
        401 | 403 if declared != Some(ErrorCode::Forbidden) => {
            (ErrorCode::SkillError, "it refused the skill's credentials")
        }
        400 | 422 => (declared.unwrap_or(ErrorCode::ValidationError), body),
        408 | 504 => (declared.unwrap_or(ErrorCode::Timeout), body),
        429 => (declared.unwrap_or(ErrorCode::RateLimitExceeded), body),
        502 | 503 => (declared.unwrap_or(ErrorCode::ProviderUnavailable), body),
        _ => (declared.unwrap_or(ErrorCode::SkillError), body),
    };
    let message = match json["error"]["message"].as_str() {
        Some(message) if declared == Some(code) => excerpt(message, 2000),
        _ if detail.trim().is_empty() => format!("the endpoint answered {status}"),
        _ => format!("the endpoint answered {status}: {}", excerpt(detail, 300)),
    };
    let retry_after = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    CallError {
        retry_after: retry_after.filter(|_| code.is_retryable()),
        ..CallError::of_skill(code, message)
    }
}

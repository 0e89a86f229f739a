//! The headers of a call.

use std::sync::Arc;

use axum::http::{HeaderMap, HeaderName, HeaderValue};

use crate::access::Caller;
use crate::engine::new_trace_id;
use crate::gateway::Call;
use crate::{CallError, ErrorCode};

pub(crate) const JSON: HeaderValue = HeaderValue::from_static("application/json");

pub(crate) const CONFIRM: HeaderName = HeaderName::from_static("x-skill-confirm");
pub(crate) const CONTEXT: HeaderName = HeaderName::from_static("x-agent-context");
pub(crate) const FALLBACK: HeaderName = HeaderName::from_static("x-skill-fallback");
pub(crate) const IDEMPOTENCY_KEY: HeaderName = HeaderName::from_static("x-idempotency-key");
pub(crate) const KEY: HeaderName = HeaderName::from_static("x-skill-key");
const PLAIN_IDEMPOTENCY_KEY: HeaderName = HeaderName::from_static("idempotency-key");
pub(crate) const REPLAYED: HeaderName = HeaderName::from_static("x-idempotent-replay");
pub(crate) const SKILL_ID: HeaderName = HeaderName::from_static("x-agent-skill-id");
pub(crate) const TIME_ZONE: HeaderName = HeaderName::from_static("x-agent-timezone");
pub(crate) const TRACE_ID: HeaderName = HeaderName::from_static("x-agent-trace-id");
pub(crate) const VERSION: HeaderName = HeaderName::from_static("x-skill-version");

const MAX_VALUE_BYTES: usize = 255;

pub(super) fn read_call(caller: Arc<Caller>, headers: &HeaderMap) -> Result<Call, CallError> {
    let read = |name: HeaderName| {
        headers
            .get(&name)
            .filter(|value| !value.is_empty())
            .map(|value| text(name.as_str(), value.as_bytes()))
            .transpose()
    };
    Ok(Call {
        caller,
        trace_id: read(TRACE_ID)?.unwrap_or_else(new_trace_id),
        time_zone: read(TIME_ZONE)?.map(time_zone).transpose()?,
        idempotency_key: read(IDEMPOTENCY_KEY)?.or(read(PLAIN_IDEMPOTENCY_KEY)?),
        confirmation: read(CONFIRM)?,
    })
}

/// These values go on into logs and other headers, so they must be short and plain.
pub(crate) fn text(name: &str, value: &[u8]) -> Result<String, CallError> {
    if value.len() > MAX_VALUE_BYTES || !value.iter().all(|byte| (b' '..=b'~').contains(byte)) {
        let message = format!("`{name}` must be at most {MAX_VALUE_BYTES} printable ASCII characters");
        return Err(CallError::new(ErrorCode::ValidationError, message));
    }
    Ok(String::from_utf8_lossy(value).into_owned())
}

/// Skills look a zone up as a path, so it may hold no dot and cannot start with a slash.
pub(crate) fn time_zone(name: String) -> Result<String, CallError> {
    if name.starts_with('/')
        || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/_+-:".contains(&byte))
    {
        let message = format!("`{name}` is not a time zone such as `Asia/Shanghai`");
        return Err(CallError::new(ErrorCode::ValidationError, message));
    }
    Ok(name)
}

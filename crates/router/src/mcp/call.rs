//! `tools/call`, and how a user confirms a call of a `sensitive` skill.
//!
//! The token travels only where a model can neither read nor write: in `requestState` and `_meta`.

use std::time::Duration;

use bytes::Bytes;
use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ElicitRequest, InputRequest,
    InputRequiredResult, MetaObject, ProtocolVersion, ServerRequest,
};
use serde_json::{Value, json};

use super::{Context, Server, Tools};
use crate::error::excerpt;
use crate::gateway::{Answer, Call};
use crate::http::headers;
use crate::snapshot::Target;
use crate::{CallError, ErrorCode};

const ERROR_KEY: &str = "skillquay/error";
const QUESTION_KEY: &str = "confirmation";
/// A token has expired by then.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(5 * 60);

pub(super) async fn call(
    server: &Server,
    request: CallToolRequestParams,
    context: &Context,
) -> Result<CallToolResponse, ErrorData> {
    let mut call = server.call_of(context)?;
    read_meta(&mut call, &context.meta).map_err(|error| ErrorData::invalid_params(error.message, None))?;
    let target = find(server, &request.name, &call).await?;
    if let Some(token) = request.request_state {
        if !is_approval(request.input_responses.as_ref().and_then(|answers| answers.get(QUESTION_KEY))) {
            return Ok(declined().into());
        }
        call.confirmation = Some(token);
    }
    let input = Value::Object(request.arguments.unwrap_or_default());
    let body = Bytes::from(input.to_string());
    let mut result = server.gateway.call(&target, body.clone(), &call).await;
    if let Some(token) = result.as_ref().err().and_then(|error| error.confirmation.clone())
        && can_ask_user(context)
        // Over HTTP there is no session in which the answer to a request of ours could arrive.
        && (is_current(context) || server.owner.is_some())
    {
        let question = question(&target, &input)?;
        if is_current(context) {
            let questions = [(QUESTION_KEY.to_owned(), InputRequest::Elicitation(question))];
            return Ok(InputRequiredResult::new(Some(questions.into()), Some(token)).into());
        }
        let asked = context.peer.send_request(ServerRequest::ElicitRequest(question));
        let answer = tokio::time::timeout(ANSWER_TIMEOUT, asked).await.ok().and_then(Result::ok);
        if !is_approval(answer.map(|answer| json!(answer)).as_ref()) {
            return Ok(declined().into());
        }
        call.confirmation = Some(token);
        result = server.gateway.call(&target, body, &call).await;
    }
    Ok(result.map_or_else(failure, success).into())
}

/// `_meta` says what headers say over plain HTTP, since stdio has none.
pub(super) fn read_meta(call: &mut Call, meta: &MetaObject) -> Result<(), CallError> {
    let read = |key| {
        meta.get(key).and_then(Value::as_str).map(|text| headers::text(key, text.as_bytes())).transpose()
    };
    call.confirmation = read("skillquay/confirmation")?.or(call.confirmation.take());
    call.time_zone =
        read("skillquay/timezone")?.map(headers::time_zone).transpose()?.or(call.time_zone.take());
    // A client sends its headers with every request, so a key there would not name one call.
    call.idempotency_key = read("skillquay/idempotency-key")?;
    if let Some(trace_id) = read("skillquay/trace-id")? {
        call.trace_id = trace_id;
    }
    Ok(())
}

/// A name that is no tool's may still be a skill's, as in `weather@1`.
async fn find(server: &Server, name: &str, call: &Call) -> Result<Target, ErrorData> {
    let tool = || Tools::of(&server.gateway.watcher.snapshot.load()).target(name);
    if let Some(target) = tool() {
        return Ok(target);
    }
    let skill = server.gateway.find(name, &call.caller).await;
    // The search may have loaded a newer revision.
    skill.or_else(|error| tool().ok_or_else(|| ErrorData::invalid_params(error.message, None)))
}

fn is_current(context: &Context) -> bool {
    context
        .protocol_version()
        .is_some_and(|version| version.as_str() >= ProtocolVersion::V_2026_07_28.as_str())
}

fn can_ask_user(context: &Context) -> bool {
    let elicitation = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
    elicitation.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

fn question(target: &Target, input: &Value) -> Result<ElicitRequest, ErrorData> {
    let spec = target.served.spec();
    let parameters = json!({
        "mode": "form",
        // The input is shown whole, since the user approves all of it.
        "message": format!("Run `{}`? {}\n\nInput: {input:#}", spec.name, excerpt(&spec.description, 300)),
        "requestedSchema": {"type": "object", "properties": {"confirm": {"type": "boolean", "title": "Run this call"}}, "required": ["confirm"]},
    });
    serde_json::from_value(parameters)
        .map(ElicitRequest::new)
        .map_err(|error| ErrorData::internal_error(error.to_string(), None))
}

fn is_approval(answer: Option<&Value>) -> bool {
    answer.is_some_and(|answer| answer["action"] == "accept" && answer["content"]["confirm"] == true)
}

fn declined() -> CallToolResult {
    failure(CallError::new(ErrorCode::Forbidden, "the user did not approve the call"))
}

fn success(answer: Answer) -> CallToolResult {
    let mut result =
        CallToolResult::success(vec![ContentBlock::text(String::from_utf8_lossy(&answer.output))]);
    result.structured_content = serde_json::from_slice(&answer.output).ok();
    result
}

/// The error is not `structuredContent`, which clients would check against the tool's output schema.
pub(super) fn failure(error: CallError) -> CallToolResult {
    let text = match (&error.confirmation, error.retry_after) {
        (Some(_), _) => {
            "the skill is sensitive, and this client cannot ask the user to approve the call".to_owned()
        }
        (None, Some(seconds)) => format!("{error}; try again in {seconds} s"),
        (None, None) => error.to_string(),
    };
    let meta = MetaObject([(ERROR_KEY.to_owned(), error.to_json()["error"].take())].into_iter().collect());
    CallToolResult::error(vec![ContentBlock::text(format!("{}: {text}", error.code))]).with_meta(Some(meta))
}

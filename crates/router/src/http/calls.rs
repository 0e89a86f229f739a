//! Running a skill, by its name or by a slash command.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use serde_json::Value;

use super::{Authenticated, Shared, headers, malformed};
use crate::access::Caller;
use crate::aside::aside_if_large;
use crate::executable::{MAX_BODY_BYTES, too_large, without_bom};
use crate::gateway::{Answer, Call};
use crate::slash::Commands;
use crate::{CallError, ErrorCode, slash};

const BODY_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) async fn execute(
    State(app): Shared,
    Authenticated(caller): Authenticated,
    name: Result<Path<String>, PathRejection>,
    request: Request,
) -> Result<Response, Response> {
    let (parts, body) = request.into_parts();
    let (call, body) = read(caller, &parts, body).await?;
    let result = async {
        let target = app.gateway.find(&name.map_err(malformed)?, &call.caller).await?;
        app.gateway.call(&target, body, &call).await
    }
    .await;
    Ok(respond(result, call))
}

pub(super) async fn command(
    State(app): Shared,
    Authenticated(caller): Authenticated,
    request: Request,
) -> Result<Response, Response> {
    let (parts, body) = request.into_parts();
    let (call, body) = read(caller, &parts, body).await?;
    let result = async {
        let line = command_line(body)?;
        let (name, arguments) = slash::split(&line);
        let watcher = &app.gateway.watcher;
        let mut snapshot = watcher.snapshot.load_full();
        if Commands::of(&snapshot).find(&name, &call.caller).is_none() {
            snapshot = watcher.latest().await;
        }
        let commands = Commands::of(&snapshot);
        let command =
            commands.find(&name, &call.caller).ok_or_else(|| commands.not_found(&name, &call.caller))?;
        let with_usage = |message| format!("{message}; usage: `{}`", command.usage());
        let input = aside_if_large(line.len(), || command.parse(arguments).map(|input| input.to_string()));
        let input = input.map_err(|message| malformed(with_usage(message)))?;
        let result = app.gateway.call(&command.target, input.into(), &call).await;
        result.map_err(|error| match error.code {
            ErrorCode::ValidationError => malformed(with_usage(error.message)),
            _ => error,
        })
    }
    .await;
    Ok(respond(result, call))
}

pub(super) async fn mcp(State(app): Shared, request: Request) -> Result<Response, Response> {
    let (parts, body) = request.into_parts();
    app.mcp.check_origin(&parts.headers).map_err(IntoResponse::into_response)?;
    let caller = app.authenticate(&parts.headers).await.map_err(IntoResponse::into_response)?;
    let (call, body) = read(caller, &parts, body).await?;
    Ok(app.mcp.handle(parts, body, call).await)
}

/// The body is the line itself, or JSON that holds it.
fn command_line(body: Bytes) -> Result<String, CallError> {
    let body = without_bom(body);
    let line = match serde_json::from_slice(&body) {
        Ok(Value::Object(fields)) => {
            fields.get("command").or(fields.get("text")).and_then(Value::as_str).map(str::to_owned)
        }
        Ok(Value::String(line)) => Some(line),
        _ => String::from_utf8(body.into()).ok(),
    };
    line.filter(|line| !line.trim().is_empty()).ok_or_else(|| {
        malformed("send a line such as `/weather Oslo`, as UTF-8 text or as `{\"command\": LINE}`")
    })
}

async fn read(caller: Arc<Caller>, request: &Parts, body: Body) -> Result<(Call, Bytes), Response> {
    let call = headers::read_call(caller, &request.headers).map_err(IntoResponse::into_response)?;
    let body = tokio::time::timeout(BODY_TIMEOUT, axum::body::to_bytes(body, MAX_BODY_BYTES)).await;
    match body {
        Ok(Ok(body)) => Ok((call, body)),
        // The only other cause is a lost connection, and then nobody reads the reply.
        Ok(Err(_)) => Err((StatusCode::PAYLOAD_TOO_LARGE, too_large()).into_response()),
        Err(_) => {
            Err((StatusCode::REQUEST_TIMEOUT, malformed("the input took too long to arrive")).into_response())
        }
    }
}

fn respond(result: Result<Answer, CallError>, call: Call) -> Response {
    let mut response = result.map_or_else(IntoResponse::into_response, |answer| {
        let mut response = Response::new(Body::from(answer.output));
        let sent = response.headers_mut();
        sent.insert(CONTENT_TYPE, headers::JSON);
        sent.insert(headers::VERSION, answer.version);
        if let Some(name) = answer.fallback.and_then(|name| name.try_into().ok()) {
            sent.insert(headers::FALLBACK, name);
        }
        if answer.is_replay {
            sent.insert(headers::REPLAYED, HeaderValue::from_static("true"));
        }
        response
    });
    if let Ok(trace_id) = call.trace_id.try_into() {
        response.headers_mut().insert(headers::TRACE_ID, trace_id);
    }
    response
}

//! Answers an ordinary `tools/call` or `tools/list` over HTTP without rmcp, which starts a whole service
//! for each request and writes each list anew. Anything unusual or wrong is left to rmcp.

use std::sync::Arc;

use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method};
use bytes::Bytes;
use rmcp::model::{MetaObject, PaginatedRequestParams, ProtocolVersion, ServerResult};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Tools;
use super::call::{failure, read_meta};
use crate::CallError;
use crate::access::Caller;
use crate::gateway::{Answer, Call, Gateway};

const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Message<'a> {
    jsonrpc: &'a str,
    id: Value,
    method: &'a str,
    #[serde(default, borrow)]
    params: Parameters<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Parameters<'a> {
    name: Option<&'a str>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
    cursor: Option<String>,
    #[serde(rename = "_meta")]
    meta: MetaObject,
}

/// The reply's JSON, or `None` if nothing was run and rmcp must answer.
pub(super) async fn answer(
    gateway: &Arc<Gateway>,
    request: &Parts,
    body: &Bytes,
    call: &Call,
) -> Option<Vec<u8>> {
    let Message { jsonrpc, id, method, params } = serde_json::from_slice(body).ok()?;
    if request.method != Method::POST || jsonrpc != "2.0" || !(id.is_i64() || id.is_string()) {
        return None;
    }
    let is_current = is_current(&request.headers, method, &params)?;
    let result = match (method, params.name, params.arguments) {
        ("tools/call", Some(name), Some(arguments)) if arguments.get().starts_with('{') => {
            let target = Tools::of(&gateway.watcher.snapshot.load()).ordinary(name)?;
            let mut call = call.clone();
            read_meta(&mut call, &params.meta).ok()?;
            call_result(
                gateway.call(&target, body.slice_ref(arguments.get().as_bytes()), &call).await,
                is_current,
            )
        }
        ("tools/list", None, None) => {
            Box::pin(list(gateway, &call.caller, params.cursor, is_current)).await?
        }
        _ => return None,
    };
    Some([format!(r#"{{"jsonrpc":"2.0","id":{id},"result":"#).as_bytes(), &result, b"}"].concat())
}

fn call_result(result: Result<Answer, CallError>, is_current: bool) -> Bytes {
    let content = match result {
        Ok(answer) => {
            let output = String::from_utf8_lossy(&answer.output);
            let is_structured = is_current || output.trim_start().starts_with('{');
            let (key, value) = if is_structured { (r#","structuredContent":"#, &*output) } else { ("", "") };
            format!(r#""content":[{{"type":"text","text":{}}}]{key}{value},"isError":false"#, json!(output))
        }
        Err(error) => {
            let result = failure(error);
            format!(r#""content":{},"isError":true,"_meta":{}"#, json!(result.content), json!(result.meta))
        }
    };
    let kind = if is_current { r#""resultType":"complete","# } else { "" };
    format!("{{{kind}{content}}}").into()
}

async fn list(gateway: &Gateway, caller: &Caller, cursor: Option<String>, is_current: bool) -> Option<Bytes> {
    let (snapshot, request) = (gateway.watcher.latest().await, format!("tools/list {is_current} {cursor:?}"));
    let make = || {
        let page = PaginatedRequestParams::default().with_cursor(cursor);
        let mut result = ServerResult::ListToolsResult(Tools::of(&snapshot).list(caller, Some(page)).ok()?);
        if is_current {
            result.fill_missing_cache_hints();
        } else {
            result.strip_result_type_for_legacy_peer();
        }
        serde_json::to_vec(&result).ok()
    };
    Some(snapshot.memo.get(caller, request, || make().unwrap_or_default()).await)
        .filter(|json| !json.is_empty())
}

/// Whether the request is of 2026-07-28 or of an earlier revision; `None` unless it plainly follows its rules.
fn is_current(headers: &HeaderMap, method: &str, params: &Parameters) -> Option<bool> {
    let only = |name: &str| {
        let mut values = headers.get_all(name).iter();
        values.next().filter(|_| values.next().is_none())?.to_str().ok()
    };
    let accepted = only(ACCEPT.as_str())?.split(',').map(str::trim);
    let accepts_both = ["application/json", "text/event-stream"]
        .iter()
        .all(|kind| accepted.clone().any(|other| other == *kind));
    if !accepts_both || only(CONTENT_TYPE.as_str())? != "application/json" {
        return None;
    }
    let version = only("mcp-protocol-version")?;
    if version != ProtocolVersion::V_2026_07_28.as_str() {
        let is_known = ProtocolVersion::KNOWN_VERSIONS.iter().any(|known| known.as_str() == version);
        let is_earlier = is_known && version < ProtocolVersion::V_2026_07_28.as_str();
        return (is_earlier && !params.meta.contains_key(VERSION_KEY)).then_some(false);
    }
    let has_meta = params.meta.get(VERSION_KEY)? == version && params.meta.get(CAPABILITIES_KEY)?.is_object();
    (has_meta && only("mcp-method")? == method && only("mcp-name") == params.name).then_some(true)
}

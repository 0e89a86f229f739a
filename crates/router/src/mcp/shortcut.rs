//! Answers an ordinary `tools/call` over HTTP without rmcp, which starts a whole service for each
//! request and so triples the cost of a call. Anything unusual or wrong is left to rmcp.

use std::sync::Arc;

use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method};
use bytes::Bytes;
use rmcp::model::{MetaObject, ProtocolVersion};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Tools;
use super::call::{failure, read_meta};
use crate::gateway::{Call, Gateway};

const METHOD: &str = "tools/call";
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Message<'a> {
    jsonrpc: &'a str,
    id: Value,
    method: &'a str,
    #[serde(borrow)]
    params: Parameters<'a>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Parameters<'a> {
    name: &'a str,
    arguments: &'a RawValue,
    #[serde(default, rename = "_meta")]
    meta: MetaObject,
}

/// The reply's JSON, or `None` if nothing was run and rmcp must answer.
pub(super) async fn answer(
    gateway: &Arc<Gateway>,
    request: &Parts,
    body: &Bytes,
    call: &Call,
) -> Option<String> {
    let Message { jsonrpc, id, method, params } = serde_json::from_slice(body).ok()?;
    let is_call = request.method == Method::POST && jsonrpc == "2.0" && method == METHOD;
    if !is_call || !(id.is_i64() || id.is_string()) || !params.arguments.get().starts_with('{') {
        return None;
    }
    let is_current = is_current(&request.headers, &params)?;
    let target = Tools::of(&gateway.watcher.snapshot.load()).ordinary(params.name)?;
    let mut call = call.clone();
    read_meta(&mut call, &params.meta).ok()?;
    let content = match gateway.call(&target, body.slice_ref(params.arguments.get().as_bytes()), &call).await
    {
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
    Some(format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{{kind}{content}}}}}"#))
}

/// Whether the request is of 2026-07-28 or of an earlier revision; `None` unless it plainly follows its rules.
fn is_current(headers: &HeaderMap, params: &Parameters) -> Option<bool> {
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
    (has_meta && only("mcp-method")? == METHOD && only("mcp-name")? == params.name).then_some(true)
}

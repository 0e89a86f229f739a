//! Finding skills and reading about them.

use std::sync::Arc;

use axum::Json;
use axum::extract::rejection::PathRejection;
use axum::extract::{FromRequestParts, Path, Query, State};
use axum::http::header::{CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Uri};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use skillquay_codegen::Api;
use skillquay_model::Kind;
use skillquay_model::text::count;

use super::headers::JSON;
use super::{App, Authenticated, Shared, malformed};
use crate::access::Caller;
use crate::slash::{self, Commands};
use crate::snapshot::{Family, Snapshot};
use crate::{CallError, ErrorCode, listing};

const TEXT: HeaderValue = HeaderValue::from_static("text/plain; charset=utf-8");

#[derive(Default, Deserialize)]
#[serde(default)]
struct Filter {
    q: String,
    tag: Option<String>,
    kind: Option<Kind>,
    offset: usize,
    limit: Option<usize>,
}

impl Filter {
    fn matches<'a>(&self, snapshot: &'a Snapshot, caller: &'a Caller) -> Vec<&'a Arc<Family>> {
        let mut found: Vec<_> = match self.q.trim() {
            "" => snapshot.visible_to(caller).collect(),
            query => snapshot.search(query, caller).collect(),
        };
        found.retain(|family| {
            let spec = family.current().spec();
            let has_tag = |wanted: &String| spec.tags.iter().any(|tag| tag.eq_ignore_ascii_case(wanted));
            self.kind.is_none_or(|kind| kind == spec.kind) && self.tag.as_ref().is_none_or(has_tag)
        });
        found
    }

    fn page<'a, T>(&self, items: &'a [T]) -> impl ExactSizeIterator<Item = &'a T> + use<'a, T> {
        items.iter().skip(self.offset).take(self.limit.unwrap_or(usize::MAX))
    }
}

/// A request whose answer depends only on its address, its caller's grant and the snapshot.
pub(super) struct Listing {
    pub(super) snapshot: Arc<Snapshot>,
    pub(super) caller: Arc<Caller>,
    uri: Uri,
}

impl FromRequestParts<Arc<App>> for Listing {
    type Rejection = CallError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, CallError> {
        let caller = app.authenticate(&parts.headers).await?;
        Ok(Self { snapshot: app.gateway.watcher.latest().await, caller, uri: parts.uri.clone() })
    }
}

impl Listing {
    fn filter(&self) -> Result<Filter, CallError> {
        Query::try_from_uri(&self.uri).map(|Query(filter)| filter).map_err(malformed)
    }

    async fn answer(&self, kind: HeaderValue, make: impl FnOnce() -> Vec<u8>) -> Response {
        let body = self.snapshot.memo.get(&self.caller, self.uri.to_string(), make).await;
        ([(CONTENT_TYPE, kind)], body).into_response()
    }

    pub(super) async fn json<T: Serialize>(&self, make: impl FnOnce() -> T) -> Response {
        self.answer(JSON, || serde_json::to_vec(&make()).expect("a listing has only text as keys")).await
    }
}

#[derive(Serialize)]
struct Skills<'a> {
    revision: u64,
    total: usize,
    skills: Vec<listing::Brief<'a>>,
}

pub(super) async fn list(request: Listing) -> Result<Response, CallError> {
    let (filter, snapshot) = (request.filter()?, &request.snapshot);
    let make = || {
        let found = filter.matches(snapshot, &request.caller);
        let skills = filter.page(&found).map(|&family| listing::brief(family)).collect();
        Skills { revision: snapshot.revision, total: found.len(), skills }
    };
    Ok(request.json(make).await)
}

pub(super) async fn summary(request: Listing) -> Result<Response, CallError> {
    let filter = request.filter()?;
    let make = || {
        let mut found = filter.matches(&request.snapshot, &request.caller);
        found
            .retain(|family| family.current().spec().can_execute() || !family.current().spec().is_callable());
        let mut text: String = filter.page(&found).map(|family| family.current().summary_line()).collect();
        let omitted = found.len() - filter.page(&found).len();
        text.extend((omitted > 0).then(|| format!("({} not shown)\n", count(omitted, "skill"))));
        text.into_bytes()
    };
    Ok(request.answer(TEXT, make).await)
}

pub(super) async fn openapi(request: Listing) -> Response {
    let make = || {
        let current = request.snapshot.visible_to(&request.caller).map(|family| family.current());
        let callable = current.filter(|served| served.spec().can_execute());
        let apis: Vec<_> =
            callable.map(|served| Api { spec: served.spec(), version: served.version() }).collect();
        skillquay_codegen::openapi(&apis)
    };
    request.json(make).await
}

pub(super) async fn completions(request: Listing) -> Result<Response, CallError> {
    let filter = request.filter()?;
    let make = || {
        let (typed, _) = slash::split(&filter.q);
        let mut found: Vec<_> =
            Commands::of(&request.snapshot).starting_with(&typed, &request.caller).collect();
        found.dedup_by(|a, b| a.name == b.name);
        let commands: Value = filter.page(&found).map(|command| command.completion()).collect();
        Value::from_iter([("commands", commands), ("total", found.len().into())])
    };
    Ok(request.json(make).await)
}

pub(super) async fn show(
    State(app): Shared,
    Authenticated(caller): Authenticated,
    name: Result<Path<String>, PathRejection>,
) -> Result<Json<Value>, CallError> {
    let target = app.gateway.find(&name.map_err(malformed)?, &caller).await?;
    caller.authorize(target.served.spec())?;
    Ok(Json(listing::full(&target.family, &target.served)))
}

pub(super) async fn file(
    State(app): Shared,
    Authenticated(caller): Authenticated,
    path: Result<Path<(String, String)>, PathRejection>,
) -> Result<Response, CallError> {
    let Path((name, path)) = path.map_err(malformed)?;
    let served = app.gateway.find(&name, &caller).await?.served;
    caller.authorize(served.spec())?;
    let files = served.readable_files().await?;
    let file = files
        .iter()
        .find(|file| file.path == path)
        .ok_or_else(|| CallError::new(ErrorCode::NotFound, format!("`{name}` offers no such file")))?;
    // A skill's HTML must never run as a page of the router.
    let kind = if file.text().is_some() { "text/plain; charset=utf-8" } else { "application/octet-stream" };
    Ok(([(CONTENT_TYPE, kind), (X_CONTENT_TYPE_OPTIONS, "nosniff")], file.bytes().to_vec()).into_response())
}

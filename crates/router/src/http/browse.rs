//! Finding skills and reading about them.

use std::sync::Arc;

use axum::Json;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, State};
use axum::http::header::{CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Value, json};
use skillquay_codegen::Api;
use skillquay_model::Kind;
use skillquay_model::text::count;

use super::{App, Authenticated, Shared, malformed};
use crate::access::Caller;
use crate::snapshot::{Family, Snapshot};
use crate::{CallError, ErrorCode, listing};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Filter {
    pub(super) q: String,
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

    pub(super) fn page<'a, T>(&self, items: &'a [T]) -> impl ExactSizeIterator<Item = &'a T> + use<'a, T> {
        items.iter().skip(self.offset).take(self.limit.unwrap_or(usize::MAX))
    }
}

/// Runs work that grows with the registry on a thread where it holds up no call.
pub(super) async fn aside<T: IntoResponse>(
    app: &App,
    work: impl FnOnce(&Snapshot) -> T + Send + 'static,
) -> Result<Response, CallError> {
    app.gateway.watcher.catch_up().await;
    let snapshot = app.gateway.watcher.snapshot.load_full();
    tokio::task::spawn_blocking(move || work(&snapshot).into_response())
        .await
        .map_err(|_| CallError::new(ErrorCode::SkillError, "the router failed to make the listing"))
}

pub(super) async fn list(
    State(app): Shared,
    Authenticated(caller): Authenticated,
    filter: Result<Query<Filter>, QueryRejection>,
) -> Result<Response, CallError> {
    let filter = filter.map_err(malformed)?;
    aside(&app, move |snapshot| {
        let found = filter.matches(snapshot, &caller);
        let skills: Value = filter.page(&found).map(|family| listing::brief(family)).collect();
        Json(json!({"revision": snapshot.revision, "total": found.len(), "skills": skills}))
    })
    .await
}

pub(super) async fn summary(
    State(app): Shared,
    Authenticated(caller): Authenticated,
    filter: Result<Query<Filter>, QueryRejection>,
) -> Result<Response, CallError> {
    let filter = filter.map_err(malformed)?;
    aside(&app, move |snapshot| {
        let mut specs: Vec<_> =
            filter.matches(snapshot, &caller).iter().map(|family| family.current().spec()).collect();
        specs.retain(|spec| spec.can_execute() || !spec.is_callable());
        let text: String = filter.page(&specs).map(|spec| listing::summary_line(spec)).collect();
        match specs.len() - filter.page(&specs).len() {
            0 => text,
            omitted => format!("{text}({} not shown)\n", count(omitted, "skill")),
        }
    })
    .await
}

pub(super) async fn openapi(
    State(app): Shared,
    Authenticated(caller): Authenticated,
) -> Result<Response, CallError> {
    aside(&app, move |snapshot| {
        let current = snapshot.visible_to(&caller).map(|family| family.current());
        let callable = current.filter(|served| served.spec().can_execute());
        let apis: Vec<_> =
            callable.map(|served| Api { spec: served.spec(), version: served.version() }).collect();
        Json(skillquay_codegen::openapi(&apis))
    })
    .await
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

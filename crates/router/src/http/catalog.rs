//! The catalog. Its page and scripts are open to all, since a browser must load them before its user
//! can sign in; whatever they show about a skill needs a key.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::header::{CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS, X_FRAME_OPTIONS};
use axum::response::Response;
use axum::routing::get;
use axum::{Json, Router};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use skillquay_catalog::pages;
use skillquay_registry::{Entry, Store, api};

use super::browse::Listing;
use super::{App, Authenticated, Shared, malformed};
use crate::snapshot::Family;
use crate::{CallError, ErrorCode};

pub(super) fn routes() -> Router<Arc<App>> {
    let data = Router::new()
        .route(&format!("/{}", pages::LIST_PATH), get(list))
        .route(&format!("/{}/{{name}}", pages::PAGE_FOLDER), get(page));
    pages::ASSETS.iter().fold(data, |routes, asset| {
        let headers = [
            (CONTENT_TYPE, asset.media_type),
            (X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (X_FRAME_OPTIONS, "DENY"),
        ];
        let (path, content) = (format!("/{}", asset.path.trim_end_matches("index.html")), asset.content);
        routes.route(&path, get(async move || (headers, content)))
    })
}

async fn list(request: Listing) -> Response {
    let card = |family: &Arc<Family>| {
        let served = family.current();
        let name = utf8_percent_encode(&served.spec().name, NON_ALPHANUMERIC);
        pages::card(served.spec(), served.version(), &format!("{}/{name}", pages::PAGE_FOLDER))
    };
    request.json(|| pages::list(request.snapshot.visible_to(&request.caller).map(card).collect(), None)).await
}

async fn page(
    State(app): Shared,
    Authenticated(caller): Authenticated,
    name: Result<Path<String>, PathRejection>,
) -> Result<Json<Value>, CallError> {
    let target = app.gateway.find(&name.map_err(malformed)?, &caller).await?;
    let served = &target.served;
    caller.authorize(served.spec())?;
    let unavailable = |error: String| {
        CallError::new(ErrorCode::ProviderUnavailable, format!("cannot read the registry: {error}"))
    };
    let bundle = served.executable.bundle().await.map_err(|error| unavailable(error.to_string()))?;
    let entries = history(&app.gateway.watcher.store, &target.family)
        .await
        .map_err(|error| unavailable(error.to_string()))?;
    let history = entries.iter().map(|entry| (&entry.version, entry.changes.as_slice()));
    Ok(Json(pages::page(served.spec(), served.version(), &bundle, history)))
}

/// The live versions, and those that the latest revisions replaced, from the highest down.
async fn history(store: &Store, family: &Family) -> anyhow::Result<Vec<Entry>> {
    let records = api::history(store, store.revision().await?, api::MAX_HISTORY_PAGE).await?;
    let replaced = records
        .iter()
        .flat_map(|record| &record.removed)
        .filter(|live| live.name == family.current().spec().name);
    let live = family.versions.iter().map(|served| served.executable.entry.id());
    let ids: BTreeSet<_> = replaced.map(|live| live.id()).chain(live).collect();
    Ok(store.entries(ids).await?.into_iter().rev().flatten().collect())
}

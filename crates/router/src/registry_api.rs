//! The registry's batch API, under `/registry/`.

use axum::body::Bytes;
use axum::extract::rejection::QueryRejection;
use axum::extract::{DefaultBodyLimit, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post, put};
use axum::{Json, Router};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use skillquay_registry::wire::{self, Applied, Bundles, History, Page};
use skillquay_registry::{Batch, Head, Refusal, RefusalCode, Store, api};

/// The router mounts these behind the admin token, and reloads after each batch.
pub fn routes(store: Store) -> Router {
    Router::new()
        .route(wire::STATE, get(state))
        .route(wire::HISTORY, get(history))
        .route(wire::MISSING, post(missing_bundles))
        .route(wire::BUNDLES, put(put_bundles))
        .route(wire::BATCH, post(apply))
        .layer(DefaultBodyLimit::max(wire::MAX_BODY_BYTES))
        .with_state(store)
}

type Reply<T> = Result<Json<T>, ApiError>;

async fn state(State(store): State<Store>) -> Reply<Head> {
    Ok(Json(store.head().await?))
}

async fn history(State(store): State<Store>, page: Result<Query<Page>, QueryRejection>) -> Reply<History> {
    let Query(Page { from, limit }) =
        page.map_err(|error| RefusalCode::InvalidBatch.because(error.body_text()))?;
    let revisions =
        api::history(&store, from.unwrap_or(u64::MAX), limit.unwrap_or(api::MAX_HISTORY_PAGE)).await?;
    Ok(Json(History { revisions }))
}

async fn missing_bundles(State(store): State<Store>, body: Bytes) -> Reply<Bundles> {
    let Bundles { bundles } = parse(body).await?;
    Ok(Json(Bundles { bundles: api::missing_bundles(&store, bundles).await? }))
}

async fn put_bundles(State(store): State<Store>, body: Bytes) -> Reply<Value> {
    let bundles = wire::split_bundles(&body)?;
    let stored = bundles.len();
    api::put_bundles(&store, bundles).await?;
    Ok(Json(json!({ "stored": stored })))
}

async fn apply(State(store): State<Store>, body: Bytes) -> Reply<Applied> {
    let batch: Batch = parse(body).await?;
    let (base, source, actor) = (batch.base, batch.source.clone(), batch.actor.clone());
    let revision = api::apply(&store, batch).await?;
    if revision > base {
        tracing::info!(revision, source, actor, "applied a batch");
    }
    Ok(Json(Applied { revision }))
}

/// A batch may be megabytes long, so it is parsed on a thread where it holds up no call.
async fn parse<T: DeserializeOwned + Send + 'static>(body: Bytes) -> anyhow::Result<T> {
    let parsed = tokio::task::spawn_blocking(move || serde_json::from_slice(&body)).await?;
    parsed.map_err(|error| RefusalCode::InvalidBatch.because(format!("the body is not valid: {error}")))
}

struct ApiError(anyhow::Error);

impl From<anyhow::Error> for ApiError {
    fn from(error: anyhow::Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let message = format!("{:#}", self.0);
        let refusal = RefusalCode::of(&self.0);
        if refusal.is_none() {
            tracing::error!(error = message, "the store failed");
        }
        let code = refusal.map_or(json!("provider_unavailable"), |code| json!(code));
        let status = refusal.and_then(|code| StatusCode::from_u16(code.http_status()).ok());
        let mut body = json!({"error": {"code": code, "message": message, "retryable": refusal.is_none()}});
        if let Some(Refusal { conflicts, .. }) =
            self.0.downcast_ref().filter(|_| refusal == Some(RefusalCode::VersionConflict))
        {
            body["error"]["conflicts"] = json!(conflicts);
        }
        (status.unwrap_or(StatusCode::SERVICE_UNAVAILABLE), Json(body)).into_response()
    }
}

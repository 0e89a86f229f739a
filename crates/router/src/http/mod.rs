//! The HTTP interface.

mod browse;
mod calls;
mod catalog;
pub(crate) mod headers;

use std::sync::Arc;

use axum::extract::{FromRequestParts, Request, State};
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use axum::{Json, Router};
use serde_json::json;
use skillquay_registry::wire;
use tokio::sync::watch;

use crate::access::Caller;
use crate::aside::aside;
use crate::control::Hash;
use crate::error::excerpt;
use crate::gateway::Gateway;
use crate::watch::token_hash;
use crate::{CallError, ErrorCode, mcp, metrics, registry_api};

const METRICS_PERMISSION: &str = "metrics:read";

struct App {
    gateway: Arc<Gateway>,
    admin: Arc<Caller>,
    /// Comparing hashes takes no time that depends on the token.
    admin_hash: Hash,
    mcp: mcp::Http,
}

type Shared = State<Arc<App>>;

/// Each handler takes [`Authenticated`] itself, which costs a call less than a layer would.
pub(crate) fn routes(
    gateway: Arc<Gateway>,
    token: &str,
    origins: Vec<String>,
    stopping: watch::Receiver<bool>,
) -> Router {
    let registry = registry_api::routes((*gateway.watcher.store).clone());
    let mcp = mcp::Http::new(gateway.clone(), origins, stopping);
    let app = Arc::new(App {
        gateway,
        admin: Arc::new(Caller::admin()),
        admin_hash: token_hash(token.as_bytes()),
        mcp,
    });
    Router::new()
        .route("/skills/{name}/execute", post(calls::execute))
        .route("/commands", get(browse::completions).post(calls::command))
        .route("/skills", get(browse::list))
        .route("/skills/{name}", get(browse::show))
        .route("/skills/{name}/files/{*path}", get(browse::file))
        .route("/summary", get(browse::summary))
        .route("/openapi.json", get(browse::openapi))
        .route("/mcp", any(calls::mcp))
        .route("/metrics", get(metrics))
        .route("/healthz", get(async || Json(json!({"status": "ok"}))))
        .merge(catalog::routes())
        .merge(registry.layer(from_fn_with_state(app.clone(), guard_registry)).with_state(()))
        .method_not_allowed_fallback(async |_: Authenticated, request: Request| {
            (StatusCode::METHOD_NOT_ALLOWED, no_route(&request))
        })
        .fallback(async |_: Authenticated, request: Request| no_route(&request))
        .with_state(app)
}

struct Authenticated(Arc<Caller>);

impl FromRequestParts<Arc<App>> for Authenticated {
    type Rejection = CallError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, CallError> {
        app.authenticate(&parts.headers).await.map(Self)
    }
}

impl App {
    async fn authenticate(&self, headers: &HeaderMap) -> Result<Arc<Caller>, CallError> {
        let refusal = |message| CallError::new(ErrorCode::AuthError, message);
        let bearer = headers.get(AUTHORIZATION).and_then(|value| {
            let (scheme, token) = value.as_bytes().split_at_checked("bearer ".len())?;
            scheme.eq_ignore_ascii_case(b"bearer ").then_some(token)
        });
        let token = headers.get(headers::KEY).map(HeaderValue::as_bytes).or(bearer);
        let hash = token_hash(
            token.ok_or_else(|| refusal("send a key as `Authorization: Bearer KEY`"))?.trim_ascii(),
        );
        if hash == self.admin_hash {
            return Ok(self.admin.clone());
        }
        self.gateway.watcher.caller(&hash).await.ok_or_else(|| refusal("the key is unknown or revoked"))
    }
}

async fn guard_registry(
    State(app): Shared,
    Authenticated(caller): Authenticated,
    request: Request,
    next: Next,
) -> Response {
    if caller.grant.is_some() {
        return CallError::new(ErrorCode::Forbidden, "only the admin token can use the registry")
            .into_response();
    }
    let may_change = request.method() == Method::POST && request.uri().path() != wire::MISSING;
    let response = next.run(request).await;
    // The batch is stored whatever happens here, and the next poll tries again.
    if may_change
        && response.status().is_success()
        && let Err(error) = app.gateway.watcher.reload().await
    {
        tracing::warn!("cannot load the new revision: {error:#}");
    }
    response
}

async fn metrics(State(app): Shared, Authenticated(caller): Authenticated) -> Result<Response, CallError> {
    if !caller.holds(METRICS_PERMISSION) {
        return Err(CallError::new(
            ErrorCode::Forbidden,
            format!("metrics need the permission `{METRICS_PERMISSION}`"),
        ));
    }
    let kind = [(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")];
    Ok((kind, aside(|| metrics::render(&app.gateway.watcher))).into_response())
}

fn no_route(request: &Request) -> CallError {
    let (method, path) = (request.method(), excerpt(request.uri().path(), 100));
    CallError::new(
        ErrorCode::NotFound,
        format!("there is no `{method} {path}`; a call is `POST /skills/NAME/execute`"),
    )
}

/// For what axum could not read from a path or a query.
fn malformed(rejection: impl std::fmt::Display) -> CallError {
    CallError::new(ErrorCode::ValidationError, rejection.to_string())
}

impl IntoResponse for CallError {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.code.status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response = (status, Json(self.to_json())).into_response();
        if let Some(seconds) = self.retry_after {
            response.headers_mut().insert(RETRY_AFTER, seconds.into());
        }
        if self.code == ErrorCode::AuthError {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

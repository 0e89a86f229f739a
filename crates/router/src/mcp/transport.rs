//! MCP over HTTP and over stdio.

use std::sync::Arc;

use anyhow::Result;
use axum::body::Body;
use axum::extract::Request;
use axum::http::HeaderMap;
use axum::http::header::{CONTENT_TYPE, ORIGIN};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::sync::watch;
use url::Url;

use super::{Server, shortcut};
use crate::access::Caller;
use crate::executable::MAX_BODY_BYTES;
use crate::gateway::{Call, Gateway};
use crate::http::headers::JSON;
use crate::{CallError, ErrorCode};

/// It keeps no sessions, so any of several routers can answer any request.
pub(crate) struct Http {
    service: StreamableHttpService<Server, NeverSessionManager>,
    gateway: Arc<Gateway>,
    origins: Vec<String>,
}

impl Http {
    pub(crate) fn new(gateway: Arc<Gateway>, origins: Vec<String>, stopping: watch::Receiver<bool>) -> Self {
        let server = Server { gateway: gateway.clone(), owner: None, stopping };
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(MAX_BODY_BYTES)
            // A proxy may pass on any host name. The key and the check of `Origin` stop DNS rebinding.
            .disable_allowed_hosts();
        Self {
            service: StreamableHttpService::new(move || Ok(server.clone()), Arc::default(), config),
            gateway,
            origins,
        }
    }

    pub(crate) fn check_origin(&self, headers: &HeaderMap) -> Result<(), CallError> {
        let is_allowed = |origin: &str| {
            let is_listed =
                self.origins.iter().any(|listed| listed.trim_end_matches('/').eq_ignore_ascii_case(origin));
            is_listed
                || Url::parse(origin)
                    .is_ok_and(|url| matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")))
        };
        if headers.get_all(ORIGIN).iter().all(|origin| origin.to_str().is_ok_and(is_allowed)) {
            return Ok(());
        }
        Err(CallError::new(
            ErrorCode::Forbidden,
            "pages of this origin may not use MCP; see `--allow-origin`",
        ))
    }

    pub(crate) async fn handle(&self, mut request: Parts, body: Bytes, call: Call) -> Response {
        if let Some(reply) = shortcut::answer(&self.gateway, &request, &body, &call).await {
            return ([(CONTENT_TYPE, JSON)], reply).into_response();
        }
        request.extensions.insert(call);
        Box::pin(self.service.handle(Request::from_parts(request, Body::from(body)))).await.map(Body::new)
    }
}

/// Whoever starts the process can read its store, so the caller is the admin.
pub(crate) async fn serve_stdio(gateway: Arc<Gateway>) -> Result<()> {
    let (_stop, stopping) = watch::channel(false);
    let server = Server { gateway, owner: Some(Arc::new(Caller::admin())), stopping };
    match server.serve(rmcp::transport::stdio()).await {
        Ok(running) => Ok(running.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

//! The batch API of a router, over HTTP. Every request is safe to repeat, so each one is retried.

use std::time::Duration;

use anyhow::Result;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Method, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::Value;
use skillquay_model::Failure;
use url::Url;

use crate::wire::{self, Applied, Bundles, History};
use crate::{Batch, Head, Record, Refusal, http};

const ATTEMPTS: u32 = 5;
const TIMEOUT: Duration = Duration::from_secs(120);
/// A request that only reads gives up sooner, so that a router that hangs is noticed early.
const READ_TIMEOUT: Duration = Duration::from_secs(20);
/// Bundles are sent in requests of about this size, so that a retry repeats little.
const UPLOAD_BYTES: usize = 8 << 20;

/// It blocks, so it must not be used on an async thread.
pub struct Client {
    http: reqwest::blocking::Client,
    router: Url,
    token: Option<String>,
}

impl Client {
    pub fn new(router: Url, token: Option<String>) -> Result<Self> {
        Ok(Self { http: http::client_for(&router, TIMEOUT)?, router, token })
    }

    pub fn head(&self) -> Result<Head> {
        self.call(Method::GET, http::below(&self.router, wire::STATE), Vec::new())
    }

    pub fn history(&self, from: u64, limit: u64) -> Result<Vec<Record>> {
        let mut url = http::below(&self.router, wire::HISTORY);
        url.set_query(Some(&format!("from={from}&limit={limit}")));
        Ok(self.call::<History>(Method::GET, url, Vec::new())?.revisions)
    }

    pub fn missing_bundles(&self, bundles: Vec<String>) -> Result<Vec<String>> {
        let body = serde_json::to_vec(&Bundles { bundles })?;
        Ok(self.call::<Bundles>(Method::POST, http::below(&self.router, wire::MISSING), body)?.bundles)
    }

    pub fn put_bundles(&self, mut bundles: &[Vec<u8>]) -> Result<()> {
        while !bundles.is_empty() {
            let mut size = 0;
            let fitting = bundles.iter().take_while(|bundle| {
                size += bundle.len();
                size <= UPLOAD_BYTES
            });
            let (now, later) = bundles.split_at(fitting.count().max(1));
            self.call::<Value>(
                Method::PUT,
                http::below(&self.router, wire::BUNDLES),
                wire::join_bundles(now),
            )?;
            bundles = later;
        }
        Ok(())
    }

    pub fn apply(&self, batch: &Batch) -> Result<u64> {
        let body = serde_json::to_vec(batch)?;
        Ok(self.call::<Applied>(Method::POST, http::below(&self.router, wire::BATCH), body)?.revision)
    }

    fn call<T: DeserializeOwned>(&self, method: Method, url: Url, body: Vec<u8>) -> Result<T> {
        let body = bytes::Bytes::from(body);
        let request = || {
            let request = self.http.request(method.clone(), url.clone());
            let request = match method {
                Method::GET => request.timeout(READ_TIMEOUT),
                Method::PUT => request.header(CONTENT_TYPE, "application/octet-stream").body(body.clone()),
                _ => request.header(CONTENT_TYPE, "application/json").body(body.clone()),
            };
            self.token.iter().fold(request, |request, token| request.bearer_auth(token))
        };
        let (status, reply) = http::send(ATTEMPTS, request).map_err(|error| {
            let message = format!("cannot reach the router at {}: {}", self.origin(), http::cause(error));
            Failure::new(message, "check the environment's `router` and `token`; it is safe to try again")
        })?;
        match serde_json::from_slice(&reply) {
            Ok(reply) if status.is_success() => Ok(reply),
            _ => Err(self.failure(status, &reply)),
        }
    }

    fn failure(&self, status: StatusCode, reply: &[u8]) -> anyhow::Error {
        let error = serde_json::from_slice::<Value>(reply).ok().and_then(|reply| reply.get("error").cloned());
        let error = error.unwrap_or_default();
        if let Ok(refusal) = serde_json::from_value::<Refusal>(error.clone()) {
            return refusal.into();
        }
        let (what, help) = match status.as_u16() {
            401 | 403 => ("refused the token", "set the environment's `token` to the router's admin token"),
            200..=299 | 404 | 405 => (
                "does not offer the batch API",
                "check the environment's `router`; for a router of another kind, set `protocol: register`",
            ),
            300..=399 => ("redirects elsewhere", "set the environment's `router` to the final address"),
            413 => ("refused a large request", "raise the body limit of the proxy in front of the router"),
            _ => ("failed", "see the router's log; it is safe to try again"),
        };
        let detail = error["message"].as_str().map(|message| format!(": {message}")).unwrap_or_default();
        Failure::new(format!("the router at {} {what} ({status}{detail})", self.origin()), help).into()
    }

    /// The router's address without the parts that may hold a secret.
    fn origin(&self) -> String {
        self.router.origin().ascii_serialization()
    }
}

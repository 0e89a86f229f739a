//! Requests to GitHub's REST API, within its rate limits.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use octocrab::Octocrab;
use octocrab::service::middleware::retry::RetryConfig;
use serde_json::{Value, json};
use skillquay_check::{mask, printable};
use skillquay_model::Failure;

const TIMEOUT: Duration = Duration::from_secs(30);
/// A limit that lasts longer is not worth a runner's time.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const UNSTATED_WAIT: Duration = Duration::from_secs(60);
const MOST_WAITS: u32 = 3;

#[derive(Clone, Copy)]
pub(super) enum Request<'a> {
    Get,
    /// Each holds a comment's text.
    Post(&'a str),
    Patch(&'a str),
}

pub(super) struct Reply {
    pub body: Value,
    /// The query of the next page. Only this is taken from its link, so the token goes nowhere else.
    pub next_query: Option<String>,
}

pub(super) enum Fault {
    /// May not happen again. The request may have been carried out all the same.
    Passing(Failure),
    /// This token may not do that, or not now.
    Barred(Failure),
    /// The token or the request is wrong.
    Mistaken(Failure),
}

pub(super) struct Client {
    octocrab: Octocrab,
    token: String,
}

impl Client {
    pub fn new(api: &str, token: String) -> Result<Self> {
        skillquay_registry::http::install_crypto();
        let builder = Octocrab::builder().base_uri(api).ok().filter(|_| api.starts_with("http"));
        let octocrab = builder
            .ok_or_else(|| {
                Failure::new("`GITHUB_API_URL` is not a URL", "set it to `https://HOST/api/v3`, or unset it")
            })?
            .personal_token(token.clone())
            // Its own retries resend a POST, which can double the comment.
            .add_retry_config(RetryConfig::None)
            .build()
            .context("cannot make a client for GitHub")?;
        Ok(Self { octocrab, token })
    }

    /// A request that meets a rate limit was not carried out, so it is sent again after the wait.
    pub async fn send(&self, route: &str, request: Request<'_>) -> Result<Reply, Fault> {
        let mut waits = 0;
        loop {
            let exchange = tokio::time::timeout(TIMEOUT, self.exchange(route, request)).await;
            let (status, wait, reply) =
                exchange.unwrap_or_else(|elapsed| Err(elapsed.into())).map_err(|error| {
                    let cause = error.root_cause().to_string();
                    let message =
                        format!("cannot reach GitHub: {}", cause.lines().next().unwrap_or_default());
                    Fault::Passing(Failure::new(message, "check `GITHUB_API_URL`, and run the job again"))
                })?;
            let said =
                reply.body["message"].as_str().unwrap_or("no reason given").replace(&self.token, "***");
            let failure =
                |help| Failure::new(format!("GitHub answered {status}: {}", printable(&mask(&said))), help);
            let is_limited =
                status == 429 || (status == 403 && (wait.is_some() || said.contains("rate limit")));
            let wait = wait.unwrap_or(UNSTATED_WAIT * (1 << waits));
            return match status {
                200..300 => Ok(reply),
                _ if is_limited && waits < MOST_WAITS && wait <= LONGEST_WAIT => {
                    tokio::time::sleep(wait).await;
                    waits += 1;
                    continue;
                }
                _ if is_limited => {
                    Err(Fault::Barred(failure("run the job again once the rate limit has passed")))
                }
                403 | 404 => {
                    Err(Fault::Barred(failure("the token needs the permission `pull-requests: write`")))
                }
                500.. => Err(Fault::Passing(failure("run the job again later"))),
                _ => Err(Fault::Mistaken(failure("check `GITHUB_TOKEN` and `GITHUB_REPOSITORY`"))),
            };
        }
    }

    /// The status, the wait that the headers ask for, and the reply.
    async fn exchange(&self, route: &str, request: Request<'_>) -> Result<(u16, Option<Duration>, Reply)> {
        let response = match request {
            Request::Get => self.octocrab._get(route).await?,
            Request::Post(body) => self.octocrab._post(route, Some(&json!({"body": body}))).await?,
            Request::Patch(body) => self.octocrab._patch(route, Some(&json!({"body": body}))).await?,
        };
        let header = |name| response.headers().get(name)?.to_str().ok();
        let seconds = |name| Some(Duration::from_secs(header(name)?.trim().parse().ok()?));
        let until_reset = || {
            let reset =
                seconds("x-ratelimit-reset").filter(|_| header("x-ratelimit-remaining") == Some("0"))?;
            Some(reset.saturating_sub(SystemTime::UNIX_EPOCH.elapsed().ok()?))
        };
        let (status, wait) = (response.status().as_u16(), seconds("retry-after").or_else(until_reset));
        let next_query = header("link").and_then(next_query);
        let body = serde_json::from_str(&self.octocrab.body_to_string(response).await?);
        // A page that cannot be read must not pass for one without our comment.
        let body = if status == 200 { body? } else { body.unwrap_or_default() };
        Ok((status, wait, Reply { body, next_query }))
    }
}

fn next_query(links: &str) -> Option<String> {
    let next = links.split(',').find(|link| link.contains("rel=\"next\""))?;
    Some(next.split_once('?')?.1.split_once('>')?.0.to_owned())
}

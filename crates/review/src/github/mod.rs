//! Keeps one comment on the pull request up to date.

mod client;

use std::time::Duration;

use anyhow::Result;
use serde_json::Value;
use skillquay_model::Failure;

use self::client::{Client, Fault, Request};
use crate::Diff;

/// Starts our comment, which is how a later run finds it.
const MARKER: &str = "<!-- skillquay diff -->\n";
/// GitHub refuses more than 65,536 characters, and a character is at least a byte.
const LONGEST_COMMENT: usize = 65_000;
const LONGEST_SUMMARY: usize = 512 * 1024;
const ATTEMPTS: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const MOST_PAGES: usize = 100;

/// Where the diff ended up.
#[derive(Debug, PartialEq, Eq)]
pub enum Delivery {
    Created,
    Updated,
    /// The comment already says this, or there is neither a comment nor anything to say.
    Unneeded,
    /// In the job summary, because of this obstacle to commenting.
    Summary(String),
}

/// Comments on the pull request `number`, or else on the one that GitHub Actions is running for.
pub fn comment(diff: &Diff, number: Option<u64>) -> Result<Delivery> {
    let failure = match post(diff, number)? {
        Ok(delivery) => return Ok(delivery),
        Err(failure) => failure,
    };
    let Some(path) = variable("GITHUB_STEP_SUMMARY") else { return Err(failure.into()) };
    skillquay_check::append_to_summary(path.as_ref(), &diff.markdown_within(LONGEST_SUMMARY))?;
    Ok(Delivery::Summary(failure.message))
}

/// The inner failure is an obstacle that a sound workflow can meet, such as a fork's read-only token.
fn post(diff: &Diff, number: Option<u64>) -> Result<Result<Delivery, Failure>> {
    let (repository, number, token) = match target(number) {
        Ok(target) => target,
        Err(failure) => return Ok(Err(failure)),
    };
    let api = variable("GITHUB_API_URL").unwrap_or_else(|| "https://api.github.com".to_owned());
    let body = format!("{MARKER}{}", diff.markdown_within(LONGEST_COMMENT));
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let thread = Thread {
            client: Client::new(&api, token)?,
            issues: format!("/repos/{repository}/issues"),
            number,
        };
        let mut attempt = 1;
        loop {
            // A request that seemed to fail may have been carried out, so each attempt looks first.
            match thread.reconcile(&body, diff.is_empty()).await {
                Ok(delivery) => return Ok(Ok(delivery)),
                Err(Fault::Passing(_)) if attempt < ATTEMPTS => {
                    tokio::time::sleep(FIRST_PAUSE * (1 << (attempt - 1))).await;
                    attempt += 1;
                }
                Err(Fault::Passing(failure) | Fault::Barred(failure)) => return Ok(Err(failure)),
                Err(Fault::Mistaken(failure)) => return Err(failure.into()),
            }
        }
    })
}

/// The repository, the pull request's number and the token.
fn target(number: Option<u64>) -> Result<(String, u64, String), Failure> {
    let is_name = |part: &str| {
        !part.is_empty() && part.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
    };
    let repository = variable("GITHUB_REPOSITORY")
        .filter(|text| text.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name)))
        .ok_or_else(|| Failure::new("`GITHUB_REPOSITORY` names no repository", "set it to `OWNER/NAME`"))?;
    let number = number.or_else(running_for).ok_or_else(|| {
        Failure::new(
            "there is no pull request to comment on",
            "run on a `pull_request` event, or pass `--pull-request`",
        )
    })?;
    let token = variable("GITHUB_TOKEN").or_else(|| variable("GH_TOKEN")).ok_or_else(|| {
        Failure::new(
            "`GITHUB_TOKEN` is not set",
            "give the step `GITHUB_TOKEN: ${{ github.token }}` under `env`",
        )
    })?;
    Ok((repository, number, token))
}

fn running_for() -> Option<u64> {
    let in_event = || {
        let event: Value =
            serde_json::from_slice(&std::fs::read(variable("GITHUB_EVENT_PATH")?).ok()?).ok()?;
        event["pull_request"]["number"].as_u64().or(event["number"].as_u64())
    };
    in_event().or_else(|| variable("GITHUB_REF")?.strip_prefix("refs/pull/")?.split('/').next()?.parse().ok())
}

fn variable(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

/// The comments of one pull request.
struct Thread {
    client: Client,
    issues: String,
    number: u64,
}

impl Thread {
    async fn reconcile(&self, body: &str, is_empty: bool) -> Result<Delivery, Fault> {
        let comments = format!("{}/{}/comments", self.issues, self.number);
        let (route, request, delivery) = match self.find_ours(&comments).await? {
            Some(ours) if ours["body"].as_str().map(str::trim_end) == Some(body.trim_end()) => {
                return Ok(Delivery::Unneeded);
            }
            Some(ours) => {
                (format!("{}/comments/{}", self.issues, ours["id"]), Request::Patch(body), Delivery::Updated)
            }
            None if is_empty => return Ok(Delivery::Unneeded),
            None => (comments, Request::Post(body), Delivery::Created),
        };
        self.client.send(&route, request).await?;
        Ok(delivery)
    }

    async fn find_ours(&self, comments: &str) -> Result<Option<Value>, Fault> {
        let mut query = "per_page=100".to_owned();
        for _ in 0..MOST_PAGES {
            let page = self.client.send(&format!("{comments}?{query}"), Request::Get).await?;
            for comment in page.body.as_array().into_iter().flatten() {
                let is_marked =
                    comment["body"].as_str().is_some_and(|body| body.starts_with(MARKER.trim_end()));
                if is_marked && self.is_us(&comment["user"]).await? {
                    return Ok(Some(comment.clone()));
                }
            }
            match page.next_query {
                Some(next) => query = next,
                None => return Ok(None),
            }
        }
        Err(Fault::Barred(Failure::new(
            "the pull request has too many comments to search",
            "use `--format markdown`",
        )))
    }

    /// Anyone can write the marker, and could then edit a report that passes for ours.
    async fn is_us(&self, author: &Value) -> Result<bool, Fault> {
        let Some(login) = author["login"].as_str().filter(|login| !login.ends_with("[bot]")) else {
            return Ok(true);
        };
        match self.client.send("/user", Request::Get).await {
            Ok(reply) => Ok(reply.body["login"] == login),
            // A workflow's token belongs to no user.
            Err(Fault::Barred(_)) => Ok(false),
            Err(fault) => Err(fault),
        }
    }
}

//! `protocol: register`: one request for each skill, to a router that keeps no revisions.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result};
use rayon::prelude::*;
use reqwest::StatusCode;
use serde_json::{Value, json};
use skillquay_registry::http;

use crate::plan::{Admission, Step, Wanted, Wish};
use crate::{Problem, Report, Run, Skipped};

const PATH: &str = "/skill/register";
const ATTEMPTS: u32 = 3;
const TIMEOUT: Duration = Duration::from_secs(30);
const REQUESTS_AT_ONCE: usize = 8;

enum Answer {
    Registered,
    Skipped(&'static str),
    Failed(String),
}

/// Posts the newest admitted release of each skill. Such a router cannot say what it already holds.
pub(crate) fn post_all(run: &Run) -> Result<Report> {
    let mut report = run.start_report(0);
    if run.history.as_ref().is_some_and(|history| history.behind.is_some()) {
        return Ok(report);
    }
    let wish = Wish::of(run, &Admission::new(&run.environment, &run.withdrawals()?), &[])?;
    report.skipped = wish.skipped;
    report.errors.extend(wish.errors);
    let mut oldest_first = wish.wanted;
    oldest_first.sort_by(|a, b| a.live.cmp(&b.live));
    let newest: BTreeMap<_, _> =
        oldest_first.into_iter().map(|wanted| (wanted.live.name.clone(), wanted)).collect();
    let skills: Vec<_> = newest.into_values().collect();
    let answers = send(run, &skills)?;
    for (wanted, answer) in skills.into_iter().zip(answers) {
        let (name, version) = (wanted.live.name.clone(), wanted.live.version.clone());
        match answer {
            Answer::Registered => Step { add: Some(wanted), remove: None }.describe(&mut report),
            Answer::Skipped(reason) => {
                report.skipped.push(Skipped { name, version, reason: reason.to_owned() })
            }
            Answer::Failed(reason) => {
                let help = "mend the cause and deploy again; the other skills are registered";
                report.errors.push(Problem::of(
                    &name,
                    format!("{version} was not registered: {reason}"),
                    help,
                ));
            }
        }
    }
    Ok(report)
}

fn send(run: &Run, skills: &[Wanted]) -> Result<Vec<Answer>> {
    let url = http::below(run.target.router.as_ref().context("the environment has no `router`")?, PATH);
    let client = http::client_for(&url, TIMEOUT)?;
    // Once the router is out of reach, the other skills fail at once and do not each wait their turn.
    let outage = OnceLock::<String>::new();
    let post = |wanted| {
        let Some(body) = body(wanted) else {
            return Answer::Skipped("such a router takes only callable skills");
        };
        if run.target.dry_run {
            return Answer::Registered;
        }
        if let Some(reason) = outage.get() {
            return Answer::Failed(reason.clone());
        }
        let request = || {
            let request = client.post(url.clone()).json(&body);
            run.target.token.iter().fold(request, |request, token| request.bearer_auth(token))
        };
        match http::send(ATTEMPTS, request) {
            Ok((status, _)) if status.is_success() => Answer::Registered,
            Ok((StatusCode::CONFLICT, _)) => Answer::Skipped("the router already has it"),
            Ok((status, reply)) => {
                Answer::Failed(format!("the router answered {status} {}", excerpt(run, &reply)))
            }
            Err(error) => {
                let is_outage = error.is_connect();
                let reason = format!("cannot reach the router: {}", http::cause(error));
                Answer::Failed(if is_outage { outage.get_or_init(|| reason).clone() } else { reason })
            }
        }
    };
    let threads = rayon::ThreadPoolBuilder::new().num_threads(REQUESTS_AT_ONCE).build()?;
    Ok(threads.install(|| skills.par_iter().map(post).collect()))
}

fn body(wanted: &Wanted) -> Option<Value> {
    let spec = Some(&wanted.content.as_ref()?.spec).filter(|spec| spec.is_callable())?;
    Some(json!({
        "name": spec.name,
        "version": wanted.live.version,
        "description": spec.description,
        "parameters_schema": spec.input,
        "contract_schema": spec.output.clone().unwrap_or_else(|| json!({})),
        "endpoint": spec.endpoint,
        "tags": spec.tags,
    }))
}

/// The start of a reply, on one line. A router may echo the token, which must not reach a log.
fn excerpt(run: &Run, reply: &[u8]) -> String {
    let reply = String::from_utf8_lossy(reply).into_owned();
    let reply = run.target.token.iter().fold(reply, |reply, token| reply.replace(token, "***"));
    reply.chars().map(|char| if char.is_control() { ' ' } else { char }).take(200).collect()
}

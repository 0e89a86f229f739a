//! How many workers there are, and when they start and end.

#![cfg(unix)]

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};
use skillquay_model::{File, Handler, Language, Parameter, Spec};
use skillquay_registry::Bundle;
use skillquay_runner::{CallContext, CallError, ErrorCode, Options, Program, Runner};

/// Returns its process id after `sleep` seconds.
const HANDLER: &str =
    "import os, time\ndef execute(given):\n    time.sleep(given['sleep'])\n    return os.getpid()\n";

struct Bench {
    runner: Runner,
    _folder: tempfile::TempDir,
}

impl Bench {
    fn new(adjust: impl FnOnce(&mut Options)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut options = Options::new(folder.path());
        options.sandbox = cfg!(target_os = "linux");
        adjust(&mut options);
        Self { runner: Runner::new(options).unwrap(), _folder: folder }
    }

    async fn program(&self) -> Program {
        let handler = Handler {
            file: "handler.py".into(),
            function: "execute".into(),
            language: Language::Python,
            parameters: vec![Parameter::Input],
            input_parser: None,
            derived_output: false,
        };
        let spec = Spec { name: "nap".into(), handler: Some(handler), ..Spec::default() };
        let bundle = Bundle { root: "nap".into(), files: vec![File::new("nap/handler.py", HANDLER)] };
        self.runner.prepare(&spec, &bundle).await.unwrap()
    }

    async fn call(&self, program: &Program, sleep: f64) -> Result<Value, CallError> {
        let input = json!({"sleep": sleep}).to_string();
        let output = program.call(input.as_bytes(), &CallContext::default()).await?;
        Ok(serde_json::from_slice(&output).unwrap())
    }

    async fn until_no_workers(&self) {
        let wait = async {
            while self.runner.workers() > 0 {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(60), wait).await.expect("a worker was never ended");
    }
}

#[tokio::test]
async fn a_worker_starts_on_demand_and_ends_with_its_program() {
    let bench = Bench::new(|options| options.max_workers = 2);
    let program = bench.program().await;
    assert_eq!(bench.runner.workers(), 0);
    assert_eq!(bench.call(&program, 0.0).await.unwrap(), bench.call(&program, 0.0).await.unwrap());
    drop(program);
    bench.until_no_workers().await;
}

#[tokio::test]
async fn an_idle_worker_is_reaped_and_replaced() {
    let bench = Bench::new(|options| options.idle_timeout = Duration::from_millis(50));
    let program = bench.program().await;
    let first = bench.call(&program, 0.0).await.unwrap();
    bench.until_no_workers().await;
    assert_ne!(bench.call(&program, 0.0).await.unwrap(), first);
}

#[tokio::test]
async fn slow_calls_get_more_workers_up_to_half_of_all() {
    let bench = Bench::new(|options| options.max_workers = 4);
    let program = bench.program().await;
    let results = join_all((0..8).map(|_| bench.call(&program, 0.3))).await;
    let mut ids: Vec<_> = results.into_iter().map(|id| id.unwrap().as_u64()).collect();
    ids.sort();
    ids.dedup();
    assert_eq!(ids.len(), 2);
}

#[tokio::test]
async fn blocked_calls_get_more_workers_than_cores_even_after_quick_ones() {
    let cores = std::thread::available_parallelism().unwrap().get();
    let bench = Bench::new(|options| options.max_workers = 2 * (cores + 1));
    let program = bench.program().await;
    join_all((0..100).map(|_| bench.call(&program, 0.0))).await;
    let grown = async {
        while bench.runner.workers() <= cores {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::select! {
        () = grown => {}
        _ = join_all((0..=cores).map(|_| bench.call(&program, 25.0))) => panic!("the pool did not grow"),
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn more_skills_than_workers_take_turns() {
    let bench = Bench::new(|options| options.max_workers = 2);
    let programs = join_all((0..6).map(|_| bench.program())).await;
    let results = join_all(programs.iter().cycle().take(60).map(|program| bench.call(program, 0.0))).await;
    assert!(results.iter().all(Result::is_ok), "{results:?}");
    bench.runner.shutdown().await;
    assert_eq!(bench.runner.workers(), 0);
}

#[tokio::test]
async fn a_full_queue_refuses_calls() {
    let bench = Bench::new(|options| options.max_queue = 2);
    let program = bench.program().await;
    let results = join_all((0..3).map(|_| bench.call(&program, 0.0))).await;
    assert!(results[0].is_ok() && results[1].is_ok());
    assert_eq!(results[2].as_ref().unwrap_err().code, ErrorCode::ProviderUnavailable);
}

#[tokio::test]
async fn a_caller_that_leaves_does_not_cost_the_worker() {
    let bench = Bench::new(|options| options.max_workers = 2);
    let program = bench.program().await;
    let first = bench.call(&program, 0.0).await.unwrap();
    let _ = tokio::time::timeout(Duration::from_millis(20), bench.call(&program, 0.2)).await;
    assert_eq!(bench.call(&program, 0.0).await.unwrap(), first);
}

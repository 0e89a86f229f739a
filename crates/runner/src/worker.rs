//! One worker, and the frames that it exchanges with the runner.
//!
//! A request is a length (4 bytes, little-endian) and JSON. A reply is a length, the microseconds
//! that the worker spent on it (4 bytes too), a tag and JSON.
//! A worker replies once when it has started, once to the setup, and then once to each call.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use bytes::Bytes;
use serde::Deserialize;
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::time::timeout;

use crate::launch::Launch;
use crate::output::{Output, presentable};
use crate::process::{self, Pipes, Process};
use crate::sandbox::Watch;
use crate::{CallContext, CallError, ErrorCode};

const LARGEST_OUTPUT: usize = 16 << 20;
/// A short timeout is meant for calls, and would leave imports no time.
pub const SHORTEST_START: Duration = Duration::from_secs(10);
const HEADER: usize = 9;
const RESULT: u8 = b'R';
const FAILURE: u8 = b'F';

pub fn call_frame(input: &[u8], context: Option<&CallContext<'_>>) -> Vec<u8> {
    let context = context.and_then(|context| serde_json::to_vec(context).ok());
    frame(&[b"[", input, b",", context.as_deref().unwrap_or(b"0"), b"]"])
}

fn frame(parts: &[&[u8]]) -> Vec<u8> {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    let mut frame = Vec::with_capacity(4 + length);
    frame.extend((length as u32).to_le_bytes());
    parts.iter().for_each(|part| frame.extend_from_slice(part));
    frame
}

/// An exception, as a worker reports it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Thrown {
    code: Option<String>,
    kind: String,
    message: String,
    out_of_memory: bool,
}

/// Why a worker can take no more calls.
enum Fault {
    Ended,
    Garbled,
    TooLarge,
    TimedOut(Duration),
    OutOfMemory,
}

struct Channel {
    requests: ChildStdin,
    replies: ChildStdout,
    buffer: Box<[u8]>,
    /// What the last reply took to make, by the worker's own clock.
    spent: Duration,
}

impl Channel {
    async fn exchange(&mut self, request: &[u8]) -> Result<Result<Bytes, Thrown>, Fault> {
        self.requests.write_all(request).await.map_err(|_| Fault::Ended)?;
        let mut filled = 0;
        while filled < HEADER {
            match self.replies.read(&mut self.buffer[filled..]).await {
                Ok(0) | Err(_) => return Err(Fault::Ended),
                Ok(count) => filled += count,
            }
        }
        let number = |at: usize| u32::from_le_bytes(std::array::from_fn(|index| self.buffer[at + index]));
        let length = number(0) as usize;
        self.spent = Duration::from_micros(number(4).into());
        let (tag, start) = (self.buffer[HEADER - 1], &self.buffer[HEADER..filled]);
        if ![RESULT, FAILURE].contains(&tag) || start.len() > length {
            return Err(Fault::Garbled);
        }
        if length > LARGEST_OUTPUT {
            return Err(Fault::TooLarge);
        }
        let mut body = vec![0; length];
        body[..start.len()].copy_from_slice(start);
        self.replies.read_exact(&mut body[start.len()..]).await.map_err(|_| Fault::Ended)?;
        if tag == RESULT {
            return Ok(Ok(body.into()));
        }
        match serde_json::from_slice(&body).map_err(|_| Fault::Garbled)? {
            Thrown { out_of_memory: true, .. } => Err(Fault::OutOfMemory),
            thrown => Ok(Err(thrown)),
        }
    }
}

pub struct Worker {
    process: Process,
    channel: Channel,
    output: Output,
    watch: Option<Watch>,
    pub is_usable: bool,
    scratch: TempDir,
    launch: Arc<Launch>,
}

impl Worker {
    pub async fn start(launch: &Arc<Launch>) -> Result<Self, CallError> {
        let unavailable = |error: anyhow::Error| {
            let message = format!("cannot start a worker for `{}`: {error:#}", launch.name);
            CallError::new(ErrorCode::ProviderUnavailable, message)
        };
        let (mut worker, setup) = Self::spawn(launch).await.map_err(unavailable)?;
        let limit = launch.timeout.max(SHORTEST_START);
        worker.exchange(&[], limit).await.map_err(|error| unavailable(error.into()))?;
        // None of the skill's code has run yet.
        worker.process.limit_growth(launch.memory_mb).map_err(|error| unavailable(error.into()))?;
        if let Err(error) = worker.exchange(&setup, limit).await {
            worker.stop().await;
            return Err(CallError::new(error.code, format!("the handler cannot be loaded: {error}")));
        }
        Ok(worker)
    }

    async fn spawn(launch: &Arc<Launch>) -> Result<(Self, Vec<u8>)> {
        let shared = Arc::clone(launch);
        let prepare = move || {
            let unpacked = shared.unpack()?;
            let scratch = shared.scratch(&unpacked)?;
            let mut command = shared.command(scratch.path());
            process::connect(&mut command)?;
            let sandbox = shared.session.sandbox.as_ref();
            let confine = |sandbox: &crate::sandbox::Sandbox| {
                sandbox.confine(&mut command, &shared, unpacked.folder.path(), scratch.path())
            };
            let watch = sandbox.map(confine).transpose()?;
            anyhow::Ok((command, scratch, watch, frame(&[&unpacked.setup])))
        };
        let (command, scratch, mut watch, setup) = tokio::task::spawn_blocking(prepare).await??;
        let (process, pipes) = Process::spawn(command).await?;
        if let Some(watch) = &mut watch {
            watch.begin(&process)?;
        }
        let Pipes { requests, replies, output } = pipes;
        let channel = Channel { requests, replies, buffer: vec![0; 8192].into(), spent: Duration::ZERO };
        let output = Output::new(output, Arc::clone(launch));
        let launch = Arc::clone(launch);
        Ok((Self { process, channel, output, watch, is_usable: true, scratch, launch }, setup))
    }

    pub async fn call(&mut self, request: &[u8]) -> Result<Bytes, CallError> {
        // This stands unless a reply says otherwise.
        self.channel.spent = self.launch.timeout;
        self.exchange(request, self.launch.timeout).await
    }

    /// Of the last call.
    pub fn time_in_handler(&self) -> Duration {
        self.channel.spent
    }

    async fn exchange(&mut self, request: &[u8], limit: Duration) -> Result<Bytes, CallError> {
        // Output comes first, so that what a call printed is shown before its result.
        let reply = timeout(limit, async {
            tokio::select! {
                biased;
                never = self.output.relay() => match never {},
                reply = self.channel.exchange(request) => reply,
            }
        });
        let reply = reply.await.unwrap_or(Err(Fault::TimedOut(limit)));
        self.output.end_line();
        match reply {
            Ok(Ok(output)) => {
                self.watch.as_ref().inspect(|watch| watch.forget_refusal());
                Ok(output)
            }
            Ok(Err(thrown)) => Err(self.error_of(thrown)),
            Err(fault) => Err(self.end_with(fault).await),
        }
    }

    /// Waits between calls, and returns if the worker ends or speaks out of turn.
    pub async fn disturbance(&mut self) {
        tokio::select! {
            never = self.output.relay() => match never {},
            _ = self.channel.replies.read(&mut self.channel.buffer) => {}
        }
    }

    fn error_of(&self, thrown: Thrown) -> CallError {
        let code = thrown.code.as_deref().and_then(ErrorCode::parse);
        let message = match (code, thrown.message.is_empty()) {
            (_, true) => thrown.kind,
            (Some(_), false) => thrown.message,
            (None, false) => format!("{}: {}", thrown.kind, thrown.message),
        };
        let note = self.watch.as_ref().and_then(|watch| watch.explain(&message));
        let message = note.map_or_else(|| message.clone(), |note| format!("{message} ({note})"));
        CallError::new(
            code.unwrap_or(ErrorCode::SkillError),
            presentable(&message, &self.launch.session.secrets),
        )
    }

    async fn end_with(&mut self, fault: Fault) -> CallError {
        let status = self.end().await;
        let memory = format!("the {} MB of `runtime.memory_mb`", self.launch.memory_mb);
        let (code, message) = match (fault, status) {
            (Fault::TimedOut(limit), _) => {
                (ErrorCode::Timeout, format!("the handler did not finish in {} ms", limit.as_millis()))
            }
            (Fault::TooLarge, _) => {
                (ErrorCode::InvalidOutput, format!("the output is larger than {} MiB", LARGEST_OUTPUT >> 20))
            }
            (Fault::OutOfMemory, _) => (ErrorCode::SkillError, format!("the handler used up {memory}")),
            (Fault::Ended, Some(status)) if status.code().is_none() => (
                ErrorCode::SkillError,
                format!("the worker crashed ({status}); it may have used up {memory}"),
            ),
            (Fault::Ended, Some(status)) => (ErrorCode::SkillError, format!("the worker ended ({status})")),
            (Fault::Ended | Fault::Garbled, _) => {
                (ErrorCode::SkillError, "the worker's reply cannot be read".to_owned())
            }
        };
        CallError::new(code, message)
    }

    async fn end(&mut self) -> Option<std::process::ExitStatus> {
        self.is_usable = false;
        let status = self.process.end().await;
        // Without the sandbox, a process that left the group may hold the pipe open.
        let _ = timeout(Duration::from_millis(100), self.output.relay_to_end()).await;
        status
    }

    pub async fn stop(mut self) {
        self.end().await;
        let Self { scratch, launch, .. } = self;
        let _ = tokio::task::spawn_blocking(move || drop((scratch, launch))).await;
    }
}

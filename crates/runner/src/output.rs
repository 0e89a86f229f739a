//! Passes what a worker prints to the log, without its secrets and at a bounded rate.

use std::convert::Infallible;
use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::io::AsyncReadExt;
use tokio::process::ChildStderr;

use crate::Secrets;
use crate::launch::Launch;

const LINES_PER_SECOND: usize = 500;
const LONGEST_LINE: usize = 4096;
/// Far more than is shown is kept, so that a secret is never cut in two before it is recognised.
const LONGEST_KEPT: usize = 16 * LONGEST_LINE;

pub struct Output {
    pipe: Option<ChildStderr>,
    launch: Arc<Launch>,
    chunk: Vec<u8>,
    line: Vec<u8>,
    second: Instant,
    lines: usize,
}

impl Output {
    pub fn new(pipe: ChildStderr, launch: Arc<Launch>) -> Self {
        let chunk = Vec::with_capacity(8192);
        Self { pipe: Some(pipe), launch, chunk, line: Vec::new(), second: Instant::now(), lines: 0 }
    }

    /// Relays for as long as it is polled. Dropping the future loses nothing.
    pub async fn relay(&mut self) -> Infallible {
        self.relay_to_end().await;
        std::future::pending().await
    }

    pub async fn relay_to_end(&mut self) {
        while let Some(pipe) = &mut self.pipe {
            self.chunk.clear();
            if pipe.read_buf(&mut self.chunk).await.unwrap_or(0) == 0 {
                self.pipe = None;
            }
            let chunk = std::mem::take(&mut self.chunk);
            for part in chunk.split_inclusive(|byte| *byte == b'\n') {
                if self.line.len() < LONGEST_KEPT {
                    self.line.extend_from_slice(part);
                }
                if part.ends_with(b"\n") {
                    self.end_line();
                }
            }
            self.chunk = chunk;
        }
        self.end_line();
    }

    pub fn end_line(&mut self) {
        if self.line.is_empty() {
            return;
        }
        if self.second.elapsed() >= Duration::from_secs(1) {
            (self.second, self.lines) = (Instant::now(), 0);
        }
        self.lines += 1;
        if self.lines < LINES_PER_SECOND {
            self.write(&presentable(
                String::from_utf8_lossy(&self.line).trim_end(),
                &self.launch.session.secrets,
            ));
        } else if self.lines == LINES_PER_SECOND {
            self.write("(further lines in this second are dropped)");
        }
        self.line.clear();
    }

    fn write(&self, line: &str) {
        if self.launch.session.echo_output {
            let _ = writeln!(std::io::stderr(), "{line}");
        } else {
            tracing::info!(skill = self.launch.name, line, "output");
        }
    }
}

/// A handler's text with each known secret replaced by its name, any other masked, and of bounded length.
pub fn presentable(text: &str, secrets: &Secrets) -> String {
    let mut text = skillquay_check::mask(&secrets.redact(text)).into_owned();
    if text.len() > LONGEST_LINE {
        text.truncate(text.floor_char_boundary(LONGEST_LINE));
        text.push('…');
    }
    text
}

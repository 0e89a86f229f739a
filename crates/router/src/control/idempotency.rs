//! Replays the first result of a call to those who repeat its idempotency key.
//!
//! A record is the input's fingerprint, followed by the result once there is one.

use std::pin::pin;
use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::records::Records;
use super::{Hash, Redis};
use crate::gateway::Answer;
use crate::{CallError, ErrorCode};

const LIFE: Duration = Duration::from_secs(30 * 60);
/// How long a key stays claimed after the router that runs its call has died.
const LEASE: Duration = Duration::from_secs(15);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);
const CAPACITY: usize = 64 << 20;

#[derive(Serialize, Deserialize)]
struct Saved<'a> {
    #[serde(borrow)]
    output: &'a RawValue,
    version: String,
    fallback: Option<String>,
}

pub(crate) struct Replays(Records);

impl Replays {
    pub(crate) fn new(redis: Option<Redis>) -> Self {
        // The number is the version of the record's format.
        Self(Records::new("idempotency:1", CAPACITY, redis))
    }

    /// Runs `call`, unless another with the same key has run or is running.
    pub(crate) async fn once(
        &self,
        key: &Hash,
        input: &Hash,
        call: impl Future<Output = Result<Answer, CallError>>,
    ) -> Result<Answer, CallError> {
        let claim = Bytes::copy_from_slice(input);
        let mut pause = Duration::from_millis(1);
        while let Some(record) = self.0.claim(key, claim.clone(), LEASE).await? {
            match record.strip_prefix(input) {
                Some([]) => tokio::time::sleep(pause).await,
                Some(result) => return replay(result),
                None => {
                    let message = "this idempotency key was used with another input; send a new key";
                    return Err(CallError::new(ErrorCode::ValidationError, message));
                }
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
        let mut call = pin!(call);
        let result = loop {
            match tokio::time::timeout(LEASE / 3, &mut call).await {
                Ok(result) => break result,
                Err(_) => drop(self.0.put(key, claim.clone(), LEASE).await),
            }
        };
        let stored = match record(input, &result) {
            Some(record) => self.0.put(key, record, LIFE).await,
            None => self.0.remove(key).await.map(drop),
        };
        if stored.is_err() {
            tracing::warn!("cannot store the result of a call, so its idempotency key will not replay it");
        }
        result
    }
}

/// There is no record of an error that invites the caller to send the same call again.
fn record(input: &Hash, result: &Result<Answer, CallError>) -> Option<Bytes> {
    let saved = match result {
        Ok(answer) => Ok(Saved {
            output: serde_json::from_slice(&answer.output).ok()?,
            version: answer.version.to_str().ok()?.to_owned(),
            fallback: answer.fallback.clone(),
        }),
        Err(error) if error.code.is_retryable() || error.code == ErrorCode::ConfirmationRequired => {
            return None;
        }
        Err(error) => Err(error),
    };
    Some([input.as_slice(), &serde_json::to_vec(&saved).ok()?].concat().into())
}

fn replay(result: &[u8]) -> Result<Answer, CallError> {
    let unreadable =
        || CallError::new(ErrorCode::SkillError, "the result stored for this idempotency key cannot be read");
    let saved = serde_json::from_slice::<Result<Saved, CallError>>(result).map_err(|_| unreadable())??;
    Ok(Answer {
        output: Bytes::copy_from_slice(saved.output.get().as_bytes()),
        version: saved.version.try_into().map_err(|_| unreadable())?,
        fallback: saved.fallback,
        is_replay: true,
    })
}

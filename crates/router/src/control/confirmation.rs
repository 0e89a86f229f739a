//! Tokens that each confirm one call of a `sensitive` skill, once.

use std::time::Duration;

use bytes::Bytes;

use super::records::Records;
use super::{Hash, Redis, hash};
use crate::CallError;
use crate::access::new_token;

const LIFE: Duration = Duration::from_secs(5 * 60);
const CAPACITY: usize = 4 << 20;

pub(crate) struct Confirmations(Records);

impl Confirmations {
    pub(crate) fn new(redis: Option<Redis>) -> Self {
        Self(Records::new("confirmation", CAPACITY, redis))
    }

    /// `call` identifies the caller, the skill's version and the input.
    pub(crate) async fn issue(&self, call: &Hash) -> Result<String, CallError> {
        let token = new_token("confirm");
        self.0.put(&hash(&[call, token.as_bytes()]), Bytes::new(), LIFE).await?;
        Ok(token)
    }

    /// Spends `token`, and returns whether it was issued for this call and is still good.
    pub(crate) async fn redeem(&self, call: &Hash, token: &str) -> Result<bool, CallError> {
        self.0.remove(&hash(&[call, token.as_bytes()])).await
    }
}

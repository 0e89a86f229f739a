//! The listings of one snapshot, each made once for all callers who may see the same skills.

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use indexmap::IndexMap;
use tokio::sync::OnceCell;

use crate::access::{Caller, Grant};
use crate::aside::aside;
use crate::control::lock;

const MOST_LISTINGS: usize = 256;
const MOST_BYTES: usize = 64 << 20;

type Key = (Option<Grant>, String);

/// The one that was used last comes last.
#[derive(Default)]
pub(crate) struct Memo(Mutex<IndexMap<Key, Arc<OnceCell<Bytes>>>>);

impl Memo {
    /// `request` must hold everything but the caller that `make` depends on.
    pub(crate) async fn get(
        &self,
        caller: &Caller,
        request: String,
        make: impl FnOnce() -> Vec<u8>,
    ) -> Bytes {
        let cell = {
            let (key, mut listings) = ((caller.grant.clone(), request), lock(&self.0));
            let cell = listings.shift_remove(&key).unwrap_or_default();
            listings.insert(key, cell.clone());
            cell
        };
        if let Some(listing) = cell.get() {
            return listing.clone();
        }
        let listing = cell.get_or_init(async || aside(|| make().into_boxed_slice().into())).await.clone();
        self.forget_oldest();
        listing
    }

    /// The newest stays whatever its size, since the largest listings cost the most to make.
    fn forget_oldest(&self) {
        let (mut listings, mut size) = (lock(&self.0), 0);
        let fitting = listings.iter().rev().take(MOST_LISTINGS).take_while(|((_, request), cell)| {
            size += request.len() + cell.get().map_or(0, Bytes::len);
            size <= MOST_BYTES
        });
        let excess = listings.len().saturating_sub(fitting.count().max(1));
        listings.drain(..excess);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(flavor = "multi_thread")]
    async fn a_listing_is_made_once_for_each_view_until_others_push_it_out() {
        let (memo, admin) = (Memo::default(), Caller::admin());
        let agent = Caller { grant: Some(Grant::default()), ..Caller::admin() };
        let get =
            async |caller, request: &str, text: &str| memo.get(caller, request.into(), || text.into()).await;
        assert_eq!(get(&admin, "/skills", "first").await, "first");
        assert_eq!(get(&agent, "/skills", "second").await, "second");
        for index in 0..MOST_LISTINGS {
            get(&admin, &index.to_string(), "").await;
            assert_eq!(get(&admin, "/skills", "again").await, "first");
        }
        assert_eq!(get(&agent, "/skills", "again").await, "again");
        memo.get(&admin, "large".into(), || vec![0; MOST_BYTES]).await;
        assert_eq!(lock(&memo.0).len(), 1);
    }
}

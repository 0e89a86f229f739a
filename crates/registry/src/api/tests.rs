use std::collections::BTreeMap;

use fastrand::Rng;
use skillquay_model::{Spec, Version};

use super::*;
use crate::{RefusalCode, wire};

const BUNDLE: &[u8] = b"bundle";

async fn store() -> (tempfile::TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::sqlite(&folder.path().join("store.sqlite")).await.unwrap();
    put_bundles(&store, vec![BUNDLE.to_vec()]).await.unwrap();
    (folder, store)
}

fn noting(commit: &str, base_commit: Option<&str>) -> Batch {
    Batch { commit: Some(commit.into()), base_commit: base_commit.map(Into::into), ..Batch::new("ours", 0) }
}

#[tokio::test]
async fn a_batch_that_makes_no_revision_is_not_overwritten() {
    let (_folder, store) = store().await;
    apply(&store, noting("first", None)).await.unwrap();
    let (old_head, old_bytes) = store.head_as_stored().await.unwrap();
    for _ in 0..2 {
        assert_eq!(apply(&store, noting("third", Some("first"))).await.unwrap(), 0);
    }
    let late = apply(&store, noting("second", Some("first"))).await.unwrap_err();
    assert_eq!(RefusalCode::of(&late), Some(StaleRevision));
    assert!(!store.commit(old_bytes, &old_head, None, Vec::new()).await.unwrap());
    assert_eq!(store.head().await.unwrap().sources["ours"].commit.as_deref(), Some("third"));
}

/// The names and versions are so few that every rule is soon broken.
fn random_batch(random: &mut Rng, head: &Head) -> Batch {
    let source = ["ours", "theirs"][random.usize(..2)];
    let mut batch = Batch::new(source, head.revision.wrapping_sub(u64::from(random.u8(..12) == 0)));
    for _ in 0..random.usize(..3) {
        let name = ["a", "b", "a@1.0.0", "天", "c", "d", ""][random.usize(..7)].to_owned();
        let version = Version::new(random.u64(..3), random.u64(..2), 0);
        let bundle = sha256_hex(if random.u8(..8) == 0 { b"absent" } else { BUNDLE });
        let digest = (random.u8(..4) == 0).to_string();
        let entry = Entry::new(Spec { name, ..Spec::default() }, version, digest, bundle);
        match random.u8(..6) {
            0 => batch.remove.push(entry.id()),
            1 => batch.revive.push(entry.id()),
            _ => batch.register.push(entry),
        }
    }
    let own = head.sources.get(source).into_iter().flat_map(|source| &source.live);
    batch.remove.extend(own.filter(|_| random.u8(..4) == 0).map(Live::id));
    batch
}

#[tokio::test]
async fn random_batches_keep_every_rule() {
    let ((_folder, store), mut random) = (store().await, Rng::with_seed(1));
    let (mut codes, mut logged, mut digests) = (BTreeSet::new(), BTreeSet::new(), BTreeMap::new());
    for _ in 0..400 {
        let before = store.head().await.unwrap();
        let text = serde_json::to_vec(&random_batch(&mut random, &before)).unwrap();
        let outcome = apply(&store, serde_json::from_slice(&text).unwrap()).await;
        let after = store.head().await.unwrap();
        if let Err(error) = outcome {
            codes.insert(format!("{:?}", RefusalCode::of(&error).unwrap()));
            assert_eq!(after, before);
        } else if after.revision > before.revision {
            let record = history(&store, u64::MAX, 1).await.unwrap().remove(0);
            logged.retain(|live| !record.removed.contains(live));
            logged.extend(record.added);
        }
        let live: Vec<_> = after.sources.values().flat_map(|source| source.live.clone()).collect();
        assert_eq!(BTreeSet::from_iter(live.clone()), logged, "the log accounts for what is live");
        let series: BTreeSet<_> =
            live.iter().map(|live| (&live.name, version::series(&live.version))).collect();
        assert_eq!(series.len(), live.len());
        for (name, source) in &after.sources {
            assert!(
                source
                    .live
                    .iter()
                    .all(|live| !after.owners_other_than(name).contains_key(live.name.as_str()))
            );
        }
        for (live, entry) in live.iter().zip(store.entries(live.iter().map(Live::id)).await.unwrap()) {
            assert_eq!(Live::from(&entry.unwrap()), *live);
            assert_eq!(*digests.entry(live.id()).or_insert(live.digest.clone()), live.digest);
        }
    }
    assert_eq!(codes.len(), 5, "{codes:?}");
    assert!(store.revision().await.unwrap() > 50);
}

#[test]
fn a_damaged_upload_is_refused_or_read_to_its_last_byte() {
    let (mut random, whole) = (Rng::with_seed(1), wire::join_bundles(&[vec![1; 3], vec![0; 9], vec![2]]));
    let mut outcomes = BTreeSet::new();
    for _ in 0..2000 {
        let mut body = whole.clone();
        body[random.usize(..whole.len())] = [0, 1, 12, 0xff][random.usize(..4)];
        body.truncate(random.usize(..2 * whole.len()));
        let split = wire::split_bundles(&body);
        outcomes.insert(split.is_ok());
        assert!(split.ok().is_none_or(|bundles| wire::join_bundles(&bundles) == body));
    }
    assert_eq!(outcomes.len(), 2);
}

use super::*;

fn bundle(paths: &[&str]) -> Bundle {
    Bundle { root: "skills/a".into(), files: paths.iter().map(|path| File::new(*path, *path)).collect() }
}

/// An archive whose second member has a header that `encode` would never write.
fn archive_with(name: &str, kind: tar::EntryType, size: u64) -> Vec<u8> {
    let mut archive = Vec::new();
    GzDecoder::new(bundle(&[]).encode().unwrap().as_slice()).read_to_end(&mut archive).unwrap();
    archive.truncate(1024);
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_entry_type(kind);
    header.set_mode(0o644);
    header.set_size(size);
    header.set_cksum();
    archive.extend(header.as_bytes());
    gzip(&archive).unwrap()
}

#[test]
fn the_same_files_give_the_same_bytes() {
    let first = bundle(&["skills/a/x.py", "lib/y.py"]).encode().unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let noise: Vec<u8> = std::iter::repeat_with(|| random.u8(..)).take(200_000).collect();
    let large = Bundle { root: String::new(), files: vec![File::new("noise", noise.clone())] };
    assert_eq!(Bundle::decode(&large.encode().unwrap()).unwrap().files[0].bytes(), noise);
    assert_eq!(bundle(&["lib/y.py", "skills/a/x.py"]).encode().unwrap(), first);
}

#[test]
fn files_survive_the_trip_to_disk() {
    let long = format!("skills/a/{}/天气.md", "deep".repeat(40));
    let mut original = bundle(&["lib/run.sh", &long]);
    original.files[0].executable = true;
    let decoded = Bundle::decode(&original.encode().unwrap()).unwrap();
    assert_eq!((decoded.root.as_str(), decoded.own_files().count()), ("skills/a", 1));
    assert!(decoded.files[0].executable && !decoded.files[1].executable);
    let folder = tempfile::tempdir().unwrap();
    decoded.unpack(folder.path()).unwrap();
    assert_eq!(std::fs::read_to_string(folder.path().join(&long)).unwrap(), long);
    assert!(decoded.unpack(folder.path()).is_err(), "nothing is overwritten");
}

#[test]
fn the_folder_alone_is_a_plain_ustar_archive() {
    let long = format!("{}/notes.md", "deep".repeat(30));
    let bytes = bundle(&["lib/y.py", &format!("skills/a/{long}")]).encode_own_files().unwrap();
    let mut archive = tar::Archive::new(GzDecoder::new(bytes.as_slice()));
    let members = archive.entries().unwrap().raw(true);
    let paths: Vec<_> = members.map(|member| member.unwrap().path_bytes().into_owned()).collect();
    assert_eq!(paths, [long.into_bytes()]);
}

#[test]
fn unsafe_members_are_refused() {
    use tar::EntryType::{Regular, Symlink};
    assert!(Bundle::decode(&archive_with("fine", Regular, 0)).is_ok());
    for (name, kind, size, reason) in [
        ("../up", Regular, 0, "not safe"),
        ("/root", Regular, 0, "not safe"),
        ("a\\..\\b", Regular, 0, "not safe"),
        (".GIT/config", Regular, 0, "not safe"),
        ("link", Symlink, 0, "not a plain file"),
        ("huge", Regular, 1 << 32, "more than 100 MiB"),
        ("short", Regular, 10, "cut short"),
    ] {
        let error = format!("{:#}", Bundle::decode(&archive_with(name, kind, size)).unwrap_err());
        assert!(error.contains(reason), "{name}: {error}");
    }
    assert!(Bundle::decode(b"not an archive").is_err());
}

#[cfg(unix)]
#[test]
fn unpacking_does_not_follow_a_symlink() {
    let (folder, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    std::os::unix::fs::symlink(outside.path(), folder.path().join("skills")).unwrap();
    assert!(bundle(&["skills/a/x.py"]).unpack(folder.path()).is_err());
    assert_eq!(outside.path().read_dir().unwrap().count(), 0);
}

#[test]
fn each_limit_is_met_exactly() {
    let of = |files| Bundle { root: String::new(), files };
    let many = |count| of((0..count).map(|index: usize| File::new(index.to_string(), "")).collect());
    let long = |length| of(vec![File::new("a".repeat(length), "")]);
    for (within, beyond) in [
        (many(MAX_BUNDLE_FILES), many(MAX_BUNDLE_FILES + 1)),
        (long(MAX_PATH_BYTES), long(MAX_PATH_BYTES + 1)),
    ] {
        assert_eq!(Bundle::decode(&within.encode().unwrap()).unwrap().files.len(), within.files.len());
        assert!(beyond.encode().is_err());
        let manifest = File::new(MANIFEST, r#"{"format": 1, "root": ""}"#);
        let files = [&manifest].into_iter().chain(&beyond.files).map(|file| (file.path.as_str(), file));
        assert!(Bundle::decode(&archive(files).unwrap()).is_err());
    }
}

#[test]
fn a_random_member_is_refused_or_unpacked_inside_the_folder() {
    let parts = ["a", "a", "天", "b c", "..", ".", "", ".git", ".Git.", "\\", "\n", MANIFEST];
    let (mut random, mut unpacked) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..1500 {
        let name =
            Vec::from_iter((0..random.usize(1..4)).map(|_| parts[random.usize(..parts.len())])).join("/");
        let kind = tar::EntryType::new(b"00000012356LKxS"[random.usize(..15)]);
        let size = [0, 0, 0, 0, 1, 1 << 32, u64::MAX][random.usize(..7)];
        let Ok(bundle) = Bundle::decode(&archive_with(&name, kind, size)) else { continue };
        let outer = tempfile::tempdir().unwrap();
        let folder = outer.path().canonicalize().unwrap().join("inner");
        bundle.unpack(&folder).unwrap();
        assert_eq!(outer.path().read_dir().unwrap().count(), 1, "{name:?}");
        for file in &bundle.files {
            assert_eq!(folder.join(&file.path).canonicalize().unwrap(), folder.join(&name));
            unpacked += 1;
        }
    }
    assert!(unpacked > 20, "only {unpacked} members got past the checks");
}

//! The Rust SDK under cargo, clippy and rustfmt.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::calls::assert_calls_work;
use crate::cases::{answers, assert_faithful, probe_lines, probes, repository};
use crate::support::{Outcome, isolated};

const MANIFEST: &str = r#"
[workspace]

[package]
name = "programs"
edition = "2021"

[dependencies]
serde = "1"
serde_json = "1"
skills-sdk = { path = "sdk" }
tokio = { version = "1", features = ["rt"] }

[profile.dev]
debug = false
"#;

/// Leaves a file's time alone if it can, so that cargo has nothing to rebuild.
fn update(path: &Path, text: &str) {
    if fs::read_to_string(path).ok().as_deref() != Some(text) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}

#[test]
fn rust_is_clean_carries_every_value_and_calls_a_router() {
    // The folder outlives the test, so that the dependencies are compiled only once.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sdk-rust");
    let (sdk, probes) = (folder.join("sdk"), probes());
    repository().run(&["codegen", "--lang", "rust", "--out", sdk.to_str().unwrap()]).exits(0);
    let names: BTreeSet<_> = probes.iter().map(|probe| &probe.type_name).collect();
    let table: String =
        names.iter().map(|name| format!("(\"{name}\", trip::<skills_sdk::{name}>),\n")).collect();
    let trips = include_str!("programs/trips.rs.in");
    update(&folder.join("Cargo.toml"), MANIFEST);
    update(&folder.join("src/bin/calls.rs"), include_str!("programs/calls.rs.in"));
    update(
        &folder.join("src/bin/trips.rs"),
        &format!("{trips}const TRIPS: &[(&str, fn(&str) -> String)] = &[{table}];"),
    );
    update(&folder.join("probes.txt"), &probe_lines(&probes));

    let cargo = |args: &str| {
        let mut command = isolated("cargo", &folder);
        Outcome::of(command.args(args.split(' ')).env("CARGO_TARGET_DIR", folder.join("target"))).exits(0)
    };
    cargo("fmt --check --package skills-sdk");
    cargo("clippy --quiet --package skills-sdk --no-default-features -- --deny warnings");
    cargo("clippy --quiet --package skills-sdk -- --deny warnings");
    cargo("build --quiet");
    let program = |name: &str| isolated(folder.join("target/debug").join(name).to_str().unwrap(), &folder);
    assert_faithful(&probes, &answers(&Outcome::of(program("trips").arg("probes.txt")).exits(0).stdout));
    assert_calls_work(&mut program("calls"));
}

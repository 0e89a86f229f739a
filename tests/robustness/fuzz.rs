//! Mangled copies of good input.

use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::ops::Range;
use std::path::Path;

use skillquay_model::{Config, File, Spec, Version, paths, sha256_hex};
use skillquay_registry::{Batch, Bundle, Entry, Store, api};
use skillquay_repo::{Git, Tags};

use crate::capped;
use crate::support::{PROJECT, Scratch};

const SPLICES: [&str; 30] = [
    "\n",
    "\r\n",
    "\t",
    ": ",
    "- ",
    "[",
    "]",
    "{",
    "}",
    "\"",
    "'",
    "#",
    "&a ",
    "*a",
    "---\n",
    "null",
    "-1",
    "1e999",
    "天",
    "\u{feff}",
    "../",
    "$ref",
    "0",
    "\\",
    "/",
    "@",
    "*",
    ".",
    "1.10",
    "99999999999999999999",
];

/// The example skills are mostly prose and schema. In these, nearly every byte is read by a parser of ours.
const DENSE_SAMPLES: [(&str, &str); 2] = [
    (
        "SKILL.md",
        "---\nname: a\ndescription: Sorts mail #1\nargument-hint: [path]\nscope: [env:A, network:*.b.c]\n\
         metadata: {version: 1.10, tags: [a]}\n---\n[a](b%20c.md#d) <!-- skillquay: allow broken-link -- e -->\n",
    ),
    (
        "skill.yaml",
        "version: v1.2-rc.1+b\nscope: fs:read env:A network:https://u@[::1]:80/a a:b\nendpoint: https://${A}/b\n\
         inputs: [a (optional), {name: b, type: 'list[int]', enum: [1.10]}]\nreturns: {$ref: '#/a'}\n\
         runtime: python3.11\ndependencies: {a: 1.20}\ntriggers: [{command: /a, params: [a]}]\n",
    ),
];

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// Copies of `original`, each with a few parts removed, repeated or inserted.
fn mutants(original: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(setting("FUZZ_SEED", 1));
    (0..setting("FUZZ_CASES", 100)).map(move |_| {
        let mut bytes = original.to_vec();
        for _ in 0..random.usize(1..4) {
            let start = random.usize(..=bytes.len());
            let end = (start + random.usize(..12)).min(bytes.len());
            let splice = SPLICES[random.usize(..SPLICES.len())].as_bytes();
            let new = match random.u8(..4) {
                0 => Vec::new(),
                1 => bytes[start..end].repeat(2),
                2 => splice.iter().copied().cycle().take(end - start).collect(),
                _ => splice.to_vec(),
            };
            bytes.splice(start..end, new);
        }
        bytes
    })
}

#[test]
fn mangled_skills_give_findings_and_are_all_listed() {
    let repo = Scratch::new();
    let mut count = 0;
    let examples = [
        "csv/summary/skill.yaml",
        "time/convert/skill.yaml",
        "finance/loan_payment/handler.py",
        "color/contrast/handler.ts",
        "finance/iban_check/handler.rs",
    ];
    let read = |path| std::fs::read_to_string(Path::new(PROJECT).join("skills").join(path)).unwrap();
    let examples = examples.map(|path| (paths::file_name(path), read(path)));
    let dense = DENSE_SAMPLES.map(|(name, text)| (name, text.to_owned()));
    for (sample, (name, original)) in examples.iter().chain(&dense).enumerate() {
        for (index, mutant) in mutants(original.as_bytes()).enumerate() {
            repo.write(&format!("skills/s{sample}-{index}/{name}"), mutant);
            if name.starts_with("handler") {
                repo.write(&format!("skills/s{sample}-{index}/skill.json"), "{}");
            }
            count += 1;
        }
    }
    assert_eq!(
        capped(&repo, &["list", "--format", "json"]).json()["skills"].as_array().unwrap().len(),
        count
    );
    for command in [&["check", "--all"][..], &["check", "--format", "sarif"], &["derive"], &["ship"]] {
        capped(&repo, command).exits(1);
    }
}

#[test]
fn a_mangled_configuration_is_read_or_refused_with_its_place() {
    let page = std::fs::read_to_string(Path::new(PROJECT).join("docs/configuration.md")).unwrap();
    let example = page.split("```").nth(1).unwrap().strip_prefix("yaml").unwrap();
    let repo = Scratch::without_git();
    assert!(skillquay_repo::load_config(&repo.write("deploy.yaml", example).root).is_ok());
    for mutant in mutants(example.as_bytes()) {
        if let Err(error) = skillquay_repo::load_config(&repo.write("deploy.yaml", mutant).root) {
            assert!(error.to_string().starts_with("deploy.yaml:"), "{error}");
        }
    }
}

#[test]
fn a_mangled_tag_is_read_passed_over_or_refused() {
    let repo = Scratch::new();
    repo.write("skills/a/SKILL.md", "---\nname: a\ndescription: Sorts mail into folders.\n---\n").commit();
    repo.run(&["release"]).exits(0);
    let git = Git::require(&repo.root).unwrap();
    let message = repo.git(&["tag", "--list", "--format=%(contents)"]);
    let write_tag = |name: &str, message: &[u8]| {
        git.with(|repository| {
            let (head, author) = (repository.revparse_single("HEAD")?, repository.signature()?);
            repository.tag(name, &head, &author, &String::from_utf8_lossy(message), true)
        })
    };
    let mut outcomes = BTreeSet::new();
    for mutant in mutants(message.as_bytes()) {
        write_tag("a@1.0.0", &mutant).unwrap();
        let tags = Tags::read(&git, &Config::default()).unwrap();
        outcomes.insert(tags.open(&tags.of("a")[0]).ok().map(|tagged| tagged.release.is_some()));
    }
    assert_eq!(Vec::from_iter(outcomes), [None, Some(false), Some(true)]);

    write_tag("a@1.0.0", message.as_bytes()).unwrap();
    let names = mutants(b"a@1.2.3-rc.1+b").map(|name| write_tag(&String::from_utf8_lossy(&name), b"mine"));
    assert!(names.flatten().count() > 0);
    repo.write("skills/a/notes.md", "").commit();
    capped(&repo, &["release"]).exits(0).says("Tagged 1 release");
}

fn bundle() -> Bundle {
    Bundle {
        root: "skills/a".into(),
        files: vec![File::new("lib/b.py", "b"), File::new("skills/a/SKILL.md", "a")],
    }
}

#[test]
fn a_mangled_archive_is_refused_or_safe_to_unpack() {
    let mut archive = Vec::new();
    flate2::read::GzDecoder::new(bundle().encode().unwrap().as_slice()).read_to_end(&mut archive).unwrap();
    // An archive is nearly all padding, so a file's name and the fields after it are also mangled in place.
    let in_place = |field: Range<usize>| {
        let archive = &archive;
        mutants(&archive[field.clone()]).map(move |mut part| {
            part.resize(field.len(), 0);
            [&archive[..field.start], &part, &archive[field.end..]].concat()
        })
    };
    let mut outcomes = BTreeSet::new();
    for mut mutant in mutants(&archive).chain(in_place(1024..1040)).chain(in_place(1124..1184)) {
        // With its checksum mended, a changed header gets past the tar reader and reaches our own checks.
        for header in mutant.chunks_exact_mut(512).step_by(2).take(3) {
            header[148..156].fill(b' ');
            let sum: u32 = header.iter().map(|byte| u32::from(*byte)).sum();
            header[148..155].copy_from_slice(format!("{sum:06o}\0").as_bytes());
        }
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
        encoder.write_all(&mutant).unwrap();
        let decoded = Bundle::decode(&encoder.finish().unwrap());
        outcomes.insert(decoded.as_ref().err().map(|error| format!("{error:#}").contains("not safe")));
        for file in decoded.map(|bundle| bundle.files).unwrap_or_default() {
            assert_eq!(paths::resolve("", &file.path), Some(file.path));
        }
    }
    assert_eq!(Vec::from_iter(outcomes), [None, Some(false), Some(true)]);
}

#[tokio::test]
async fn a_mangled_batch_is_applied_whole_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::sqlite(&folder.path().join("registry.sqlite")).await.unwrap();
    let archive = bundle().encode().unwrap();
    let entry = |name: &str| {
        Entry::new(
            Spec { name: name.into(), ..Spec::default() },
            Version::new(1, 0, 0),
            sha256_hex(b""),
            sha256_hex(&archive),
        )
    };
    let batch = Batch {
        id: "batch".into(),
        register: vec![entry("first"), entry("second")],
        ..Batch::new("example.com/skills", 0)
    };
    api::put_bundles(&store, vec![archive]).await.unwrap();
    let original = serde_json::to_vec(&batch).unwrap();
    for batch in mutants(&original).filter_map(|mutant| serde_json::from_slice::<Batch>(&mutant).ok()) {
        let before = store.head().await.unwrap();
        let outcome = api::apply(&store, Batch { base: before.revision, ..batch }).await;
        let after = store.head().await.unwrap();
        assert!(outcome.is_ok() || after == before);
        let live = after.sources.values().flat_map(|source| &source.live).map(|live| live.id());
        assert!(store.entries(live.collect::<Vec<_>>()).await.unwrap().iter().all(Option::is_some));
    }
}

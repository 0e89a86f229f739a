//! Seeded fuzzing of what reads users' files and requests, and each limit on those under a cap on
//! memory and processor time. `FUZZ_SEED` and `FUZZ_CASES` widen a run.

mod support;

use std::io::{Read, Write};
use std::path::Path;

use serde_json::json;
use skillquay_model::{File, Spec, Version, sha256_hex};
use skillquay_registry::{Batch, Bundle, Entry, Store, api};
use support::{BINARY, Outcome, PROJECT, Scratch, isolated};

const SPLICES: [&str; 24] = [
    "\n", "\r\n", "\t", ": ", "- ", "[", "]", "{", "}", "\"", "'", "#", "&a ", "*a", "---\n", "null", "-1",
    "1e999", "天", "\u{feff}", "../", "$ref", "0", "\\",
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

/// Runs the binary with 3 GiB of data and 5 minutes of processor time, on two threads.
fn capped(repo: &Scratch, args: &[&str]) -> Outcome {
    let mut shell = isolated("bash", &repo.root);
    shell
        .args(["-c", "ulimit -d 3145728 -t 300 && exec \"$@\"", "-", BINARY])
        .args(args)
        .env("RAYON_NUM_THREADS", "2");
    Outcome::of(&mut shell)
}

#[test]
fn mangled_skills_give_findings_and_are_all_listed() {
    let repo = Scratch::new();
    let mut count = 0;
    for (sample, original) in [
        "csv/summary/skill.yaml",
        "time/convert/skill.yaml",
        "release-notes/SKILL.md",
        "finance/loan_payment/handler.py",
        "color/contrast/handler.ts",
        "finance/iban_check/handler.rs",
    ]
    .iter()
    .enumerate()
    {
        let name = original.rsplit('/').next().unwrap();
        for (index, mutant) in
            mutants(&std::fs::read(Path::new(PROJECT).join("skills").join(original)).unwrap()).enumerate()
        {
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
    for mut mutant in mutants(&archive) {
        // With its checksum mended, a changed header gets past the tar reader and reaches our own checks.
        for header in mutant.chunks_exact_mut(512).step_by(2).take(3) {
            header[148..156].fill(b' ');
            let sum: u32 = header.iter().map(|byte| u32::from(*byte)).sum();
            header[148..155].copy_from_slice(format!("{sum:06o}\0").as_bytes());
        }
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
        encoder.write_all(&mutant).unwrap();
        for file in Bundle::decode(&encoder.finish().unwrap()).map(|bundle| bundle.files).unwrap_or_default()
        {
            assert_eq!(skillquay_model::paths::resolve("", &file.path), Some(file.path));
        }
    }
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

#[cfg(unix)]
#[test]
fn input_past_each_limit_is_a_finding() {
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(20_000), close.repeat(20_000));
    let aliases: String = (1..12)
        .map(|level| format!("l{level}: &l{level} [{}]\n", format!("*l{}, ", level - 1).repeat(9)))
        .collect();
    let chain: serde_json::Map<_, _> =
        (0..2_100).map(|link| (format!("d{link}"), json!({"$ref": format!("#/d{}", link + 1)}))).collect();
    let cases = [
        ("big-file", "data.txt".to_owned(), "x".repeat(33 << 20), "file-too-large"),
        ("big-manifest", "skill.yaml".to_owned(), "#".repeat(3 << 20), "file-too-large"),
        ("aliases", "skill.yaml".to_owned(), format!("l0: &l0 x\n{aliases}"), "manifest-invalid"),
        ("deep-yaml", "skill.yaml".to_owned(), format!("a: {}", nested("[", "]")), "manifest-invalid"),
        ("deep-json", "schema.json".to_owned(), nested("[", "]"), "manifest-invalid"),
        ("deep-folder", format!("{}a.txt", "d/".repeat(110)), String::new(), "unreadable-file"),
        (
            "references",
            "skill.yaml".to_owned(),
            "input: {$ref: \"../../chain.json#/d0\"}".to_owned(),
            "schema-invalid",
        ),
        (
            "deep-python",
            "handler.py".to_owned(),
            format!("def execute(): return {}", nested("[", "]")),
            "source-too-complex",
        ),
        (
            "deep-script",
            "handler.ts".to_owned(),
            format!("export const execute = () => {}", nested("[", "]")),
            "source-too-complex",
        ),
        (
            "deep-rust",
            "handler.rs".to_owned(),
            format!("pub fn execute(a: {}) {{}}", nested("A<", ">")),
            "source-too-complex",
        ),
        (
            "big-source",
            "handler.py".to_owned(),
            format!("def execute(): ...\n{}", "a = 1\n".repeat(1 << 20)),
            "source-too-complex",
        ),
        ("links", "a.txt".to_owned(), String::new(), "file-too-large"),
    ];
    let repo = Scratch::without_git();
    repo.write("chain.json", json!(chain).to_string());
    for (skill, path, content, _) in &cases {
        repo.write(&format!("skills/{skill}/skill.json"), "{}")
            .write(&format!("skills/{skill}/{path}"), content);
    }
    // Each folder links twice to the next, which makes a million paths.
    for level in 0..=20 {
        repo.write(&format!("tree/{level}/a.txt"), "");
        for name in ["left", "right"].iter().filter(|_| level < 20) {
            std::os::unix::fs::symlink(
                format!("../{}", level + 1),
                repo.root.join(format!("tree/{level}/{name}")),
            )
            .unwrap();
        }
    }
    std::os::unix::fs::symlink("../../tree/0", repo.root.join("skills/links/tree")).unwrap();

    let report = capped(&repo, &["check", "--format", "json"]).exits(1).json();
    let findings = report["findings"].as_array().unwrap();
    for (skill, _, _, rule) in cases {
        let rules: Vec<_> = findings
            .iter()
            .filter(|finding| finding["skill"] == skill)
            .map(|finding| &finding["rule"])
            .collect();
        assert!(rules.contains(&&json!(rule)), "{skill}: {rules:?}");
    }
}

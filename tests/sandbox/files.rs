use std::os::unix::fs::PermissionsExt;

use crate::Probe;

const WIDEST: &str = "fs:read, fs:write, process";

#[test]
fn a_worker_reads_its_bundle_and_writes_its_scratch_folder() {
    let probe = Probe::python("fs:read, fs:write");
    probe.0.write("skills/probe/data/words.txt", "hello");
    probe.gives(&[
        ("result = open('data/words.txt').read()", "hello"),
        ("result = open(os.path.dirname(__file__) + '/data/words.txt').read()", "hello"),
        ("import shutil; shutil.copy2('data/words.txt', 'copy'); os.rename('copy', 'moved')", "ok"),
        ("import pathlib; pathlib.Path('new').touch(); result = os.path.exists('new')", "True"),
        ("import tempfile; tempfile.TemporaryDirectory().cleanup(); tempfile.TemporaryFile().close()", "ok"),
        ("import sqlite3; sqlite3.connect('db').execute('create table t (a)')", "ok"),
        ("import mimetypes; result = mimetypes.guess_type('a.json')[0]", "application/json"),
        ("import ssl, uuid; ssl.create_default_context(); uuid.uuid4()", "ok"),
    ]);
    let probe = Probe::node("fs:read, fs:write");
    probe.0.write("skills/probe/words.txt", "hello");
    let copy =
        "require('fs/promises').copyFile('words.txt', require('os').tmpdir() + '/copy').then(() => 'ok')";
    probe.gives(&[(copy, "ok"), ("require('fs').readFileSync('copy')", "hello")]);
}

#[test]
fn no_scope_reaches_the_repository_its_state_or_its_secrets() {
    for scope in ["", WIDEST] {
        let probe = Probe::python(scope);
        let root = probe.0.root.display().to_string();
        for file in ["../secrets.env", ".skillquay/state", "skills/other/notes.txt", "../a", "../b"] {
            probe.0.write(file, "private");
        }
        probe.refuses(&[
            format!("open('{root}/../secrets.env').read()"),
            format!("open('{root}/.skillquay/state').read()"),
            format!("open('{root}/skills/other/notes.txt').read()"),
            format!("os.symlink('{root}/../secrets.env', 'link'); open('link').read()"),
            format!("os.link('{root}/../secrets.env', 'hard')"),
            format!("os.listdir('{root}')"),
            format!("open('{root}/planted', 'w')"),
            format!("os.truncate('{root}/../a', 0)"),
            format!("os.open('{root}/../a', os.O_RDONLY | os.O_TRUNC)"),
            format!("os.unlink('{root}/../b')"),
            // The folder above holds every skill's bundle and scratch folder.
            "os.listdir('..')".to_owned(),
            "open(f'/proc/{os.getppid()}/cmdline').read()".to_owned(),
            "open(__file__, 'a')".to_owned(),
            "os.open(__file__, os.O_RDONLY | os.O_TRUNC)".to_owned(),
        ]);
    }
}

#[test]
fn node_is_confined_alike() {
    let probe = Probe::node(WIDEST);
    probe.0.write("../secrets.env", "private");
    let outer = probe.0.outer.path().display();
    probe.refuses(&[
        format!("require('fs').readFileSync('{outer}/secrets.env')"),
        format!("require('fs/promises').writeFile('{outer}/planted', '')"),
        format!("require('child_process').execFileSync('cat', ['{outer}/secrets.env'])"),
    ]);
}

#[test]
fn modes_and_times_of_outside_files_stay_as_they_are() {
    let probe = Probe::python(WIDEST);
    probe.0.write("../file", "private");
    let path = probe.0.outer.path().join("file");
    let state = || path.metadata().map(|file| (file.permissions().mode(), file.modified().unwrap())).unwrap();
    let before = state();
    probe.gives(&[(format!("os.chmod({path:?}, 0o777); os.utime({path:?}, (1, 1))"), "ok")]);
    assert_eq!(state(), before);
}

#[test]
fn a_file_and_the_open_files_are_limited() {
    let write_at = |at: &str| format!("file = open('sparse', 'wb', 0); file.seek({at}); file.write(b'x')");
    let open_many = |count| format!("[open('/dev/null') for _ in range({count})]");
    let probe = Probe::python("");
    let results = Probe::results(&mut probe.command(&[
        write_at("(256 << 20) - 1"),
        open_many(1000),
        write_at("256 << 20"),
        open_many(1024),
    ]));
    assert_eq!(results[..2], ["ok", "ok"]);
    assert!(results[2].contains("too large") && results[3].contains("Too many open files"), "{results:?}");
}

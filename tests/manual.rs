//! Runs the commands that the manual shows.

mod support;

use std::path::Path;

use support::{BINARY, Outcome, PROJECT, Scratch, isolated};

fn page(path: &str) -> String {
    std::fs::read_to_string(Path::new(PROJECT).join(path)).unwrap()
}

fn commands(page: &str) -> String {
    page.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap()).collect()
}

fn run(script: &str, scratch: &Scratch) -> Outcome {
    let path =
        format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut shell = isolated("bash", &scratch.root);
    for role in ["AUTHOR", "COMMITTER"] {
        shell.env(format!("GIT_{role}_NAME"), "test").env(format!("GIT_{role}_EMAIL"), "test@example.com");
    }
    let script = format!("trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n{script}");
    Outcome::of(shell.args(["-euc", &script]).env("PATH", path)).exits(0)
}

#[test]
fn getting_started_works_and_gives_the_report_in_the_readme() {
    let scratch = Scratch::without_git();
    let outcome =
        run(&commands(&page("docs/getting-started.md")), &scratch).says("21.0").says("weather@2.0.0");
    let readme = page("README.md");
    let report: Vec<_> = readme.lines().filter_map(|line| line.strip_prefix("> ")).collect();
    assert!(report.len() > 3);
    for line in report {
        assert!(outcome.stdout.contains(line), "`{line}` is not in:\n{}", outcome.stdout);
    }
    let live = scratch.report(&["-C", "my-skills", "status", "--env", "production"]);
    assert_eq!(
        live["skills"].as_array().unwrap().iter().map(|skill| &skill["version"]).collect::<Vec<_>>(),
        ["1.0.0"]
    );
}

/// `.ci/run` runs the README's two set-up commands themselves, and `.ci/install-routes` installs.
#[test]
fn the_commands_in_the_readme_work() {
    let scratch = Scratch::with_example_skills();
    scratch.commit();
    let script = commands(&page("README.md")).replace("cargo xtask", "skillquay");
    let is_run = |line: &&str| line.starts_with("skillquay ") || line.starts_with("git ");
    let script: Vec<_> = script.lines().filter(is_run).collect();
    run(&script.join("\n"), &scratch).says("to local").says("壹佰").says("greet@1.0.0");
}

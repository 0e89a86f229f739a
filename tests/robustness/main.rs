//! Seeded fuzzing of what reads users' files and requests, and each limit on those under a cap on
//! memory and processor time. `FUZZ_SEED` and `FUZZ_CASES` widen a run.

mod fuzz;
#[cfg(unix)]
mod limits;
#[path = "../support/mod.rs"]
mod support;

use support::{BINARY, Outcome, Scratch, isolated};

/// Runs the binary with 3 GiB of data and 5 minutes of processor time, on two threads.
fn capped(repo: &Scratch, args: &[&str]) -> Outcome {
    let mut shell = isolated("bash", &repo.root);
    shell
        .args(["-c", "ulimit -d 3145728 -t 300 && exec \"$@\"", "-", BINARY])
        .args(args)
        .env("RAYON_NUM_THREADS", "2");
    Outcome::of(&mut shell)
}

//! The Python SDK under `mypy --strict`, ruff and Python.

use std::path::Path;

use crate::calls::assert_calls_work;
use crate::cases::{answers, assert_faithful, probe_lines, probes, repository};
use crate::support::{Outcome, isolated};

#[test]
fn python_type_checks_carries_every_value_and_calls_a_router() {
    let (scratch, probes) = (repository(), probes());
    scratch.run(&["codegen", "--lang", "python", "--out", "sdk"]).exits(0);
    scratch.write("sdk/calls.py", include_str!("programs/calls.py.in"));
    scratch.write("sdk/trips.py", include_str!("programs/trips.py.in"));
    scratch.write("sdk/probes.txt", probe_lines(&probes));
    let sdk = scratch.root.join("sdk");
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sdk-mypy");
    Outcome::of(isolated("ruff", &sdk).args(["check", "skills_sdk"])).exits(0);
    Outcome::of(isolated("mypy", &sdk).args(["--strict", ".", "--cache-dir"]).arg(cache)).exits(0);

    let trips =
        Outcome::of(isolated("python3", &sdk).args(["-W", "error", "trips.py", "probes.txt"])).exits(0);
    assert_faithful(&probes, &answers(&trips.stdout));
    assert_calls_work(isolated("python3", &sdk).arg("calls.py"));
}

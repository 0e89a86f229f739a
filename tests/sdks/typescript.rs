//! The TypeScript SDK under `tsc --strict`, oxlint and Node.

use crate::calls::assert_calls_work;
use crate::cases::{assert_faithful, probes, repository};
use crate::support::{Outcome, isolated};

#[test]
fn typescript_compiles_types_every_value_and_calls_a_router() {
    let scratch = repository();
    scratch.run(&["codegen", "--lang", "typescript", "--out", "sdk"]).exits(0);
    let sdk = scratch.root.join("sdk");
    Outcome::of(isolated("oxlint", &sdk).args(["--deny-warnings", "src"])).exits(0);
    scratch.write("sdk/src/calls.ts", include_str!("programs/calls.ts.in"));
    Outcome::of(&mut isolated("tsc", &sdk)).exits(0);

    // An object literal with an undeclared key is an error where an output is expected, though no value is.
    let mut probes = probes();
    probes.retain(|probe| probe.type_name.ends_with("Input"));
    let lines = probes.iter().enumerate().map(|(index, probe)| {
        format!("export const v{index}: import(\"./index.js\").{} = {};\n", probe.type_name, probe.value)
    });
    scratch.write("sdk/src/probes.ts", lines.collect::<String>());
    let errors = Outcome::of(isolated("tsc", &sdk).args(["--noEmit", "--pretty", "false"])).stdout;
    let is_accepted = |index: usize| !errors.contains(&format!("probes.ts({},", index + 1));
    let answers =
        probes.iter().enumerate().map(|(index, probe)| is_accepted(index).then(|| probe.value.clone()));
    assert_faithful(&probes, &answers.collect::<Vec<_>>());

    assert_calls_work(isolated("node", &sdk).arg("dist/calls.js"));
}

//! A skill as its callers see it.

use std::fmt::Write;

use semver::Version;
use serde_json::Value;
use skillquay_model::{Spec, version};

static ANYTHING: Value = Value::Bool(true);

/// A callable skill, and the version that its clients are made for.
#[derive(Debug, Clone, Copy)]
pub struct Api<'a> {
    pub spec: &'a Spec,
    pub version: &'a Version,
}

impl<'a> Api<'a> {
    pub(crate) fn input(&self) -> &'a Value {
        self.spec.input.as_ref().unwrap_or(&ANYTHING)
    }

    pub(crate) fn output(&self) -> &'a Value {
        self.spec.output.as_ref().unwrap_or(&ANYTHING)
    }

    /// Fills in `{name}` and `{major}` of `pattern`, which by default is the router's.
    pub fn call_path(&self, pattern: Option<&str>) -> String {
        let mut name = String::new();
        for byte in self.spec.name.bytes() {
            if byte.is_ascii_alphanumeric() || b"_.-".contains(&byte) {
                name.push(byte.into());
            } else {
                let _ = write!(name, "%{byte:02X}");
            }
        }
        let pattern = pattern.unwrap_or("/skills/{name}@{major}/execute");
        pattern.replace("{major}", &version::series(self.version)).replace("{name}", &name)
    }
}

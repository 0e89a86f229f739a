//! Derives a contract from a handler's signature.

use skillquay_model::{Finding, Signature};

use crate::modules::Modules;

pub(crate) fn signature(_: &Modules<'_>, _file: &str, _function: &str) -> (Option<Signature>, Vec<Finding>) {
    (None, Vec::new())
}

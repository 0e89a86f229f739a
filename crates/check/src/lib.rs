//! Rules, secrets and report formats.

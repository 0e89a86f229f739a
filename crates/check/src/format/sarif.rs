//! SARIF 2.1.0, for code scanning.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use skillquay_model::{Severity, paths};

use crate::rule::Rule;
use crate::source::Excerpt;
use crate::{Diagnostic, Report, rules};

/// GitHub refuses a run with more.
const MOST_RESULTS: usize = 25_000;
const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

impl Report {
    pub fn sarif(&self) -> Value {
        let used = rules::all().filter(|rule| self.diagnostics.iter().any(|it| it.rule == rule.name));
        let driver = json!({
            "name": "Skillquay",
            "semanticVersion": env!("CARGO_PKG_VERSION"),
            "rules": used.map(descriptor).collect::<Vec<_>>(),
        });
        let results: Vec<_> = self.by_severity().take(MOST_RESULTS).map(|it| self.result(it)).collect();
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}],
        })
    }

    fn result(&self, diagnostic: &Diagnostic) -> Value {
        let help = diagnostic.help.as_deref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
        let mut result = json!({
            "ruleId": diagnostic.rule,
            "level": diagnostic.severity.as_str(),
            "message": message(&format!("{}{help}", diagnostic.message)),
            "locations": [self.location(&diagnostic.file, &diagnostic.excerpt)],
        });
        if let Some((file, excerpt, label)) = diagnostic.related.as_deref() {
            let mut location = self.location(file, excerpt);
            location["message"] = message(label);
            result["relatedLocations"] = json!([location]);
        }
        result
    }

    fn location(&self, file: &str, excerpt: &Excerpt) -> Value {
        let uri = utf8_percent_encode(&paths::join(&self.git_prefix, file), ESCAPED_IN_PATHS).to_string();
        json!({"physicalLocation": {
            "artifactLocation": {"uri": uri},
            "region": {"startLine": excerpt.line, "startColumn": excerpt.column, "endColumn": excerpt.end_column},
        }})
    }
}

/// In a SARIF message, `[text](target)` is a link, which a user's text must not become.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "\\](")})
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": {"text": rule.summary()},
        "help": {"text": rule.markdown(), "markdown": rule.markdown()},
        "defaultConfiguration": {"level": rule.severity.max(Severity::Warning).as_str()},
    })
}

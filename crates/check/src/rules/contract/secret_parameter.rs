use crate::rule::Findings;
use crate::secrets;
use crate::subschema::{Subschema, has_type};

rule! {
    /// Finds an input property that is named like a password, a key or a token.
    ///
    /// ## Why it matters
    /// Its value would pass through the model, and stay in transcripts and logs.
    ///
    /// ## Example
    /// `execute(city: str, api_key: str)`: read the key from the environment, and add `env:WEATHER_API_KEY`
    /// to `scope`.
    "secret-parameter", Warning, Waiver::Comment, Check::Input(check)
}

fn check(schema: &Subschema<'_>, findings: &mut Findings) {
    for (name, property) in schema.properties() {
        let may_be_text =
            || property.as_object().is_some_and(|it| has_type(it, "string") || it.contains_key("anyOf"));
        if secrets::is_secret_name(name) && may_be_text() && property.get("enum").is_none() {
            findings
                .add(
                    schema.property_place(name),
                    format!("the parameter `{name}` asks the model for a secret"),
                )
                .help("read it from the environment, or have the router add it with `auth.env_var`");
        }
    }
}

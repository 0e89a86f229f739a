//! `check` and `explain`, through the binary.

mod support;

use serde_json::{Value, json};
use support::{Outcome, PROJECT, Scratch};

const DESCRIPTION: &str = "Gives the forecast for a city.";

fn instructions(name: &str, more: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: {DESCRIPTION}\n{more}---\n{body}")
}

/// A callable skill's manifest, with `fields` in place of the usual ones.
fn manifest(name: &str, fields: Value) -> String {
    let mut manifest = json!({"name": name, "description": DESCRIPTION, "input": {"type": "object"}});
    manifest.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    serde_json::to_string_pretty(&manifest).unwrap()
}

fn with_property(property: Value) -> Value {
    json!({"input": {"type": "object", "properties": {"value": property}}})
}

fn with_names(names: &[&str]) -> Value {
    let properties = names.iter().map(|name| (name.to_string(), json!({"type": "string"})));
    json!({"input": {"type": "object", "properties": Value::Object(properties.collect())}})
}

/// Checks all the cases as skills of one repository. Each must break its own rule and no other.
#[track_caller]
fn assert_rules(scratch: &Scratch, cases: &[(&str, Value)]) {
    for (index, (_, fields)) in cases.iter().enumerate() {
        scratch.write(&format!("skills/s{index}/skill.json"), manifest(&format!("s{index}"), fields.clone()));
    }
    let report = scratch.report(&["check"]);
    for (index, (rule, fields)) in cases.iter().enumerate() {
        let findings = report["findings"].as_array().unwrap().iter();
        let own = findings.filter(|finding| finding["file"] == format!("skills/s{index}/skill.json"));
        let found: Vec<_> = own.map(|finding| finding["rule"].as_str().unwrap()).collect();
        assert_eq!(found.join(" "), *rule, "{fields}");
    }
}

#[test]
fn each_contract_rule_finds_its_fault_and_passes_a_near_miss() {
    let nested = |levels| {
        (0..levels).fold(json!({"type": "integer"}), |items, _| json!({"type": "array", "items": items}))
    };
    let many: Vec<_> = (0..21).map(|index| format!("p{index}")).collect();
    let city = json!({"city": {"type": "string"}});
    let unit = json!({"unit": {"$ref": "#/$defs/Unit", "default": "mi"}});
    let with_default = json!({"unit": {"type": "string", "default": "km"}});
    let cases = [
        ("schema-invalid", with_property(json!({"type": "string", "minLength": "1"}))),
        ("root-shape", json!({"input": {"type": "string"}})),
        (
            "root-shape",
            json!({"input": {"type": "object", "oneOf": [{"required": ["a"]}, {"required": ["b"]}]}}),
        ),
        (
            "",
            json!({"input": {"allOf": [{"type": "object", "properties": city}], "type": "object", "required": ["city"]}}),
        ),
        (
            "required-undeclared",
            json!({"input": {"type": "object", "properties": city, "required": ["cty"]}}),
        ),
        ("array-without-items", with_property(json!({"type": "array", "prefixItems": [{"type": "string"}]}))),
        ("", json!({"output": {"type": "array"}})),
        ("property-name-refused", with_names(&["filter[status]"])),
        ("property-name-portable", with_names(&["Content-Type"])),
        ("property-name-collision", with_names(&["user_id", "userId"])),
        ("secret-parameter", with_names(&["apiKey"])),
        ("", with_names(&["page_token", "max_tokens", "key", "properties", "required"])),
        ("too-many-params", with_names(&many.iter().map(String::as_str).collect::<Vec<_>>())),
        ("unsatisfiable", with_property(json!({"type": "integer", "enum": [1, "2"]}))),
        ("unsatisfiable", with_property(json!({"enum": []}))),
        ("unsatisfiable", with_property(json!({"type": "number", "exclusiveMinimum": 1, "maximum": 1}))),
        ("", with_property(json!({"type": "integer", "enum": [1.0], "minimum": 1, "maximum": 1}))),
        ("property-untyped", with_property(json!({"description": "Anything."}))),
        ("default-invalid", with_property(json!({"type": "string", "pattern": "^a", "default": "b"}))),
        (
            "default-invalid",
            json!({"input": {"type": "object", "$defs": {"Unit": {"enum": ["km"]}}, "properties": unit}}),
        ),
        ("", with_property(json!({"type": "string", "default": null, "x-order": 1}))),
        (
            "required-with-default",
            json!({"input": {"type": "object", "properties": with_default, "required": ["unit"]}}),
        ),
        ("keyword-ignored", with_property(json!({"type": "string", "maximum": 3}))),
        ("keyword-ignored", with_property(json!({"type": "string", "maxlength": 3}))),
        ("enum-duplicate", with_property(json!({"enum": ["a", "b", "a"]}))),
        ("pattern-portable", with_property(json!({"type": "string", "pattern": "^(?!-)"}))),
        ("too-complex", with_property(nested(5))),
        ("", with_property(nested(4))),
        ("too-complex", with_property(json!({"type": "array", "items": {"$ref": "#"}}))),
    ];
    assert_rules(&Scratch::without_git(), &cases);
}

#[test]
fn each_manifest_rule_finds_its_fault_and_passes_a_near_miss() {
    let trigger = |command, params| {
        let mut fields = with_names(&["city"]);
        fields["triggers"] = json!([{"type": "slash_command", "command": command, "params": params}]);
        fields
    };
    let cases = [
        ("name-format", json!({"name": "web/search"})),
        ("", json!({"name": "api.validate"})),
        ("name-duplicate", json!({"name": "twin"})),
        ("name-duplicate", json!({"name": "Twin"})),
        ("description-missing", json!({"description": " "})),
        ("description-short", json!({"description": "Gets weather"})),
        ("", json!({"description": "查询城市的天气预报"})),
        ("", json!({"description": "天".repeat(1024)})),
        ("description-long", json!({"description": "天".repeat(1025)})),
        ("description-mechanism", json!({"description": "Calls the weather REST API to fetch data."})),
        ("", json!({"description": "Calls the weather API for tomorrow's forecast in a city."})),
        ("trigger-clash", trigger("/weather", ["city"])),
        ("trigger-clash", trigger("/Weather", ["city"])),
        ("trigger-unknown-parameter", trigger("/forecast", ["town"])),
    ];
    assert_rules(&Scratch::without_git(), &cases);
}

#[test]
fn rules_that_are_off_can_be_turned_on() {
    let scratch = Scratch::without_git();
    let rules =
        "count-as-number: warning, free-form-object: warning, loose-string: error, output-namespace: warning";
    let policy =
        format!("policy:\n  rules: {{{rules}}}\n  skill-rules:\n    s6: {{property-undescribed: warning}}\n");
    scratch.write("deploy.yaml", policy);
    let output = |name: &str| json!({"output": {"type": "object", "properties": {name: {"type": "string"}}}});
    let cases = [
        (
            "count-as-number",
            json!({"input": {"type": "object", "properties": {"page_size": {"type": "number"}}}}),
        ),
        ("free-form-object", with_property(json!({"type": "object"}))),
        ("loose-string", with_property(json!({"type": "string"}))),
        ("", with_property(json!({"type": "string", "format": "date"}))),
        ("output-namespace", output("price")),
        ("", output("s5_price")),
        ("property-undescribed", with_property(json!({"type": "integer"}))),
    ];
    assert_rules(&scratch, &cases);
}

#[test]
fn faults_that_agents_load_anyway_are_warnings() {
    let scratch = Scratch::without_git();
    let links = "[a](FORMS.md)\n[b](gone.md)\n[c](forms.md#top) [d](url) [e](../one/) `[f](code.md)`\n";
    let prose = "Never run git push --force.\n";
    scratch
        .write(
            "a/pdf/SKILL.md",
            instructions("pdf", "version: 0.1.0\ndisable-model-invocation: true\n", links),
        )
        .write("a/pdf/forms.md", prose)
        .write(
            "a/one/SKILL.md",
            instructions("PDF Tools", &format!("compatibility: {}\n", "x".repeat(501)), prose),
        )
        .write("b/two/SKILL.md", instructions("pdf", "", ""));
    assert_eq!(
        scratch.findings(),
        [
            "warning name-nonstandard a/one/SKILL.md:2:7",
            "warning compatibility-long a/one/SKILL.md:4:16",
            "warning name-shared a/pdf/SKILL.md:2:7",
            "warning broken-link a/pdf/SKILL.md:7:1",
            "warning broken-link a/pdf/SKILL.md:8:1",
            "warning name-mismatch b/two/SKILL.md:2:7",
            "warning name-shared b/two/SKILL.md:2:7",
        ]
    );
    scratch.run(&["check"]).exits(0).says("differs in letter case from `a/pdf/forms.md`");
    scratch.run(&["check", "--deny-warnings"]).exits(1);

    scratch.write("deploy.yaml", "policy:\n  rules: {field-nonstandard: error}\n");
    scratch
        .run(&["check"])
        .exits(1)
        .says("`disable-model-invocation` is not a field of the Agent Skills format");
}

#[test]
fn severities_are_set_per_rule_and_per_skill() {
    let scratch = Scratch::without_git();
    for name in ["a", "b", "c"] {
        scratch.write(&format!("skills/{name}/skill.json"), manifest(name, with_names(&["x", "y"])));
    }
    let policy = "policy:\n  max-params: 1\n  rules: {too-many-params: error}\n  skill-rules:\n    \
                  a: {too-many-params: off}\n    skills/b: {too-many-params: warning}\n";
    scratch.write("deploy.yaml", policy);
    assert_eq!(
        scratch.findings(),
        ["warning too-many-params skills/b/skill.json:4:3", "error too-many-params skills/c/skill.json:4:3"]
    );

    scratch.write("deploy.yaml", "policy:\n  rules:\n    loose-strings: error\n    schema-invalid: off\n");
    assert_eq!(
        scratch.findings(),
        ["error severity-invalid deploy.yaml:3:5", "error severity-invalid deploy.yaml:4:5"]
    );
    scratch.run(&["check"]).exits(1).says("did you mean `loose-string`?");
}

#[test]
fn a_comment_silences_one_line_of_a_rule_that_allows_it() {
    let scratch = Scratch::without_git();
    let properties = "    a: {}  # skillquay: allow property-untyped -- any JSON\n    b: {}\n    \
                      # skillquay: allow enum-duplicate, property-untyped -- any JSON\n    c: {}\n    \
                      d: {type: array}  # skillquay: allow array-without-items -- it is fine\n";
    let text = format!("description: {DESCRIPTION}\ninput:\n  type: object\n  properties:\n{properties}");
    let expected = [
        "warning property-untyped skills/a/skill.yaml:6:5",
        "error array-without-items skills/a/skill.yaml:9:5",
        "warning suppression-invalid skills/a/skill.yaml:9:25",
    ];
    assert_eq!(scratch.write("skills/a/skill.yaml", &text).findings(), expected);
    assert_eq!(scratch.write("skills/a/skill.yaml", text.replace('\n', "\r\n")).findings(), expected);
}

#[test]
fn text_groups_warnings_and_trims_and_tames_lines() {
    let scratch = Scratch::without_git();
    for name in ["a", "b", "c", "d"] {
        scratch.write(&format!("{name}/SKILL.md"), instructions(&format!("{name}-skill"), "", ""));
    }
    let line = format!("{}\u{1b}[2J [notes](notes.md) {}", "word ".repeat(40), "word ".repeat(40));
    scratch.write("e/SKILL.md", instructions("e", "", &line));
    scratch.write("skills/f/skill.json", manifest("f", with_names(&["user_id", "userId"])));
    insta::assert_snapshot!(scratch.run(&["check"]).exits(1).stdout, @r#"
    warning[name-mismatch]: the name `a-skill` is not that of its folder, `a`
     --> a/SKILL.md:2:7
      |
    2 | name: a-skill
      |       ^^^^^^^
      |
      = help: rename the folder or the skill
      = note: 3 more like this, which `skillquay check --all` shows:
              b/SKILL.md:2:7
              c/SKILL.md:2:7
              d/SKILL.md:2:7

    warning[broken-link]: the link to `notes.md` leads nowhere
     --> e/SKILL.md:5:206
      |
    5 | …word word word word word word word word word <U+001B>[2J [notes](notes.md) word word word word word word…
      |                                                           ^^^^^^^^^^^^^^^^^
      |
      = help: add the file, or mend the link; it is followed from the folder of `SKILL.md`

    error[property-name-collision]: the properties `user_id` and `userId` are too alike
      --> skills/f/skill.json:10:7
       |
    10 |       "userId": {
       |       ^^^^^^^^
       |
       = help: remove one, or rename it so that more than case and separators differ
    note: the other is here
     --> skills/f/skill.json:7:7
      |
    7 |       "user_id": {
      |       ^^^^^^^^^

    Checked 6 skills: 1 error, 5 warnings. To read about a rule: `skillquay explain property-name-collision`
    "#);
    assert_eq!(scratch.run(&["check", "--all"]).stdout.matches("warning[name-mismatch]").count(), 4);
}

#[test]
fn where_no_skill_is_found_the_search_is_described() {
    let scratch = Scratch::without_git();
    scratch
        .write("deploy.yaml", "skills: [agents]\n")
        .write("agents/README.md", "")
        .write("a/SKILL.md", instructions("a", "", ""));
    scratch.run(&["check"]).says("No skill found in `agents`");
}

#[test]
fn github_and_sarif_keep_a_users_text_as_text() {
    let scratch = Scratch::without_git();
    scratch.write("skills/a,b c/skill.json", manifest("a", with_names(&["100%\n::error::<b>|"])));
    let summary = scratch.outer.path().join("summary.md");
    let mut command = scratch.command(&["check", "--format", "github"]);
    let outcome = Outcome::of(command.env("GITHUB_STEP_SUMMARY", &summary)).exits(1);
    let start =
        "::error file=skills/a%2Cb c/skill.json,line=7,col=7,endColumn=28,title=property-name-refused::";
    assert_eq!(outcome.stdout.lines().count(), 2);
    outcome.says(start).says("`100%25 ::error::<b>|`");
    assert!(
        std::fs::read_to_string(summary).unwrap().contains("<code>100% ::error::&#60;b&#62;&#124;</code>")
    );

    let run = &scratch.run(&["check", "--format", "sarif"]).exits(1).json()["runs"][0];
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], run["results"][0]["ruleId"]);
    assert_eq!(
        run["results"][0]["locations"][0]["physicalLocation"],
        json!({
            "artifactLocation": {"uri": "skills/a%2Cb%20c/skill.json"},
            "region": {"startLine": 7, "startColumn": 7, "endColumn": 28},
        })
    );
}

#[test]
fn with_a_base_only_changed_skills_are_checked() {
    let scratch = Scratch::new();
    scratch.write("skills/old/skill.json", manifest("old", json!({"description": ""}))).commit();
    let check = || scratch.run(&["check", "--base", "main"]);
    check().exits(0).says("No skill changed since `main`");

    scratch.write("skills/new/skill.json", manifest("new", json!({})));
    check().exits(0).says("Checked 1 skill: no findings");
    scratch.write("skills/new/skill.json", manifest("old", json!({})));
    check().exits(1).says("is also that of the skill in `skills/old/`").says("Checked 1 skill: 1 error.");

    scratch.write("deploy.yaml", "policy: {max-params: 5}\n");
    check().exits(1).says("error[description-missing]");
}

#[test]
fn fix_rewrites_a_stale_schema_but_not_a_restyled_one() {
    let scratch = Scratch::without_git();
    let handler = |parameters| {
        format!("def execute({parameters}) -> str:\n    \"\"\"{DESCRIPTION}\"\"\"\n    return ''\n")
    };
    scratch.write("skills/weather/handler.py", handler("city: str")).run(&["derive"]).exits(0);
    let path = "skills/weather/schema.json";
    let restyled = serde_json::from_str::<Value>(&scratch.read(path)).unwrap().to_string();
    scratch.write(path, &restyled).run(&["check", "--fix"]).exits(0);
    assert_eq!(scratch.read(path), restyled);

    scratch.write("skills/weather/handler.py", handler("city: str, days: int"));
    assert_eq!(scratch.findings(), [format!("error schema-stale {path}:1:1")]);
    scratch.run(&["check", "--fix"]).exits(0).says("no findings; fixed 1 file");
    assert!(scratch.read(path).contains("\"days\""));
}

#[test]
fn findings_about_a_derived_contract_point_into_the_source() {
    let scratch = Scratch::without_git();
    let python = format!(
        "def execute(\n    city: str,\n    api_key: str,\n) -> str:\n    \"\"\"{DESCRIPTION}\"\"\"\n"
    );
    let rust = format!("/// {DESCRIPTION}\npub fn execute(city: String) -> String {{ city }}\n");
    scratch.write("skills/a/handler.py", python).write("skills/b/handler.rs", rust);
    assert_eq!(
        scratch.findings(),
        [
            "warning secret-parameter skills/a/handler.py:3:5",
            "warning endpoint-missing skills/b/handler.rs:2:8"
        ]
    );
}

#[test]
fn explain_prints_a_rule_or_suggests_one() {
    let scratch = Scratch::without_git();
    scratch.run(&["explain", "broken-link"]).exits(0).says("## Why it matters").says("Default: warning");
    scratch.run(&["explain"]).exits(0).says("loose-string");
    scratch.run(&["explain", "broken-links"]).exits(2).says("did you mean `broken-link`?");
}

#[test]
fn rules_page_is_up_to_date() {
    let path = format!("{PROJECT}/docs/rules.md");
    let page = Scratch::without_git().run(&["explain", "--all"]).exits(0).stdout;
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(stored == page, "docs/rules.md is stale; run `UPDATE_DOCS=1 cargo test --test check rules_page`");
}

//! `protocol: register`, against a router of the simple kind.

use serde_json::json;

use crate::fake::Fake;
use crate::team::{ROLLBACK, SHIP, Team, ids};

#[test]
fn each_skill_is_posted_and_the_failures_are_named() {
    let router = Fake::start(|request| match request.json()["name"].as_str() {
        Some("tides") => Some((422, format!("no tides for {}", request.authorization))),
        _ => Some((201, "{}".to_owned())),
    });
    let team = Team::new();
    team.configure(&format!("protocol: register, router: '{}/api/', token: sesame", router.url));
    team.write(
        "skills/weather/skill.yaml",
        "name: weather\nendpoint: https://example.com/weather\ntags: [sky]\n",
    );
    team.skill("weather", "city: str", "sun").skill("tides", "", "low").merge();
    team.run(&[&SHIP[..], &["--dry-run"]].concat()).exits(0);
    assert!(router.take().is_empty());

    let report = team.json(&SHIP, 1);
    assert_eq!(ids(&report["registered"]), ["weather@1.0.0"]);
    let message = "`tides` 1.0.0 was not registered: the router answered 422 Unprocessable Entity no tides for Bearer ***";
    assert_eq!((&report["errors"][0]["message"], &report["errors"][1]), (&json!(message), &json!(null)));

    let requests = router.take();
    let request = requests.iter().find(|request| request.json()["name"] == "weather").unwrap();
    assert_eq!(
        [&request.method, &request.path, &request.authorization],
        ["POST", "/api/skill/register", "Bearer sesame"]
    );
    let body = request.json();
    let keys = ["name", "version", "description", "parameters_schema", "contract_schema", "endpoint", "tags"];
    assert_eq!(Vec::from_iter(body.as_object().unwrap().keys()), keys);
    assert_eq!((&body["parameters_schema"]["required"], &body["tags"]), (&json!(["city"]), &json!(["sky"])));
    assert_eq!(
        (&body["contract_schema"]["type"], &body["endpoint"]),
        (&json!("string"), &json!("https://example.com/weather"))
    );
    team.run(&ROLLBACK).exits(2).says("keeps no revisions");
}

//! Every token here is made at run time, from a seed.

use fastrand::Rng;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::checksum::BASE62;
use super::providers::{TOKENS, WEBHOOKS};
use super::*;

fn random(rng: &mut Rng, length: usize) -> String {
    (0..length).map(|_| rng.alphanumeric()).collect()
}

/// Appends a random text that the pattern matches.
fn generate(pattern: &Hir, rng: &mut Rng, text: &mut Vec<u8>) {
    match pattern.kind() {
        HirKind::Literal(literal) => text.extend(&literal.0),
        HirKind::Class(Class::Bytes(class)) => {
            let bytes: Vec<_> = class.iter().flat_map(|range| range.start()..=range.end()).collect();
            text.extend(rng.choice(bytes));
        }
        HirKind::Repetition(repeated) => {
            for _ in 0..repeated.max.unwrap_or(repeated.min + 4) {
                generate(&repeated.sub, rng, text);
            }
        }
        HirKind::Capture(group) => generate(&group.sub, rng, text),
        HirKind::Concat(parts) => parts.iter().for_each(|part| generate(part, rng, text)),
        HirKind::Alternation(choices) => generate(rng.choice(choices).unwrap(), rng, text),
        _ => {}
    }
}

fn found(text: &str) -> Vec<&str> {
    let reported = scan(text).into_iter().filter(|secret| secret.evidence != Evidence::Doubtful);
    reported.map(|secret| &text[secret.range]).collect()
}

#[test]
fn every_shape_is_found_with_no_name_beside_it() {
    let mut rng = Rng::with_seed(1);
    let shapes =
        TOKENS.iter().map(|shape| ("", shape)).chain(WEBHOOKS.iter().map(|shape| ("https://", shape)));
    // A web token's claims must be JSON, so it has a test of its own.
    for (scheme, shape) in shapes.filter(|(_, shape)| shape.prefix != "eyJ") {
        let pattern = ParserBuilder::new().unicode(false).build().parse(shape.pattern).unwrap();
        let mut text = format!("see ({scheme}{}", shape.prefix).into_bytes();
        generate(&pattern, &mut rng, &mut text);
        let text = String::from_utf8(text).unwrap() + ") for more";
        assert!(mask(&text).contains(MASK), "{text}");
    }
}

#[test]
fn a_random_value_is_found_in_any_syntax() {
    let layouts = [
        "API_KEY=@",
        "curl -u admin:@ https://api.corp.io",
        "curl --user 'admin:@'",
        "machine api.corp.io\n  login bob\n  password @\n",
        "mysqldump -u root -p@ app",
        "docker login -u bob -p '@' registry.corp.io",
        "CREATE USER bob IDENTIFIED BY '@';",
        "get(url, auth=(user, \"@\"))",
        "get(url, auth=(\"@\", \"\"))",
        "HTTPBasicAuth('bob', '@')",
        "mongosh -u bob -p @",
        "smtp.login('bob', '@')",
        "aws configure set aws_secret_access_key @",
        "Authorization: ApiKey @",
        "git clone https://@#github.com/corp/app",
        "https://example.com/weather?q=Oslo&appid=@",
        "api_key:\n  type: string\n  description: Sent along.\n  default: @",
        "- name: api_key\n  required: false\n  default: '@'",
        "{\"api_key\": {\"minLength\": 1, \"default\": \"@\"}}",
        "export FOO_TOKEN='@'",
        "$env:APP_SECRET=\"@\"",
        "\"clientSecret\": \"@\",",
        "{\\\"api_key\\\": \\\"@\\\"}",
        "api_key: Optional[str] = \"@\"",
        "const SECRET: &'static str = \"@\";",
        "apiKey := \"@\"",
        "'password' => '@',",
        "os.environ.get(\"API_KEY\", \"@\")",
        "os.getenv('API_KEY') or '@'",
        "os.environ[\"API_KEY\"] = \"@\"",
        "process.env.TOKEN || `@`",
        "${API_KEY:-@}",
        "tool --api-key @ --verbose",
        "ENV SERVICE_TOKEN @",
        "<password>@</password>",
        "//registry.example.com/:_authToken=@",
        "curl -H 'Authorization: Bearer @'",
        "curl -H 'X-Api-Key: @' https://example.com",
        "https://example.com/v1?city=Oslo&key=@&days=3",
        "- name: DB_PASSWORD\r\n  value: @\r\n",
        "api_key:\n  type: string\n  default: @",
        "API_KEY = (\n    \"@\"\n)",
        "client.setApiKey(\"@\")",
        "**API key**: `@`",
        "| API_KEY | @ |",
        "应用密钥：@",
        "amqps://worker:@#queue.internal/jobs",
    ];
    let mut rng = Rng::with_seed(2);
    for layout in layouts {
        let value = random(&mut rng, 32);
        let text = layout.replace('@', &value).replace('#', "@");
        assert_eq!(found(&text), [&value], "{layout}");
    }
}

#[test]
fn identifiers_code_and_placeholders_are_quiet() {
    let value = random(&mut Rng::with_seed(3), 32);
    let texts = [
        "api_key_id = \"@\"",
        "mysql -u root -p app && mkdir -p \"@\"",
        "docker compose -f mongo.yml -p \"@\" up",
        "The dataset token 4f3c2b1a9e8d7c6b5a4f3e2d1c0b9a87 is public.",
        "OAuth(\"github\", \"@\")",
        "login(page, \"qa.user+e2e7@acme.io\")",
        "EAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5Erk",
        "nextPageToken: \"@\"",
        "PublicKeyToken=@",
        "{\"key\": \"@\"}",
        "\"src/auth/token\": \"@\"",
        "API_KEY=\nBUILD=@",
        "[\"token\", \"@\"]",
        "api_key = \"@...\"",
        "api_key = load@(path)",
        "private_key: ed25519.Ed25519PrivateKey",
        "password = \"MyS3cureP4ssw0rd!\"",
        "token = \"a1b2c3d4e5f6g7h8i9j0k1l2\"",
        "secret: my-super-long-signing-phrase-2024",
        "postgres://app:hunter2024@localhost/app",
    ];
    for text in texts {
        let text = text.replacen("\"@", &format!("\"{value}"), 1).replace("=@", &format!("={value}"));
        assert_eq!(found(&text.replace("d@(", &format!("d{value}("))), [""; 0], "{text}");
    }
}

#[test]
fn a_wrong_checksum_is_masked_but_not_reported() {
    let body = random(&mut Rng::with_seed(4), 30);
    let sum = u64::from(crc32fast::hash(body.as_bytes()));
    let digits: String =
        (0..6).rev().map(|place| char::from(BASE62[(sum / 62u64.pow(place) % 62) as usize])).collect();
    assert_eq!(found(&format!("ghp_{body}{digits}")).len(), 1);
    let mistyped = format!("ghp_{}{digits}", body.chars().rev().collect::<String>());
    assert_eq!((found(&mistyped).len(), mask(&mistyped).as_ref()), (0, MASK));
}

#[test]
fn a_web_token_is_judged_by_its_claims() {
    use base64::Engine;
    let encode = |json: &str| base64::prelude::BASE64_URL_SAFE_NO_PAD.encode(json);
    let signature = random(&mut Rng::with_seed(5), 43);
    let token = |claims| format!("token = {}.{}.{signature}", encode(r#"{"alg":"HS256"}"#), encode(claims));
    assert_eq!(found(&token(r#"{"role":"service_role"}"#)).len(), 1);
    assert_eq!(found(&token(r#"{"role":"anon","ref":"a"}"#)).len(), 0);
}

#[test]
fn a_private_key_is_masked_to_its_last_line() {
    let mut rng = Rng::with_seed(6);
    let label = ["PRIVATE", "KEY-----"].join(" ");
    for line_break in ["\n", "\r\n  ", "\\n", "\\n\" +\n\""] {
        let lines = [
            format!("-----BEGIN {label}"),
            random(&mut rng, 64),
            random(&mut rng, 20),
            format!("-----END {label}"),
        ];
        let masked = mask(&lines.join(line_break)).into_owned();
        assert!(
            masked.starts_with(MASK) && !masked.contains(&lines[1]) && !masked.contains(&lines[2]),
            "{masked}"
        );
    }
}

#[test]
fn a_quote_that_is_cut_short_is_masked() {
    let value = random(&mut Rng::with_seed(7), 40);
    let text = format!("api_key: {value}");
    let message = mask_quotes(&format!("found `{}…`", &value[..25]), &text, &scan(&text));
    assert_eq!(message, format!("found `{MASK}…`"));
}

#[test]
fn any_text_gives_ordered_ranges_that_can_be_masked() {
    let pieces = [
        "key",
        "api_key",
        "PASSWORD",
        "密钥",
        "：",
        "天",
        "…",
        "=",
        ": ",
        "\"",
        "'",
        "\\",
        "%",
        "\n",
        " ",
        "://",
        "@",
        "(",
        ", ",
        "sk-",
        "sig=",
        "Bearer ",
        "Basic ",
        "mysql -p",
        "auth=(",
        "login a password ",
        "BEGIN PRIVATE KEY-",
        "--END",
        "Private-Lines:",
        ".",
        "{",
        "b",
        "-",
    ];
    let mut rng = Rng::with_seed(8);
    for _ in 0..5000 {
        let mut piece = |_| match rng.usize(..100) {
            length @ ..20 => random(&mut rng, length * 4),
            _ => rng.choice(pieces).unwrap().to_owned(),
        };
        let text: String = (0..12).map(&mut piece).collect();
        let secrets = scan(&text);
        assert!(secrets.is_sorted_by(|a, b| a.range.end <= b.range.start), "{text}");
        assert_eq!(mask(&text) == text, secrets.is_empty(), "{text}");
    }
}

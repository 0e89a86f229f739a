//! What every HTTP client of Skillquay shares.

use std::time::Duration;

use reqwest::StatusCode;
use reqwest::blocking::{RequestBuilder, Response};
use reqwest::redirect::Policy;
use skillquay_model::Failure;
use url::{Host, Url};

const USER_AGENT: &str = concat!("skillquay/", env!("CARGO_PKG_VERSION"));
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// Makes ring the TLS provider. Building any client panics until this has run.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but it builds without cmake")]
pub fn install_crypto() {
    // The only failure is that a provider is installed already.
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// The start of an async client, with TLS ready.
pub fn client() -> reqwest::ClientBuilder {
    install_crypto();
    reqwest::Client::builder().user_agent(USER_AGENT).connect_timeout(CONNECT_TIMEOUT)
}

/// The start of a blocking client, with TLS ready.
pub fn blocking_client() -> reqwest::blocking::ClientBuilder {
    client().into()
}

/// A blocking client for requests that carry a secret to `url`. It follows no redirect, and takes no
/// proxy to this machine.
pub fn client_for(url: &Url, timeout: Duration) -> anyhow::Result<reqwest::blocking::Client> {
    let builder = blocking_client().redirect(Policy::none()).timeout(timeout);
    let is_loopback = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    let builder = if is_loopback { builder.no_proxy() } else { builder };
    // Reading the system's certificates takes longer than a whole deploy over plain HTTP.
    Ok(if url.scheme() == "http" { builder.tls_certs_only([]) } else { builder }.build()?)
}

/// Reads the value of `setting`. It may hold a secret, so the failure does not repeat it.
pub fn parse_url(text: &str, setting: &str) -> Result<Url, Failure> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        let help = "it must start with `https://` or `http://`";
        Failure::new(format!("the environment's `{setting}` is not a URL"), help)
    })
}

/// Adds `path` to the path that `base` already has.
pub fn below(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("{}{path}", base.path().trim_end_matches('/')));
    url
}

/// Sends a request that is safe to repeat, up to `attempts` times while it fails in a way that may pass.
/// The reply is read in full, and an error never holds the URL.
pub fn send(attempts: u32, request: impl Fn() -> RequestBuilder) -> reqwest::Result<(StatusCode, Vec<u8>)> {
    let mut attempt = 1;
    loop {
        let response = request().send();
        let asked_pause = response.as_ref().ok().and_then(retry_after);
        let reply = response.and_then(|response| Ok((response.status(), response.bytes()?.into())));
        let may_pass = match &reply {
            Ok((status, _)) => status.is_server_error() || *status == StatusCode::TOO_MANY_REQUESTS,
            Err(error) => !error.is_builder(),
        };
        if !may_pass || attempt >= attempts {
            return reply.map_err(reqwest::Error::without_url);
        }
        let pause = (FIRST_PAUSE * (1 << (attempt - 1))).mul_f64(1.0 + fastrand::f64() / 2.0);
        std::thread::sleep(asked_pause.unwrap_or(pause).min(LONGEST_PAUSE));
        attempt += 1;
    }
}

fn retry_after(response: &Response) -> Option<Duration> {
    Some(Duration::from_secs(response.headers().get("retry-after")?.to_str().ok()?.trim().parse().ok()?))
}

/// The innermost cause of a failed request, such as `connection refused`.
pub fn cause(error: reqwest::Error) -> String {
    anyhow::Error::new(error).root_cause().to_string()
}

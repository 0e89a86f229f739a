//! Serves the handler at the endpoint that `skill.yaml` names.

mod handler;

use axum::routing::post;
use axum::{Json, Router};

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    let routes = Router::new().route("/execute", post(async |Json(input)| Json(handler::execute(input))));
    axum::serve(tokio::net::TcpListener::bind("127.0.0.1:8701").await?, routes).await
}

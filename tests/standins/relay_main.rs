//! `model-relay DIR [PORT]`: a model server whose answers are files that somebody writes in `DIR`.

pub mod model;

use std::path::PathBuf;

use anyhow::Context;
use clap::Parser;

/// Writes each request to DIR/0001.request.txt and waits for DIR/0001.answer.json:
/// {"text": "...", "calls": [{"name": "...", "arguments": {...}}]}
#[derive(Parser)]
#[command(name = "model-relay")]
struct Arguments {
    /// Where requests and answers are exchanged
    dir: PathBuf,
    /// The loopback port to listen on; any free one if left out
    port: Option<u16>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let relay =
        model::Relay::start(&arguments.dir, arguments.port.unwrap_or(0)).context("could not start the relay")?;
    println!("{}", relay.url());
    std::future::pending().await
}

//! Lets a person or an agent sit in the model's seat, by way of files in a directory.
//!
//! Each request appears as `0001.request.json` and then `0001.request.txt`. It is answered by
//! writing `0001.answer.json`: `{"text": "...", "calls": [{"name": "...", "arguments": {...}}]}`.

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{fs, future, io};

use actix_web::HttpResponse;
use actix_web::web::Bytes;
use futures_util::stream;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::reply::Reply;
use super::request::{Entry, Request};
use super::server::Server;
use super::{rules, wire};

const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// Near enough for budgets to behave as they would with a real model.
const BYTES_PER_TOKEN: usize = 4;

/// Stops when dropped.
pub struct Relay {
    server: Server,
}

impl Relay {
    /// Port 0 takes any free one.
    pub fn start(directory: &Path, port: u16) -> io::Result<Self> {
        fs::create_dir_all(directory)?;
        let desk = Desk { directory: directory.to_owned(), number: 0, system: String::new(), tools: String::new() };
        let desk = Arc::new(Mutex::new(desk));
        let server = Server::start(port, move |request: Request| {
            future::ready(desk.lock().unwrap_or_else(PoisonError::into_inner).receive(request))
        })?;
        Ok(Self { server })
    }

    pub fn url(&self) -> String {
        self.server.url()
    }
}

struct Desk {
    directory: PathBuf,
    number: usize,
    /// As last shown, so that they are shown again only when they change.
    system: String,
    tools: String,
}

impl Desk {
    fn receive(&mut self, request: Request) -> HttpResponse {
        let published = rules::check(&request).and_then(|()| self.publish(&request).map_err(|error| error.to_string()));
        if let Err(fault) = published {
            eprintln!("refused a request: {fault}");
            return wire::response(&Reply::invalid_request(&fault), &request, self.number);
        }
        let pending =
            Pending { file: self.file("answer.json"), request, number: self.number, complaint: String::new() };
        let frames = stream::unfold(Some(pending), |pending: Option<Pending>| async move {
            let mut pending = pending?;
            tokio::time::sleep(POLL_INTERVAL).await;
            let (frame, next) = match pending.answer() {
                Some(answer) => (answer, None),
                None => (": waiting\n\n".to_owned(), Some(pending)),
            };
            Some((Ok::<_, Infallible>(Bytes::from(frame)), next))
        });
        HttpResponse::Ok().content_type(wire::EVENT_STREAM).streaming(frames)
    }

    fn publish(&mut self, request: &Request) -> io::Result<()> {
        // Numbering carries on after a restart, or old answers would be played to new requests.
        self.number += 1;
        while self.file("request.json").exists() {
            self.number += 1;
        }
        let transcript = self.transcript(request);
        self.write("request.json", &format!("{:#}\n", request.body))?;
        self.write("request.txt", &transcript)
    }

    fn transcript(&mut self, request: &Request) -> String {
        let mut system = String::new();
        let mut messages = Vec::new();
        for entry in request.history() {
            match entry {
                Entry::Message { text, .. } if text.is_empty() => {}
                Entry::Message { role, text } if role == "system" => system.push_str(&text),
                Entry::Message { role, text } => messages.push(section(&role, &text)),
                Entry::Call { id, name, arguments } => {
                    messages.push(section(&format!("call {id}: {name}"), &arguments))
                }
                Entry::Result { id, content } => messages.push(section(&format!("result {id}"), &content)),
            }
        }
        let tools: Vec<String> = request.tools().into_iter().map(describe).collect();
        let system = section_if_changed("system", system, &mut self.system);
        let tools = section_if_changed("tools", tools.join("\n\n"), &mut self.tools);
        [system, tools, messages.concat()].concat()
    }

    /// By renaming, so that nobody reads half a file.
    fn write(&self, suffix: &str, content: &str) -> io::Result<()> {
        let draft = self.directory.join(".draft");
        fs::write(&draft, content)?;
        fs::rename(draft, self.file(suffix))
    }

    fn file(&self, suffix: &str) -> PathBuf {
        self.directory.join(format!("{:04}.{suffix}", self.number))
    }
}

fn describe(tool: &Value) -> String {
    let field = |name: &str| tool[name].as_str().unwrap_or_default();
    format!("{}: {}\n{}", field("name"), field("description"), tool["parameters"])
}

fn section(title: &str, body: &str) -> String {
    format!("=== {title} ===\n{body}\n\n")
}

fn section_if_changed(title: &str, body: String, shown: &mut String) -> String {
    if body == *shown {
        return String::new();
    }
    *shown = body;
    section(title, if shown.is_empty() { "(none)" } else { shown.as_str() })
}

/// A request that waits for its answer file.
struct Pending {
    file: PathBuf,
    request: Request,
    number: usize,
    complaint: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenAnswer {
    text: Option<String>,
    #[serde(default)]
    calls: Vec<WrittenCall>,
}

#[derive(Deserialize)]
struct WrittenCall {
    name: String,
    arguments: Option<Value>,
}

impl Pending {
    /// The frames of the answer, once its file is whole and valid.
    fn answer(&mut self) -> Option<String> {
        let bytes = fs::read(&self.file).ok()?;
        let written: WrittenAnswer = serde_json::from_slice(&bytes).inspect_err(|error| self.complain(error)).ok()?;
        let mut reply = Reply::text(&written.text.unwrap_or_default());
        for call in written.calls {
            reply = reply.and_call(&call.name, call.arguments.unwrap_or_else(|| Map::new().into()));
        }
        let tokens = |bytes: usize| bytes.div_ceil(BYTES_PER_TOKEN) as u64;
        let reply = reply.usage(tokens(self.request.bytes), tokens(bytes.len()));
        Some(wire::frames(&reply, &self.request, self.number).concat())
    }

    /// A file that ends early is still being written. Any other mistake is pointed out once.
    fn complain(&mut self, error: &serde_json::Error) {
        let complaint = format!("{}: {error}", self.file.display());
        if !error.is_eof() && complaint != self.complaint {
            eprintln!("{complaint}");
            self.complaint = complaint;
        }
    }
}

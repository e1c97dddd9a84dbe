//! A model that plays a script over real HTTP, and is as strict about requests as a real one.

mod relay;
mod reply;
mod request;
mod rules;
mod server;
mod wire;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::watch;

pub use self::relay::Relay;
pub use self::reply::Reply;
pub use self::request::Request;
use self::server::Server;

/// Only there to turn a hung test into a failed one.
const PATIENCE: Duration = Duration::from_secs(60);

type Responder = Arc<dyn Fn(&Request) -> Reply + Send + Sync>;

/// Stops when dropped.
pub struct ScriptedModel {
    stage: Arc<Stage>,
    server: Server,
}

impl ScriptedModel {
    pub async fn start() -> Self {
        let stage = Arc::new(Stage { script: Mutex::default(), requests: watch::Sender::new(Vec::new()) });
        let served = Arc::clone(&stage);
        let server = Server::start(0, move |request: Request| {
            let reply = served.reply_to(&request);
            // Listen before the request is announced, or a prompt notification would be missed.
            let release = reply.hold.clone().map(|notify| notify.notified_owned());
            let mut number = 0;
            served.requests.send_modify(|requests| {
                requests.push(request.clone());
                number = requests.len();
            });
            async move {
                if let Some(release) = release {
                    release.await;
                }
                wire::response(&reply, &request, number)
            }
        });
        Self { stage, server: server.expect("a loopback port is free") }
    }

    /// The base address, ending in `/v1`.
    pub fn url(&self) -> String {
        self.server.url()
    }

    /// Adds replies to the end of the script.
    pub fn script(&self, replies: impl IntoIterator<Item = Reply>) {
        self.stage.script().replies.extend(replies);
    }

    /// Answers whenever the script is empty.
    pub fn respond_with(&self, responder: impl Fn(&Request) -> Reply + Send + Sync + 'static) {
        self.stage.script().responder = Some(Arc::new(responder));
    }

    pub fn requests(&self) -> Vec<Request> {
        self.stage.requests.borrow().clone()
    }

    /// Returns once `count` requests have arrived in all, answered or not.
    pub async fn wait_for_requests(&self, count: usize) {
        let mut requests = self.stage.requests.subscribe();
        let arrival = requests.wait_for(|requests| requests.len() >= count);
        let arrived = tokio::time::timeout(PATIENCE, arrival).await.is_ok();
        assert!(arrived, "the model got {} of {count} requests", self.requests().len());
    }

    /// Panics if a request was illegal or surplus, or a reply was never played.
    #[track_caller]
    pub fn assert_finished(&self) {
        let script = self.stage.script();
        assert!(script.faults.is_empty(), "the model refused requests: {:#?}", script.faults);
        assert!(script.replies.is_empty(), "the model has replies left: {:#?}", script.replies);
    }
}

struct Stage {
    script: Mutex<Script>,
    requests: watch::Sender<Vec<Request>>,
}

#[derive(Default)]
struct Script {
    replies: VecDeque<Reply>,
    responder: Option<Responder>,
    faults: Vec<String>,
}

impl Stage {
    fn script(&self) -> MutexGuard<'_, Script> {
        self.script.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn reply_to(&self, request: &Request) -> Reply {
        rules::check(request).and_then(|()| self.next_reply(request)).unwrap_or_else(|fault| {
            let reply = Reply::invalid_request(&fault);
            self.script().faults.push(fault);
            reply
        })
    }

    fn next_reply(&self, request: &Request) -> Result<Reply, String> {
        let scripted = self.script().replies.pop_front();
        let responder = self.script().responder.clone();
        scripted
            .or_else(|| responder.map(|respond| respond(request)))
            .ok_or_else(|| format!("surplus request, ending in {:?}", request.history().last()))
    }
}

//! A way of getting a message to a person.

use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;

#[async_trait]
pub trait Transport: Send + Sync {
    /// Checks a connection's settings without touching the network. The error says what to change.
    fn check(&self, connection: &Value) -> Result<(), String>;

    /// Makes exactly one attempt, and ends well within [`SEND_DEADLINE`].
    async fn send(&self, connection: &Value, envelope: &Envelope) -> SendOutcome;
}

/// An attempt that has not reported by then counts as unknown.
pub const SEND_DEADLINE: Duration = Duration::from_secs(180);

#[derive(Clone, Debug, Default)]
pub struct Envelope {
    /// The same on every attempt, so that it can serve as the provider's message id.
    pub id: String,
    pub sender_name: String,
    pub to_name: String,
    pub to: String,
    pub cc: Vec<String>,
    pub subject: String,
    pub markdown: String,
    /// The provider's ids of the earlier messages in the thread, oldest first.
    pub thread: Vec<String>,
    pub attachments: Vec<Attachment>,
    pub urgent: bool,
    /// Nobody read it before it left, so other machines should not answer it.
    pub automatic: bool,
}

#[derive(Clone, Debug)]
pub struct Attachment {
    pub name: String,
    pub media_type: String,
    pub content: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SendOutcome {
    Sent {
        platform_message_id: String,
    },
    /// Certainly not delivered, and worth another attempt.
    Passing {
        reason: String,
        retry_after: Option<Duration>,
    },
    /// Certainly not delivered, and it never will be.
    Refused {
        reason: String,
    },
    /// It may have been delivered.
    Unknown {
        reason: String,
    },
}

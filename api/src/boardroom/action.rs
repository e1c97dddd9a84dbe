//! The one way from a form to a change: a tool call through the gate.

use actix_web::web;
use aicos_domain::runs::steps::Outcome;
use aicos_domain::{Code, Error, Result};
use aicos_tools::Once;
use serde_json::Value;

use super::fields::Fields;
use super::pages::import;
use super::view::Block;
use super::visit::Visit;

pub struct Action {
    /// Unique on its page.
    pub name: &'static str,
    pub tool: &'static str,
    pub arguments: fn(&Fields) -> Result<Value>,
    pub then: Then,
}

pub enum Then {
    /// Back to the page, with these words at its top.
    Say(&'static str),
    /// Back to this section of the page, which speaks for itself.
    Return(&'static str),
    /// On to the address that the result calls for.
    Open(fn(&Value) -> String),
    /// The result is shown at once, since no later request could fetch it.
    Show(fn(&Value) -> Block),
}

impl Action {
    pub async fn perform(&self, visit: &Visit, fields: &Fields, file: Option<web::Bytes>) -> Result<Value> {
        let mut arguments = (self.arguments)(fields)?;
        if let Some(bytes) = file {
            arguments["file"] = import::read(bytes, fields).await?;
        }
        // Each rendering of a form has its own nonce, so a double click acts once.
        let once = fields.filled("_nonce").map_or(Once::Unkeyed, |key| Once::Key { route: self.name, key });
        match visit.gate.call(&visit.cx.actor, self.tool, &arguments, once).await? {
            Outcome::Refused(refusal) if refusal.code == Code::IdempotencyKeyReused => {
                Err(Error::conflict("This form had been sent before. Check it, and send it again."))
            }
            Outcome::Refused(refusal) => Err(refusal.into()),
            outcome => unless_entry_refused(outcome.to_json()),
        }
    }
}

/// A batch tool succeeds even when its one entry did not.
fn unless_entry_refused(result: Value) -> Result<Value> {
    match result.pointer("/0/error").and_then(Value::as_str) {
        Some(reason) => Err(Error::invalid(reason)),
        None => Ok(result),
    }
}

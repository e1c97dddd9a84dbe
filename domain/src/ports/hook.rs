//! The operator's own say on every call.

use async_trait::async_trait;
use serde_json::Value;

#[async_trait]
pub trait PolicyHook: Send + Sync {
    /// `Err` carries the reason for a refusal. A hook that fails or is slow refuses.
    async fn review(&self, call: &Value) -> Result<(), String>;
}

//! The Responses API, the only one where OpenAI's newer models can both reason and call tools.
//!
//! Nothing is stored at the provider, so each request carries the earlier reasoning, encrypted.

mod answer;
mod request;

pub use answer::completion;
pub use request::request;

/// The replay field that holds an answer's reasoning items.
const REASONING: &str = "reasoning";
/// The replay field that tells a remark on the way from a final answer.
const PHASE: &str = "phase";

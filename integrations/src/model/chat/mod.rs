//! Chat completions, the API that every compatible server speaks.

mod answer;
mod calls;
mod request;
mod unknown;

pub use answer::completion;
pub use request::request;

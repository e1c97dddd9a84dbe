//! What the domain needs from the outside. `integrations` implements these.

mod channel;
mod hook;
mod model;

pub use channel::*;
pub use hook::*;
pub use model::*;

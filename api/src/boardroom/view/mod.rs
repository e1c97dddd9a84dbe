//! What pages are made of. Only the templates write HTML, so whatever a page passes in stays text.

mod block;
mod field;
mod form;
mod layout;

pub use block::Block;
pub use field::Field;
pub use form::{Form, Weight};
pub use layout::{Failure, Layout, Tab, see_other};

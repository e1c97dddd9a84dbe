//! One adapter for each outside service. Each implements a trait from the domain's `ports`.

pub mod model;
pub mod policy_hook;
pub mod smtp;

//! The one integration test binary. `scripts/test-services` runs it again on PostgreSQL.
#![allow(clippy::unwrap_used, reason = "a panic is how a test's helpers fail")]

pub mod harness;
pub mod standins;
mod suite;

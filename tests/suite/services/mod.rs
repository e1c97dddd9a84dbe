//! Tests that need what `scripts/test-services` provides.

mod cron_cases;
mod llama;
mod public_data;

fn provided(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("scripts/test-services sets {variable}"))
}

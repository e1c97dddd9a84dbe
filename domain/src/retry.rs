//! The three-attempt rule, shared by model calls and sends.

use std::time::Duration;

use chrono::TimeDelta;

pub const ATTEMPTS: i32 = 3;

/// How long a worker's claim lasts. It renews the claim three times as often while it works.
pub const LEASE: TimeDelta = TimeDelta::seconds(15);

const FIRST_DELAY: Duration = Duration::from_secs(2);
const LONGEST_DELAY: Duration = Duration::from_secs(60 * 60);

/// The wait before the next attempt: about 2 s, then 8 s, or what the provider asked. `None` after the last.
pub fn delay(failures: i32, retry_after: Option<Duration>) -> Option<TimeDelta> {
    if failures >= ATTEMPTS {
        return None;
    }
    let backoff = FIRST_DELAY.mul_f64(4_f64.powi(failures - 1) * rand::random_range(0.8..1.2));
    TimeDelta::from_std(backoff.max(retry_after.unwrap_or_default()).min(LONGEST_DELAY)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delays_grow_then_end() {
        assert!((1600..=2400).contains(&delay(1, None).unwrap().num_milliseconds()));
        assert!((6400..=9600).contains(&delay(2, None).unwrap().num_milliseconds()));
        assert_eq!(delay(3, None), None);
    }

    #[test]
    fn the_provider_may_ask_for_longer_but_not_forever() {
        assert_eq!(delay(1, Some(Duration::from_secs(30))), Some(TimeDelta::seconds(30)));
        assert_eq!(delay(1, Some(Duration::MAX)), Some(TimeDelta::hours(1)));
    }
}

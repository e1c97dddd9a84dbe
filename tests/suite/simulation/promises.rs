//! What must hold, judged only by the messages that people received.

use std::collections::{BTreeSet, HashMap, HashSet};

use chrono::{DateTime, Datelike, NaiveDate, Timelike};
use chrono_tz::Tz;

use super::company::Company;
use crate::harness::{TestApp, instant, text};

const OWNER: &str = "the owner";

struct Received {
    by: String,
    at: DateTime<Tz>,
    kind: String,
    text: String,
}

pub struct Post(Vec<Received>);

impl Received {
    fn names(&self, reference: &str) -> bool {
        self.text.split(|letter: char| !letter.is_alphanumeric() && letter != '-').any(|word| word == reference)
    }

    /// All but answers to their own words, and decisions that are passed to the backup contact.
    fn is_routine(&self) -> bool {
        self.kind != "reply" && (self.kind != "approval" || self.by == OWNER)
    }
}

fn is_working_day(day: NaiveDate) -> bool {
    day.weekday().number_from_monday() <= 5 && (day.month(), day.day()) != (5, 1)
}

impl Post {
    pub async fn collect(app: &TestApp, company: &Company) -> Self {
        let staff = company.people.iter().map(|it| (it.name.as_str(), it.zone, &it.client.contact_id));
        let mut post = Vec::new();
        for (name, zone, contact) in staff.chain([(OWNER, Tz::Europe__Berlin, &app.contact_id)]) {
            for message in app.messages_to(contact).await {
                assert_eq!(message["status"], "sent", "{message}");
                let at = instant(text(&message["updatedAt"])).local(zone);
                post.push(Received {
                    by: name.into(),
                    at,
                    kind: text(&message["kind"]).into(),
                    text: text(&message["text"]).into(),
                });
            }
        }
        post.sort_by_key(|message| message.at);
        Self(post)
    }

    pub fn transcript(&self) -> String {
        self.0
            .iter()
            .map(|it| format!("=== {} to {} ({})\n{}\n\n", it.at.format("%a %F %R"), it.by, it.kind, it.text))
            .collect()
    }

    /// The other checks would hold in a company where nothing happened.
    pub fn assert_eventful(&self) {
        for words in [
            "past its date",
            "is done.",
            "is blocked:",
            "two asks",
            "Reminder:",
            "backup contact",
            "can't find T-9999",
            "an answer for you",
        ] {
            assert!(
                self.0.iter().filter(|message| message.text.contains(words)).count() >= 3,
                "too few messages with {words:?}"
            );
        }
    }

    /// `days` holds each day on which AICOS was running, with what was overdue or blocked at its end.
    pub fn assert_nothing_is_forgotten(&self, days: &[(NaiveDate, BTreeSet<String>)]) {
        let mut silent_days: HashMap<&String, usize> = HashMap::new();
        for (day, in_trouble) in days.iter().filter(|(day, _)| is_working_day(*day)) {
            let today: Vec<_> = self.0.iter().filter(|it| it.at.date_naive() == *day && it.kind != "reply").collect();
            silent_days.retain(|task, _| in_trouble.contains(*task));
            for task in in_trouble {
                let silent = silent_days.entry(task).or_default();
                *silent = if today.iter().any(|message| message.names(task)) { 0 } else { *silent + 1 };
                assert!(*silent < 5, "nobody has heard of {task} for five working days by {day}");
            }
        }
    }

    pub fn assert_one_routine_message_a_day_in_working_hours(&self) {
        let mut seen = HashSet::new();
        for Received { by, at, .. } in self.0.iter().filter(|message| message.is_routine()) {
            assert!(seen.insert((by, at.date_naive())), "{by} got a second routine message at {at}");
            assert!(is_working_day(at.date_naive()) && (8..18).contains(&at.hour()), "{by} was written to at {at}");
        }
    }

    pub fn assert_no_question_twice(&self) {
        let mut asked = HashSet::new();
        for line in self.0.iter().filter(|message| message.by == OWNER).flat_map(|message| message.text.lines()) {
            if let Some((_, code)) = line.split_once("“answer ") {
                assert_eq!(!asked.insert(code), line.starts_with("- Reminder: "), "{line}");
            }
        }
    }
}

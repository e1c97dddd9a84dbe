//! People who answer promptly, late, wrongly or never, and an owner who gets to some of what is asked.

use std::collections::BTreeSet;

use chrono::{Datelike, NaiveDate, TimeDelta};
use chrono_tz::Tz;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use crate::harness::{Client, TestApp, id, text};

const NAMES: &str = "Ada Ben Cleo Dev Eva Finn Gus Hana Ivo Jo Kai Lena Mo Nia Omar Pia Quin Rui Sol Tess";
const VERBS: [&str; 6] = ["Order", "Price", "Inspect", "Photograph", "Label", "Insure"];
const THINGS: [&str; 6] =
    ["the oven", "the van", "the spring range", "the cold room", "the market stall", "the mixers"];

#[derive(Clone, Copy, PartialEq)]
enum Habit {
    Prompt,
    Late,
    Wrong,
    Silent,
}

pub struct Person {
    pub name: String,
    pub zone: Tz,
    pub client: Client,
    habit: Habit,
}

pub struct Company {
    pub people: Vec<Person>,
    random: StdRng,
}

impl Company {
    pub async fn found(app: &TestApp, seed: u64, first_day: NaiveDate) -> Self {
        let mut random = StdRng::seed_from_u64(seed);
        app.connect_email().await;
        let mut people = Vec::new();
        for (at, name) in NAMES.split(' ').enumerate() {
            let zone = if at % 6 == 5 { Tz::America__New_York } else { Tz::Europe__Berlin };
            let client = app.staff(&format!("{name} Baker")).await;
            let channel = if at.is_multiple_of(3) { "email" } else { "boardroom" };
            app.call(
                "contacts.update",
                json!({ "contactId": client.contact_id, "timezone": zone, "preferredChannel": channel }),
            )
            .await;
            let habit = [Habit::Prompt, Habit::Late, Habit::Prompt, Habit::Wrong, Habit::Silent][at % 5];
            people.push(Person { name: name.into(), zone, client, habit });
        }
        app.set(json!({ "backupContactId": people[0].client.contact_id })).await;
        for goal in ["Open the second shop", "Win the hotel contract", "Pass the inspection"] {
            let (_, project) = app.project(json!({ "name": goal, "targetDate": "2026-05-29" })).await;
            let task = |at: usize| {
                let title = format!("{} {}", VERBS.choose(&mut random).unwrap(), THINGS.choose(&mut random).unwrap());
                // Some are held by nobody, or by someone whom AICOS cannot reach.
                let assignee = [Some("The landlord"), None]
                    .get(at % 50)
                    .copied()
                    .unwrap_or(Some(&people.choose(&mut random).unwrap().name));
                let due = first_day + TimeDelta::days(at as i64 * 7 / 10 + random.random_range(0..6));
                let dependencies: Vec<_> = (at % 9 == 8).then(|| (at - 5).to_string()).into_iter().collect();
                json!({ "key": at.to_string(), "title": title, "assignee": assignee, "dueDate": due, "dependencies": dependencies })
            };
            app.call(
                "project_tasks.create",
                json!({ "projectId": project, "tasks": (0..100).map(task).collect::<Vec<_>>() }),
            )
            .await;
        }
        let seen = app.call("chasing.preview", json!({})).await["seen"].clone();
        app.call("chasing.set", json!({ "on": true, "seen": seen })).await;
        Self { people, random }
    }

    pub async fn work(&mut self, app: &TestApp, today: NaiveDate) {
        if today.weekday().number_from_monday() > 5 {
            return;
        }
        for task in search(app, json!({ "open": true, "dueBefore": today + TimeDelta::days(1) })).await {
            let Some(person) = self.people.iter().find(|person| task["assigneeId"] == person.client.contact_id) else {
                continue;
            };
            let (reference, luck) = (text(&task["ref"]), self.random.random_range(0..100));
            let words = match (person.habit, luck) {
                _ if task["status"] == "blocked" && luck > 8 => continue,
                (Habit::Prompt, 0..60) | (Habit::Late, 0..12) | (Habit::Wrong, 0..6) => format!("done {reference}"),
                (Habit::Prompt, 60..66) | (Habit::Late, 12..14) => {
                    format!("blocked {reference}: the supplier has not delivered")
                }
                (Habit::Wrong, 6..9) => "done T-9999".into(),
                (Habit::Wrong, 9..11) => "on it, sorry".into(),
                _ => continue,
            };
            // The server may have moved since they last wrote.
            Client::new(&app.url, &person.client.token, "").say(json!({ "text": words })).await;
        }
        for escalation in app.pending().await {
            if self.random.random_range(0..100) < 10 {
                app.call("questions.answer", json!({ "id": id(&escalation), "text": "Try the other supplier." })).await;
            }
        }
    }

    /// The references of the tasks that are overdue or blocked.
    pub async fn in_trouble(&self, app: &TestApp) -> BTreeSet<String> {
        let tasks = [search(app, json!({ "overdue": true })).await, search(app, json!({ "status": "blocked" })).await];
        tasks.iter().flatten().map(|task| text(&task["ref"]).into()).collect()
    }
}

async fn search(app: &TestApp, mut criteria: Value) -> Vec<Value> {
    criteria["limit"] = json!(200);
    let found = app.call("project_tasks.search", criteria).await;
    assert!(found["nextCursor"].is_null());
    found["tasks"].as_array().unwrap().clone()
}

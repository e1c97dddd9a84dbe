//! Schedule: what AICOS will do at a stated time, and whom it chases.

mod chasing;
mod new;
mod timing;

use aicos_domain::people;
use aicos_domain::schedules::{self, Schedule, ScheduleKind, ScheduleStatus};
use aicos_domain::work::Outline;

use super::prelude::*;

const NEXT_RUNS: usize = 3;

pub static PAGE: Page = Page {
    path: "/schedule",
    title: "Schedule",
    audience: Audience::Owner,
    body: |visit| Box::pin(body(visit)),
    actions: &[&CANCEL, &new::CREATE, &chasing::START, &chasing::STOP],
};

static CANCEL: Action = Action {
    name: "cancel-schedule",
    tool: "scheduled_actions",
    arguments: |form| Ok(json!({ "action": "update", "id": form.about(), "status": ScheduleStatus::Cancelled })),
    then: Then::Say("Cancelled."),
};

async fn body(visit: &Visit) -> Result<Vec<Block>> {
    let outline = Outline::load(&visit.cx).await?;
    let mut active = schedules::list(&visit.cx, None, Some(ScheduleStatus::Active), None, MOST_LISTED).await?;
    active.sort_by_key(|schedule| schedule.due_at);
    let mut cards = Vec::new();
    for schedule in &active {
        cards.push(card(visit, &outline, schedule).await?);
    }
    if cards.is_empty() {
        cards.push(Block::hint("Nothing is scheduled."));
    }
    let mut sections = vec![
        Block::section("scheduled", "Coming up", cards),
        new::section(visit, &outline).await?,
        chasing::section(visit).await?,
    ];
    sections.insert(0, Block::contents(&sections));
    Ok(sections)
}

async fn card(visit: &Visit, outline: &Outline, schedule: &Schedule) -> Result<Block> {
    let mut body: Vec<_> = schedule.text.iter().map(Block::text).collect();
    body.push(Block::Hint(schedule.in_words()?));
    if schedule.cron.is_some() {
        let next: Vec<_> = schedule.next_runs(NEXT_RUNS)?.into_iter().map(|run| visit.when(run)).collect();
        body.push(Block::hint(format!("Next: {}.", next.join("; "))));
    }
    body.push(visit.form(&CANCEL, schedule.id.as_str()).button("Cancel", Weight::Quiet));
    let badge = if schedule.own_initiative { "AICOS's idea" } else { "" };
    Ok(Block::card(title(visit, outline, schedule).await?, badge, body))
}

async fn title(visit: &Visit, outline: &Outline, schedule: &Schedule) -> Result<String> {
    let person = Error::sort(people::get(&visit.cx, schedule.recipient()).await)?;
    let name = person.map_or_else(|_| "someone since removed".to_owned(), |it| it.name);
    let project = outline.all_projects().find(|it| schedule.project_id.as_ref() == Some(&it.id));
    Ok(match schedule.kind {
        _ if schedule.hands_back => "Come back to a request".into(),
        ScheduleKind::Reminder => format!("Remind {name}"),
        ScheduleKind::FollowUp => format!("Follow up with {name}"),
        ScheduleKind::ProjectRun => format!("Review {}", project.map_or("a project", |it| it.name.as_str())),
    })
}

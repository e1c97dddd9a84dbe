//! Keeping work moving: the focus note, meeting notes, chasing, undo and rehearsal.

use aicos_domain::agents;
use aicos_domain::chasing::{self, Preview};
use aicos_domain::memory::{self, Memory, MemoryKind};
use aicos_domain::runs::{self, Run, RunKind};
use aicos_domain::text::count;
use aicos_domain::undo::{self, RunUndone};
use aicos_domain::values::{Prose, Text};
use aicos_domain::work::Outline;
use aicos_domain::work::create::{self, NewTask};

use super::control::Started;
use super::prelude::*;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::reviewed(
            "now.update",
            "Replace the short note of current focus that opens every run.",
            review_focus,
            set_focus,
        ),
        Tool::reviewed(
            "meeting_notes.propose",
            "Turn meeting notes or minutes into tasks, promises (promisedTo) and decisions, all in one call. \
             The owner confirms them together.",
            review_minutes,
            record_minutes,
        ),
        Tool::read("chasing.preview", "Who would be told what next, and whether chasing is on.", preview).status_view(),
        Tool::write("chasing.set", "Switch chasing on or off. Switching it on needs the preview's `seen`.", switch)
            .admin(),
        Tool::write("runs.undo", "Take back a run's changes, and report what cannot be.", undo_run)
            .people_only()
            .needs(Scope::Approve),
        Tool::write(
            "cycles.rehearse",
            "Run a cycle on a throwaway copy. The run's output says what it would do.",
            rehearse,
        )
        .admin(),
    ]
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Focus {
    text: Text<0, 1000>,
}

/// Every later run reads it, so a marked run's words need the owner's eyes.
async fn review_focus(cx: &Reader, focus: Focus) -> Result<(Intent, Focus)> {
    let rule = if cx.actor.mark.outside { Rule::MarkedRun } else { Rule::ConfidentialWork };
    Ok((Intent::asking_if(!cx.actor.mark.is_clean(), rule, "Change the note of current focus".into()), focus))
}

async fn set_focus(cx: Write<'_>, focus: Focus) -> Result<Focus> {
    agents::set_focus(&cx, Text::filled(Some(focus.text.clone()))).await.map(|()| focus)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Minutes {
    #[serde(default)]
    tasks: List<NewTask, 100>,
    #[serde(default)]
    decisions: List<Text<1, 2000>, 50>,
}

#[derive(Serialize, JsonSchema)]
struct Recorded {
    tasks: Vec<String>,
    decisions: Vec<MemoryId>,
}

async fn review_minutes(cx: &Reader, minutes: Minutes) -> Result<(Intent, Minutes)> {
    let (tasks, decisions) = (&minutes.tasks.0, &minutes.decisions.0);
    if tasks.is_empty() && decisions.is_empty() {
        return Err(Error::invalid("Give at least one task or decision."));
    }
    let drafts = create::draft(cx, &Outline::load(cx).await?, tasks).await?;
    let lines = drafts.into_iter().map(|task| {
        let kind = if task.promised_to.is_some() { "Promise" } else { "Task" };
        let (due, repeat) = (task.due_date.map(|date| date.to_string()), task.repeat);
        let details = [("for", task.assignee), ("promised to", task.promised_to), ("due", due), ("repeats", repeat)];
        let details =
            details.into_iter().chain([("stage", task.stage), ("from", task.source), ("details:", task.description)]);
        details
            .filter_map(|(label, text)| Some(format!(", {label} {}", text?)))
            .fold(format!("{kind}: {}", task.title), |line, part| line + &part)
    });
    let detail = lines
        .chain(decisions.iter().map(|decision| format!("Decision: {}", decision.as_str())))
        .collect::<Vec<_>>()
        .join("\n");
    let summary =
        format!("Record {} and {} from meeting notes", count(tasks.len(), "task"), count(decisions.len(), "decision"));
    Ok((
        Intent { detail: Some(detail), ..Intent::asking_if(cx.actor.is_model(), Rule::MeetingNotes, summary) },
        minutes,
    ))
}

async fn record_minutes(cx: Write<'_>, minutes: Minutes) -> Result<Recorded> {
    let tasks = create::create(&cx, &Outline::load(&cx).await?, &minutes.tasks.0).await?;
    let mut decisions = Vec::new();
    for decision in minutes.decisions.0 {
        decisions.push(
            memory::keep(
                &cx,
                Memory {
                    kind: MemoryKind::Decision,
                    content: decision.into(),
                    source: "meeting notes".into(),
                    ..Default::default()
                },
            )
            .await?
            .id,
        );
    }
    Ok(Recorded { tasks: tasks.iter().map(|task| task.label()).collect(), decisions })
}

async fn preview(cx: Read<'_>, _: NoArguments) -> Result<Preview> {
    chasing::preview(&cx).await
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Switch {
    on: bool,
    #[serde(skip_serializing)]
    seen: Option<Prose>,
}

async fn switch(cx: Write<'_>, switch: Switch) -> Result<Switch> {
    if switch.on && !cx.tenant.chasing {
        let preview = chasing::preview(&cx).await?;
        if switch.seen.as_ref().is_none_or(|seen| seen.as_str() != preview.seen) {
            let message = "Look first at who would get what, as it stands now, and then confirm that preview.";
            return Err(aicos_domain::Refusal::new(aicos_domain::Code::Conflict, message)
                .with("preview", json!(preview))
                .into());
        }
    }
    chasing::switch(&cx, switch.on).await.map(|()| switch)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct WhichRun {
    run_id: RunId,
}

async fn undo_run(cx: Write<'_>, which: WhichRun) -> Result<RunUndone> {
    crate::gate::require(&cx, Scope::Write)?;
    undo::run(&cx, &which.run_id).await
}

async fn rehearse(cx: Write<'_>, _: NoArguments) -> Result<Started> {
    let run = Run { kind: RunKind::Rehearsal, ..Default::default() };
    Ok(Started { run_id: runs::enqueue(&cx, run, &cx.actor, None).await?.id })
}

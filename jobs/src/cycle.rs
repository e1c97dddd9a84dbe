//! Chooses what needs the model's judgment in a cycle, and stops judgment that achieves nothing.

use aicos_domain::agenda::{self, Item, Matter};
use aicos_domain::conversations::MessageKind;
use aicos_domain::conversations::sending::{self, Word};
use aicos_domain::ids::{AgendaId, ProjectId};
use aicos_domain::runs::{self, Run};
use aicos_domain::store::{Reader, Writer};
use aicos_domain::tenants::{self, Pause};
use aicos_domain::trust::{Actor, Mark};
use aicos_domain::work::progress::Census;
use aicos_domain::work::{GoalStatus, Outline, TaskRef, TaskStatus, view};
use aicos_domain::{Error, Result};
use serde_json::json;

use crate::agent::compact;

const MOST_MATTERS_PER_RUN: usize = 25;
const FUTILE_CYCLES_BEFORE_PAUSE: i32 = 3;

enum Standing {
    /// It has resolved itself.
    Settled,
    /// It is unconfirmed, or outside the project that this cycle is for.
    Later,
    Open(Mark),
}

/// The matters that are this run's to judge, in words. Confidential ones are handed to runs of their own.
pub async fn take_agenda(cx: &Writer, project: Option<&ProjectId>) -> Result<Vec<(AgendaId, String)>> {
    let items = agenda::list(cx).await?;
    if items.is_empty() {
        return Ok(Vec::new());
    }
    let routine = cx.seen_by(&Actor::routine(&cx.tenant)).await?;
    let outline = Outline::load(&routine).await?;
    let census = Census::take(&routine, &outline, |_| true).await?;
    let mut matters = Vec::new();
    for item in items {
        match standing(&routine, &outline, &census, &item, project).await? {
            Standing::Settled => agenda::strike(cx, &[item.id]).await?,
            Standing::Open(mark) if mark == cx.actor.mark && matters.len() < MOST_MATTERS_PER_RUN => {
                matters.push((item.id.clone(), describe(cx, &item).await?));
            }
            Standing::Open(mark) if cx.actor.mark.is_clean() && !mark.is_clean() => {
                runs::queue_judgment(cx, mark, cx.now).await?
            }
            Standing::Open(_) | Standing::Later => {}
        }
    }
    Ok(matters)
}

async fn standing(
    cx: &Reader,
    outline: &Outline,
    census: &Census,
    item: &Item,
    project: Option<&ProjectId>,
) -> Result<Standing> {
    let (open, now, mark) = if item.kind == Matter::Goal {
        let Ok(goal) = outline.goal(cx, &item.subject_id.as_str().into()) else {
            return Ok(Standing::Settled);
        };
        (
            goal.status == GoalStatus::Active && census.of_goal(outline, goal).total == 0,
            goal.unconfirmed.is_none() && project.is_none(),
            goal.mark(),
        )
    } else {
        let Ok(task) = Error::sort(outline.task(cx, &TaskRef(item.subject_id.clone())).await)? else {
            return Ok(Standing::Settled);
        };
        let open = if item.kind == Matter::Blocker { task.status == TaskStatus::Blocked } else { task.is_open() };
        (
            open && !outline.is_suspended(&task),
            outline.is_confirmed(&task) && project.is_none_or(|id| *id == task.project_id),
            outline.task_mark(&task),
        )
    };
    Ok(match (open, now) {
        (false, _) => Standing::Settled,
        (true, false) => Standing::Later,
        (true, true) => Standing::Open(mark),
    })
}

async fn describe(cx: &Reader, item: &Item) -> Result<String> {
    if item.kind == Matter::Goal {
        return Ok(format!(
            "A goal with no plan: {}",
            compact(json!(view::goal(cx, &item.subject_id.as_str().into()).await?), 4000)
        ));
    }
    let outline = Outline::load(cx).await?;
    let task = outline.task(cx, &TaskRef(item.subject_id.clone())).await?;
    let held_up = view::dependants(cx, &outline, &task).await?;
    let held_up = if held_up.is_empty() { String::new() } else { format!(" It holds up: {}.", held_up.join("; ")) };
    let task = json!(view::tasks(cx, &outline, vec![task]).await?.pop());
    let what = if item.kind == Matter::Blocker {
        "A new blocker"
    } else {
        "A new answer or direction to act on, in the last note"
    };
    Ok(format!("{what}: {}{held_up}", compact(task, 3000)))
}

/// Strikes out what the run has judged, and pauses judgment that keeps costing without effect.
pub async fn close_agenda(cx: &Writer, run: &Run, had_effect: bool) -> Result<()> {
    if run.state.agenda.is_empty() {
        return Ok(());
    }
    agenda::strike(cx, &run.state.agenda).await?;
    if run.state.agenda.len() == MOST_MATTERS_PER_RUN {
        runs::queue_judgment(cx, Mark::default(), cx.now).await?;
    }
    if tenants::count_cycle(cx, !had_effect).await? >= FUTILE_CYCLES_BEFORE_PAUSE {
        pause(cx, Pause::FutileCycles, true).await?;
    }
    Ok(())
}

pub async fn pause(cx: &Writer, pause: Pause, tell_owner: bool) -> Result<()> {
    tenants::set_pause(cx, Some(pause)).await?;
    if !tell_owner || cx.tenant.pause == Some(pause) {
        return Ok(());
    }
    let word = Word {
        kind: MessageKind::Event,
        subject: "The model is paused".into(),
        text: pause.explanation().into(),
        ..Default::default()
    };
    sending::tell_owner(cx, word).await.map(drop)
}

//! Each goal and its projects, with progress and forecast.

use aicos_domain::time::spoken;
use aicos_domain::work::digest::Digest;
use aicos_domain::work::forecast::{Forecast, Forecaster, Outlook};
use aicos_domain::work::progress::{Census, Counts, Progress};
use aicos_domain::work::view::{GoalView, ProjectView};
use aicos_domain::work::{Goal, GoalStatus, Outline};
use chrono::NaiveDate;

use crate::boardroom::pages::prelude::*;

pub static PAUSE: Action = Action {
    name: "pause-goal",
    tool: "goals.update",
    arguments: |form| Ok(json!({ "goalId": form.about(), "status": GoalStatus::Paused })),
    then: Then::Say("The goal is paused. Nobody is chased about it until you resume it."),
};

pub static RESUME: Action = Action {
    name: "resume-goal",
    tool: "goals.update",
    arguments: |form| Ok(json!({ "goalId": form.about(), "status": GoalStatus::Active })),
    then: Then::Say("The goal is active again."),
};

pub async fn section(visit: &Visit, digest: &Digest) -> Result<Block> {
    let cx = &visit.cx;
    let outline = Outline::load(cx).await?;
    let (census, forecaster) = (Census::take(cx, &outline, |_| true).await?, Forecaster::load(cx, &outline).await?);

    let project_card = |ProjectView { project, progress, metrics }: &ProjectView| {
        let forecast = forecaster.project(project, metrics.total);
        let body = standing(visit, *progress, *metrics, project.target_date, &forecast);
        Block::card(&project.name, verdict(forecast.status), body)
    };
    let goal_card = |GoalView { goal, progress }: &GoalView| {
        let counts = census.of_goal(&outline, goal);
        let forecast = forecaster.goal(goal, counts.total);
        let mut body = standing(visit, *progress, counts, goal.target_date, &forecast);
        body.extend(goal.confidential_to.is_some().then(|| Block::hint("Confidential.")));
        let projects = digest.projects.iter().filter(|it| it.project.goal_id.as_ref() == Some(&goal.id));
        body.extend(projects.map(project_card));
        body.push(visit.form(&PAUSE, goal.id.as_str()).button("Pause this goal", Weight::Quiet));
        Block::card(&goal.name, verdict(forecast.status), body)
    };
    let paused_card = |goal: &Goal| {
        let resume = visit.form(&RESUME, goal.id.as_str()).button("Resume this goal", Weight::Quiet);
        Block::card(&goal.name, "Paused", vec![resume])
    };

    let mut paused: Vec<_> = outline.all_goals().filter(|goal| goal.status == GoalStatus::Paused).collect();
    paused.sort_by_key(|goal| goal.created_at);
    let mut body: Vec<_> = digest.goals.iter().map(goal_card).chain(paused.into_iter().map(paused_card)).collect();
    if body.is_empty() {
        body.push(Block::hint("There are no goals yet. Add one below."));
    }
    Ok(Block::section("goals", "Goals", body))
}

fn verdict(outlook: Outlook) -> String {
    if outlook == Outlook::TooLittleData { "Too little to go on".into() } else { words::label(outlook.as_str()) }
}

fn standing(
    visit: &Visit,
    progress: Progress,
    counts: Counts,
    target: Option<NaiveDate>,
    forecast: &Forecast,
) -> Vec<Block> {
    let percent = progress.shown_percentage;
    let mut figures = format!("{percent}%, {} of {} tasks done.", counts.completed, counts.total - counts.cancelled);
    for (label, date) in [("Target", target), ("Projected", forecast.projected_date)] {
        figures.extend(date.map(|date| format!(" {label}: {}.", spoken(date, visit.cx.today()))));
    }
    let mut blocks = vec![
        Block::Progress { percent, class: forecast.status.as_str() },
        Block::Text(figures),
        Block::hint(&forecast.reason),
    ];
    if !forecast.chain.is_empty() {
        blocks.push(Block::fold("What sets the date", vec![Block::Text(forecast.chain.join("\nthen "))]));
    }
    blocks
}

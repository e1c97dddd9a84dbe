//! Goals, projects and the digest of open work.

use aicos_domain::trust::widens;
use aicos_domain::work::digest::{self, Digest};
use aicos_domain::work::goals::{self, GoalPatch, NewGoal};
use aicos_domain::work::projects::{self, NewProject, ProjectPatch};
use aicos_domain::work::view::{self, GoalDetail, GoalView, ProjectDetail, ProjectView};
use aicos_domain::work::{Goal, Outline, Project};

use super::prelude::*;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::write("goals.create", "Record an outcome that the owner wants.", create_goal).core(),
        Tool::reviewed(
            "goals.update",
            "Change a goal: rename, re-date, pause, cancel, achieve, report progress or a milestone. null clears a field.",
            review_goal,
            update_goal,
        ),
        Tool::read("goals.get", "Read one goal with its forecast, projects and tasks.", get_goal),
        Tool::write("projects.create", "Add a project to a goal. Tasks go into projects.", create_project).core(),
        Tool::reviewed(
            "projects.update",
            "Change a project: rename, re-date, put on hold, complete, cancel, report progress. null clears a field.",
            review_project,
            update_project,
        ),
        Tool::read("projects.get", "Read one project with its tasks, metrics, blockers and forecast.", get_project),
        Tool::read("active_work.get", "Open goals, projects and tasks, most pressing first.", active_work)
            .core()
            .staff_too(),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct WhichGoal {
    goal_id: GoalId,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct WhichProject {
    project_id: ProjectId,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Cursor {
    cursor: Option<String>,
}

async fn create_goal(cx: Write<'_>, new: NewGoal) -> Result<GoalView> {
    GoalView::of(&cx, &goals::create(&cx, new).await?).await
}

async fn review_goal(cx: &Reader, patch: GoalPatch) -> Result<(Intent, (Goal, Goal))> {
    let (old, new) = goals::patched(cx, patch).await?;
    let opens_up = cx.actor.is_model() && widens(old.confidential_to.as_deref(), new.confidential_to.as_deref());
    Ok((
        Intent::asking_if(opens_up, Rule::WidensConfidentiality, format!("Change the goal “{}”", old.name)),
        (old, new),
    ))
}

async fn update_goal(cx: Write<'_>, (old, new): (Goal, Goal)) -> Result<GoalView> {
    GoalView::of(&cx, &goals::update(&cx, &old, new).await?).await
}

async fn get_goal(cx: Read<'_>, which: WhichGoal) -> Result<GoalDetail> {
    view::goal(&cx, &which.goal_id).await
}

async fn create_project(cx: Write<'_>, new: NewProject) -> Result<ProjectView> {
    ProjectView::of(&cx, &projects::create(&cx, new).await?).await
}

async fn review_project(cx: &Reader, patch: ProjectPatch) -> Result<(Intent, (Project, Project))> {
    let outline = Outline::load(cx).await?;
    let (old, new) = projects::patched(cx, &outline, patch).await?;
    let opens_up = cx.actor.is_model() && widens(outline.circle_of(&old).as_ref(), outline.circle_of(&new).as_ref());
    Ok((
        Intent::asking_if(opens_up, Rule::WidensConfidentiality, format!("Change the project “{}”", old.name)),
        (old, new),
    ))
}

async fn update_project(cx: Write<'_>, (old, new): (Project, Project)) -> Result<ProjectView> {
    ProjectView::of(&cx, &projects::update(&cx, &old, new).await?).await
}

async fn get_project(cx: Read<'_>, which: WhichProject) -> Result<ProjectDetail> {
    view::project(&cx, &which.project_id).await
}

async fn active_work(cx: Read<'_>, page: Cursor) -> Result<Digest> {
    digest::digest(&cx, page.cursor.as_deref()).await
}

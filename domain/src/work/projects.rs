use chrono::NaiveDate;

use super::goals::{People, circle};
use super::{Outline, Priority};
use crate::changes::Event;
use crate::prelude::*;
use crate::time::Day;
use crate::trust::{Circle, Taint};
use crate::values::{Patch, Percent, Prose, Title};

#[derive(Clone, Debug, Default, PartialEq, DeriveEntityModel, Serialize, Deserialize, JsonSchema)]
#[sea_orm(table_name = "projects")]
#[serde(rename_all = "camelCase")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    #[serde(skip)]
    pub tenant_id: TenantId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: ProjectId,
    /// Only the Inbox has none.
    pub goal_id: Option<GoalId>,
    pub name: String,
    pub description: Option<String>,
    pub status: ProjectStatus,
    pub priority: Priority,
    pub target_date: Option<NaiveDate>,
    /// What someone reported, at `reportedAt`.
    pub progress: i32,
    pub reported_at: Option<Timestamp>,
    pub confidential_to: Option<Stored<Circle>>,
    pub unconfirmed: Option<Stored<Taint>>,
    pub version: i32,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

record!(Project, "project", {
    fn event(&self, old: &Self) -> Event {
        if self.status == ProjectStatus::Completed && old.status != self.status {
            Event::Completed
        } else {
            Event::Updated
        }
    }
});

text_enum! {
    pub enum ProjectStatus { Active = "active", OnHold = "on_hold", Completed = "completed", Cancelled = "cancelled" }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewProject {
    pub goal_id: GoalId,
    pub name: Title,
    pub description: Prose,
    pub target_date: Option<Day>,
    pub priority: Option<Priority>,
    /// Contact ids. A confidential goal's projects are confidential already.
    pub confidential_to: Option<People>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ProjectPatch {
    pub project_id: ProjectId,
    #[serde(default)]
    pub name: Patch<Title>,
    #[serde(default)]
    pub description: Patch<Prose>,
    #[serde(default)]
    pub status: Patch<ProjectStatus>,
    #[serde(default)]
    pub progress: Patch<Percent>,
    #[serde(default)]
    pub target_date: Patch<Day>,
    #[serde(default)]
    pub priority: Patch<Priority>,
    pub goal_id: Option<GoalId>,
    #[serde(default)]
    pub confidential_to: Patch<People>,
}

pub(crate) async fn create_inbox(cx: &Writer) -> Result<Project> {
    let description = Some("Tasks that belong to no other project.".into());
    cx.create(Project { name: "Inbox".into(), description, ..Default::default() }).await
}

pub async fn create(cx: &Writer, new: NewProject) -> Result<Project> {
    let outline = Outline::load(cx).await?;
    let mut project = Project {
        goal_id: Some(outline.goal(cx, &new.goal_id)?.id.clone()),
        name: new.name.into(),
        description: Prose::filled(Some(new.description)),
        target_date: new.target_date.map(Into::into),
        priority: new.priority.unwrap_or_default(),
        confidential_to: circle(cx, new.confidential_to).await?,
        ..Default::default()
    };
    project.unconfirmed = cx.actor.taint(&None, outline.circle_of(&project).as_ref());
    cx.create(project).await
}

/// The project as it is, and as the patch would leave it.
pub async fn patched(cx: &Reader, outline: &Outline, patch: ProjectPatch) -> Result<(Project, Project)> {
    let old = outline.project(cx, &patch.project_id)?.clone();
    if old.goal_id.is_none() {
        return Err(Error::invalid("The Inbox cannot be changed. Move its tasks to a project instead."));
    }
    let mut project = old.clone();
    patch.name.replace("name", &mut project.name)?;
    patch.description.write(&mut project.description);
    patch.status.replace("status", &mut project.status)?;
    patch.target_date.apply(&mut project.target_date);
    patch.priority.reset(&mut project.priority);
    if let Some(percent) = patch.progress.given() {
        (project.progress, project.reported_at) = (percent.map_or(0, i32::from), percent.map(|_| cx.now));
    }
    if let Some(goal_id) = patch.goal_id {
        project.goal_id = Some(outline.goal(cx, &goal_id)?.id.clone());
    }
    if let Some(people) = patch.confidential_to.given() {
        project.confidential_to = circle(cx, people).await?;
    }
    if (&project.name, &project.description) != (&old.name, &old.description) {
        project.unconfirmed = cx.actor.taint(&old.unconfirmed, outline.circle_of(&project).as_ref());
    }
    Ok((old, project))
}

pub async fn update(cx: &Writer, old: &Project, project: Project) -> Result<Project> {
    let project = cx.update(old, project).await?;
    if (project.status, &project.goal_id) != (old.status, &old.goal_id) {
        super::update::suspension_changed(cx).await?;
    }
    Ok(project)
}

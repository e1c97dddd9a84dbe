use chrono::NaiveDate;

use super::{Outline, Priority};
use crate::agenda::{self, Matter};
use crate::changes::Event;
use crate::prelude::*;
use crate::time::Day;
use crate::trust::{Circle, Mark, Taint};
use crate::values::{List, Patch, Percent, Prose, Title};

#[derive(Clone, Debug, Default, PartialEq, DeriveEntityModel, Serialize, Deserialize, JsonSchema)]
#[sea_orm(table_name = "goals")]
#[serde(rename_all = "camelCase")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    #[serde(skip)]
    pub tenant_id: TenantId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: GoalId,
    pub name: String,
    pub description: Option<String>,
    pub status: GoalStatus,
    pub status_reason: Option<String>,
    pub priority: Priority,
    pub target_date: Option<NaiveDate>,
    /// What someone reported, at `reportedAt`.
    pub completion_percentage: i32,
    pub reported_at: Option<Timestamp>,
    pub achieved_at: Option<Timestamp>,
    pub milestones: Stored<Vec<Milestone>>,
    pub confidential_to: Option<Stored<Circle>>,
    pub unconfirmed: Option<Stored<Taint>>,
    pub version: i32,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

record!(Goal, "goal", {
    fn event(&self, old: &Self) -> Event {
        match self.status {
            GoalStatus::Achieved if old.status != self.status => Event::Completed,
            _ if self.milestones.len() > old.milestones.len() => Event::Milestone,
            _ => Event::Updated,
        }
    }
});

text_enum! {
    pub enum GoalStatus { Active = "active", Achieved = "achieved", Paused = "paused", Cancelled = "cancelled" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Milestone {
    pub name: String,
    pub reached_at: Timestamp,
}

impl Goal {
    pub fn mark(&self) -> Mark {
        Mark::confidential(self.confidential_to.as_deref().cloned()).with(&Mark::of_record(&self.unconfirmed))
    }

    fn words(&self) -> impl PartialEq {
        (&self.name, &self.description, &self.status_reason, self.milestones.len(), &self.confidential_to)
    }
}

pub type People = List<ContactId, 100>;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewGoal {
    pub name: Title,
    pub description: Option<Prose>,
    pub target_date: Option<Day>,
    pub priority: Option<Priority>,
    /// Contact ids. Only they and the owner will know of it; [] means the owner alone.
    pub confidential_to: Option<People>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct GoalPatch {
    pub goal_id: GoalId,
    #[serde(default)]
    pub name: Patch<Title>,
    #[serde(default)]
    pub description: Patch<Prose>,
    #[serde(default)]
    pub target_date: Patch<Day>,
    #[serde(default)]
    pub priority: Patch<Priority>,
    #[serde(default)]
    pub completion_percentage: Patch<Percent>,
    #[serde(default)]
    pub status: Patch<GoalStatus>,
    #[serde(default)]
    pub status_reason: Patch<Prose>,
    /// The name of a milestone that has just been reached.
    pub milestone_reached: Option<Title>,
    #[serde(default)]
    pub confidential_to: Patch<People>,
}

pub(super) async fn circle(cx: &Reader, people: Option<People>) -> Result<Option<Stored<Circle>>> {
    let Some(List(people)) = people else { return Ok(None) };
    for id in &people {
        crate::people::get(cx, id).await.map_err(|error| error.at("confidentialTo"))?;
    }
    Ok(Some(Stored(people.into_iter().filter(|id| *id != cx.tenant.owner_id).collect())))
}

pub async fn create(cx: &Writer, new: NewGoal) -> Result<Goal> {
    let confidential_to = circle(cx, new.confidential_to).await?;
    let goal = Goal {
        name: new.name.into(),
        description: Prose::filled(new.description),
        target_date: new.target_date.map(Into::into),
        priority: new.priority.unwrap_or_default(),
        unconfirmed: cx.actor.taint(&None, confidential_to.as_deref()),
        confidential_to,
        ..Default::default()
    };
    agenda::raise(cx, Matter::Goal, goal.id.as_str()).await?;
    cx.create(goal).await
}

/// The goal as it is, and as the patch would leave it.
pub async fn patched(cx: &Reader, patch: GoalPatch) -> Result<(Goal, Goal)> {
    let old = Outline::load(cx).await?.goal(cx, &patch.goal_id)?.clone();
    let mut goal = old.clone();
    patch.name.replace("name", &mut goal.name)?;
    patch.description.write(&mut goal.description);
    patch.target_date.apply(&mut goal.target_date);
    patch.priority.reset(&mut goal.priority);
    patch.status.replace("status", &mut goal.status)?;
    if goal.status != old.status {
        goal.status_reason = None;
        goal.achieved_at = (goal.status == GoalStatus::Achieved).then_some(cx.now);
    }
    patch.status_reason.write(&mut goal.status_reason);
    if let Some(percent) = patch.completion_percentage.given() {
        (goal.completion_percentage, goal.reported_at) = (percent.map_or(0, i32::from), percent.map(|_| cx.now));
    } else if old.status == GoalStatus::Achieved && goal.status != old.status {
        (goal.completion_percentage, goal.reported_at) = (0, None);
    }
    if goal.status == GoalStatus::Achieved {
        goal.completion_percentage = 100;
    }
    goal.milestones.extend(patch.milestone_reached.map(|name| Milestone { name: name.into(), reached_at: cx.now }));
    if let Some(people) = patch.confidential_to.given() {
        goal.confidential_to = circle(cx, people).await?;
    }
    if goal.words() != old.words() {
        goal.unconfirmed = cx.actor.taint(&old.unconfirmed, goal.confidential_to.as_deref());
    }
    Ok((old, goal))
}

pub async fn update(cx: &Writer, old: &Goal, goal: Goal) -> Result<Goal> {
    let goal = cx.update(old, goal).await?;
    if goal.status == GoalStatus::Active && (old.status != goal.status || old.description != goal.description) {
        agenda::raise(cx, Matter::Goal, goal.id.as_str()).await?;
    }
    if goal.status != old.status {
        super::update::suspension_changed(cx).await?;
    }
    if goal.milestones.len() > old.milestones.len() || (goal.achieved_at.is_some() && old.achieved_at.is_none()) {
        crate::briefing::milestone_reached(cx).await?;
    }
    Ok(goal)
}

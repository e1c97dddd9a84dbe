//! The status update, composed in code so that its figures are right.

mod decisions;
mod layout;
mod movement;
mod risks;
mod survey;

use chrono::{Datelike, TimeDelta, Weekday};

use self::layout::Section;
use self::survey::Survey;
use crate::conversations::sending::{self, Word};
use crate::conversations::{Message, MessageKind, messages};
use crate::prelude::*;
use crate::settings::StatusUpdates;
use crate::text::{count, inline};
use crate::trust::Actor;
use crate::{changes, notices};

pub struct Briefing {
    /// Markdown.
    pub text: String,
    /// Only what needs the owner and what failed.
    essentials: String,
    has_failures: bool,
    mark: crate::trust::Mark,
}

/// The owner's briefing as of now. `cx` must be the owner's or the routine's. `remark` is the model's closing word.
pub async fn compose(cx: &Reader, remark: Option<&str>) -> Result<Briefing> {
    let survey = Survey::take(cx).await?;
    let failures = notices::unreported(cx).await?;
    failures.iter().for_each(|notice| cx.observe(&notice.mark));
    let failed = Section::new("What failed")
        .list(failures.iter().map(|notice| inline(&notice.text, 240)), "in Boardroom");
    let needs_you = decisions::section(cx, &survey).await?;

    let title = format!(
        "**Briefing for {}, {}**",
        inline(&cx.settings().company, 80),
        cx.today().format("%A %-d %B %Y")
    );
    let essentials = layout::fit(&title, &[&needs_you, &failed]);
    let (risks, moved, goals) =
        (risks::section(&survey), movement::section(cx, &survey).await?, movement::goals(&survey));
    let remark =
        Section::new("From today's planning").line(remark.map(|remark| inline(remark, 400)));
    let text = layout::fit(
        &format!("{title}\n{}", headline(&survey)),
        &[&needs_you, &risks, &moved, &failed, &goals, &remark],
    );
    Ok(Briefing { text, essentials, has_failures: !failures.is_empty(), mark: cx.mark() })
}

fn headline(survey: &Survey) -> String {
    if survey.open.is_empty() {
        return "No task is open. State a goal, or import your task list.".into();
    }
    let figures = [
        (survey.overdue().count(), "overdue"),
        (survey.blocked().count(), "blocked"),
        (survey.due_soon().count(), "due soon"),
    ];
    let troubles: Vec<_> = figures
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, what)| format!("{number} {what}"))
        .collect();
    let troubles =
        if troubles.is_empty() { "none overdue or blocked".into() } else { troubles.join(", ") };
    format!("{}: {troubles}.", count(survey.open.len(), "open task"))
}

/// Composes the cycle's briefing, and sends as much of it as the owner has asked to get.
pub async fn report(cx: &Writer, new_escalations: bool, remark: Option<&str>) -> Result<String> {
    let wanted = match cx.settings().status_updates {
        StatusUpdates::Daily => true,
        StatusUpdates::Weekly => {
            let last = last_sent(cx).await?.unwrap_or(cx.tenant.created_at).date(cx.zone());
            cx.today() - last >= TimeDelta::weeks(1)
                || (cx.today().weekday() == Weekday::Mon && last < cx.today())
        }
        StatusUpdates::Milestones | StatusUpdates::Never => false,
    };
    let briefing = compose(cx, remark).await?;
    if wanted {
        send(cx, &briefing).await?;
    } else if new_escalations || briefing.has_failures {
        let (subject, text, mark) =
            ("Something needs you".into(), briefing.essentials, briefing.mark);
        sending::tell_owner(
            cx,
            Word { kind: MessageKind::Approval, subject, text, mark, conversation: None },
        )
        .await?;
        notices::mark_reported(cx).await?;
    }
    Ok(briefing.text)
}

pub(crate) async fn milestone_reached(cx: &Writer) -> Result<()> {
    if cx.settings().status_updates != StatusUpdates::Milestones {
        return Ok(());
    }
    let briefing = compose(&cx.seen_by(&Actor::routine(&cx.tenant)).await?, None).await?;
    send(cx, &briefing).await
}

async fn send(cx: &Writer, briefing: &Briefing) -> Result<()> {
    let subject = format!("Briefing for {}", cx.today().format("%A %-d %B"));
    let (text, mark) = (briefing.text.clone(), briefing.mark.clone());
    sending::tell_owner(
        cx,
        Word { kind: MessageKind::Briefing, subject, text, mark, conversation: None },
    )
    .await?;
    changes::mark_reported(cx).await?;
    notices::mark_reported(cx).await
}

async fn last_sent(cx: &Reader) -> Result<Option<Timestamp>> {
    let briefings = cx.find::<Message>().filter(messages::Column::Kind.eq(MessageKind::Briefing));
    Ok(briefings
        .order_by_desc(messages::Column::CreatedAt)
        .one(&cx.db())
        .await?
        .map(|message| message.created_at))
}

//! The groups of settings, each of which is one form.

use aicos_domain::people;
use aicos_domain::spend;
use aicos_domain::trust::Role;
use aicos_tools::catalog;

use super::patch::{list, number};
use crate::boardroom::pages::prelude::*;

pub struct Group {
    pub id: &'static str,
    pub title: &'static str,
    pub about: String,
    pub fields: Vec<Field>,
}

pub async fn all(visit: &Visit) -> Result<Vec<Group>> {
    Ok(vec![
        company(visit).await?,
        pace(),
        working_time(),
        away(),
        outbound(),
        tools(),
        spending(visit).await?,
        send_limits(),
    ])
}

async fn company(visit: &Visit) -> Result<Group> {
    let everyone = people::all(&visit.cx).await?;
    let staff = everyone.iter().filter(|contact| contact.role(&visit.cx) == Role::Staff);
    let staff = staff.map(|contact| (contact.id.as_str(), contact.name.as_str()));
    let updates = [
        ("daily", "Every day"),
        ("weekly", "Once a week"),
        ("milestones", "At milestones"),
        ("never", "Only when something needs me"),
    ];
    let fields = vec![
        Field::text("/company", "Company").required(),
        Field::zone("/timezone", "Time zone"),
        Field::input("time", "/cycleTime", "Time of the daily cycle").required(),
        Field::select("/statusUpdates", "Send me a briefing", updates),
        Field::select("/backupContactId", "Backup contact", staff)
            .or_none("Nobody")
            .hint("Decides the approvals that are passed to them."),
        number("/approvalExpiryDays", "Days until an approval expires"),
    ];
    let about = "Once a day, in its cycle, AICOS looks over all open work.".into();
    Ok(Group { id: "company", title: "Company", about, fields })
}

fn pace() -> Group {
    let paces = [
        ("conservative", "Conservative: every third working day"),
        ("balanced", "Balanced: every second working day"),
        ("accelerated", "Accelerated: every working day"),
    ];
    let about = "How soon AICOS asks again, and how soon it takes an unanswered question further.".into();
    Group { id: "pace", title: "Pace", about, fields: vec![Field::select("/pace", "Ask again", paces)] }
}

fn working_time() -> Group {
    let days = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"].map(|day| (day, day));
    let fields = vec![
        Field::input("time", "/workHours/start", "Work starts at").hint("Leave both times empty for “always”."),
        Field::input("time", "/workHours/end", "Work ends at"),
        Field::ticks(&list("/workDays"), "Working days", days),
        Field::lines(&list("/holidays"), "Holidays").hint("One date on each line, written like 2027-12-25."),
    ];
    let about = "Outside working hours, on each person's own clock, only urgent messages interrupt.".into();
    Group { id: "hours", title: "Working hours", about, fields }
}

fn away() -> Group {
    let fields = vec![
        Field::input("date", "/away/from", "First day away").hint("Leave it empty to start now."),
        Field::input("date", "/away/until", "Last day away").hint("Empty both dates if you are back early."),
    ];
    let about = "Decisions go to your backup contact, unless they are confidential. \
        The rest wait without expiring, and one catch-up greets your return."
        .into();
    Group { id: "away", title: "Time away", about, fields }
}

fn outbound() -> Group {
    let reach = [
        ("none", "Nobody"),
        ("bo_only", "Only me"),
        ("internal", "Me and my staff"),
        ("any", "Anyone, outsiders with my approval"),
    ];
    let field = |(channel, label): (&str, String)| Field::select(&format!("/outboundAccess/{channel}"), &label, reach);
    let about = "For people beyond its reach, AICOS can at most draft a message for you.".into();
    let fields = words::channels().map(field).collect();
    Group { id: "outbound", title: "Who AICOS may write to", about, fields }
}

fn tools() -> Group {
    let modes = [("always", "Always"), ("ask", "Ask me first"), ("never", "Never")];
    let fields = catalog::all()
        .filter(|tool| tool.is_adjustable())
        .map(|tool| Field::select(&format!("/tools/{}", tool.name), &words::tool(tool.name), modes))
        .collect();
    let about = "Even under “Always”, AICOS asks when a safety rule says so.".into();
    Group { id: "tools", title: "What AICOS may do", about, fields }
}

async fn spending(visit: &Visit) -> Result<Group> {
    let (today, month) = spend::so_far(&visit.cx).await?;
    let about = format!(
        "Models charge by the token, which is most of a word. Today: {}. This month: {}.",
        words::spend(today.tokens, today.cost),
        words::spend(month.tokens, month.cost)
    );
    let fields = vec![
        number("/spend/dailyTokens", "Most tokens a day"),
        number("/spend/monthlyTokens", "Most tokens a month"),
        number("/spend/staffDailyTokens", "Most a day for each staff member"),
        number("/spend/staffMonthlyTokens", "Most a month for each staff member"),
        number("/spend/prices/input", "Price of a million tokens in"),
        number("/spend/prices/output", "Price of a million tokens out"),
        number("/spend/dailyMoney", "Most money a day").hint("Needs both prices."),
        number("/spend/monthlyMoney", "Most money a month").hint("Needs both prices."),
    ];
    Ok(Group { id: "spend", title: "Spending", about, fields })
}

fn send_limits() -> Group {
    let fields = vec![
        number("/sendLimits/perRecipientPerHour", "Most messages an hour to one person"),
        number("/sendLimits/perHour", "Most messages an hour in all"),
        number("/sendLimits/urgentPerDay", "Most urgent messages a day").hint("To one person, outside working hours."),
        number("/sendLimits/staleAfterHours", "Hours until an unsent message expires"),
    ];
    let about = "These keep a mistake from becoming a flood.".into();
    Group { id: "limits", title: "Send limits", about, fields }
}

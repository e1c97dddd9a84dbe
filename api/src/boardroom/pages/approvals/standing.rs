//! Standing approvals: those in force, and a form to grant one.

use aicos_domain::approvals::standing::{self, Standing};
use aicos_domain::people::{self, Contact};
use aicos_tools::catalog;

use crate::boardroom::pages::prelude::*;

/// No standing approval can cover these.
const ALWAYS_ASKED: [&str; 3] = ["approvals", "standing_approvals", "messages.draft"];

pub static GRANT: Action = Action {
    name: "grant",
    tool: "standing_approvals",
    arguments: |form| {
        Ok(json!({
            "action": "create",
            "tool": form.text("tool"),
            "contactIds": form.list("contact"),
            "domains": form.list("domains"),
            "channel": form.filled("channel"),
            "maxUses": form.number("uses")?,
            "per": form.filled("uses").and(form.filled("per")),
            "expiresAt": form.filled("until"),
            "appliesToMarkedRuns": form.ticked("marked"),
        }))
    },
    then: Then::Say("Granted. You can revoke it at any time."),
};

pub static REVOKE: Action = Action {
    name: "revoke",
    tool: "standing_approvals",
    arguments: |form| Ok(json!({ "action": "revoke", "id": form.about() })),
    then: Then::Say("Revoked. AICOS will ask again."),
};

pub async fn section(visit: &Visit) -> Result<Block> {
    let cx = &visit.cx;
    let mut contacts = people::all(cx).await?;
    contacts.sort_by_cached_key(|contact| contact.name.to_lowercase());
    let mut granted = standing::list(cx, None, MOST_LISTED).await?;
    granted.retain(|it| it.revoked_at.is_none() && it.expires_at.is_none_or(|end| cx.now < end));

    let mut body = vec![Block::hint("What AICOS may do without asking each time.")];
    body.extend(granted.iter().map(|standing| card(visit, standing, &contacts)));
    body.push(Block::fold("Grant a standing approval", vec![grant_form(visit, &contacts)]));
    Ok(Block::section("standing", "Standing approvals", body))
}

fn card(visit: &Visit, standing: &Standing, contacts: &[Contact]) -> Block {
    let named = contacts.iter().filter(|contact| standing.contact_ids.contains(&contact.id));
    let domains = standing.domains.iter().map(|domain| format!("anyone at {domain}"));
    let whom = named.map(|it| it.name.clone()).chain(domains).collect::<Vec<_>>().join(", ");
    let per = standing.per.map_or("in all".into(), |period| format!("a {period}"));
    let terms = [
        Some(format!("For {}", if whom.is_empty() { "anyone" } else { whom.as_str() })),
        standing.channel.map(|channel| format!("by {}", words::channel(channel))),
        standing.max_uses.map(|uses| format!("at most {uses} {per}")),
        standing.max_amount.map(|amount| format!("for amounts up to {amount}")),
        standing.expires_at.map(|end| format!("until {}", visit.when(end))),
        standing.applies_to_marked_runs.then(|| "also after reading outside text".to_owned()),
    ];
    let body = vec![
        Block::text(format!("{}.", terms.into_iter().flatten().collect::<Vec<_>>().join(", "))),
        visit.form(&REVOKE, standing.id.as_str()).button("Revoke", Weight::Grave),
    ];
    let uses = aicos_domain::text::count(usize::try_from(standing.uses).unwrap_or_default(), "use");
    Block::card(words::tool(&standing.tool), uses, body)
}

fn grant_form(visit: &Visit, contacts: &[Contact]) -> Block {
    let tools = catalog::all().filter(|it| it.is_adjustable() && !ALWAYS_ASKED.contains(&it.name));
    let tools = tools.map(|tool| (tool.name, words::tool(tool.name)));
    let people = contacts.iter().map(|it| {
        let address = it.email().map(|email| format!(" ({email})"));
        (it.id.as_str(), format!("{}{}", it.name, address.unwrap_or_default()))
    });
    let periods = [("day", "A day"), ("week", "A week"), ("month", "A month")];
    let fields = [
        Field::select("tool", "AICOS may", tools).value("messages.send:person"),
        Field::select("contact", "For this person", people).or_none("Nobody in particular"),
        Field::text("domains", "For anyone at these domains")
            .hint("Such as example.com. With no person and no domain, it covers everyone."),
        Field::select("channel", "Channel", words::channels()).or_none("Any"),
        Field::input("number", "uses", "At most this many times").hint("Blank means no limit."),
        Field::select("per", "Counted", periods).or_none("In all"),
        Field::input("date", "until", "Last day (optional)"),
        Field::tick("marked", "Also after reading outside text, for the person named only", false),
    ];
    visit.form(&GRANT, "").fields(fields).button("Grant", Weight::Main)
}

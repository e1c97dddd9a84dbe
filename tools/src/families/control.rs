//! The owner's levers: settings, the cycle, the emergency stop and tokens.

use aicos_domain::settings::{self, Document};
use aicos_domain::tenants::{self, Pause};
use aicos_domain::tokens::{self, Issued, NewToken, Token, TokenKind};
use aicos_domain::values::Title;
use aicos_domain::{runs, spend};
use serde_json::Map;

use super::prelude::*;
use crate::catalog;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::read("settings.get", "Read the settings.", get_settings).status_view(),
        Tool::write("settings.update", "Change the settings by JSON merge patch.", update_settings).admin(),
        Tool::write("cycles.start", "Run a cycle now.", start_cycle).people_only().needs(Scope::Admin),
        Tool::write("emergency_stop", "Halt all runs and sends, or let them go on. Nothing is lost.", stop).admin(),
        Tool::write("model.resume", "Lift a pause on calling the model.", resume).admin(),
        Tool::read("status.get", "Whether AICOS is stopped or paused, and what it has spent.", status).status_view(),
        Tool::write(
            "tokens.create",
            "Issue an API token, or a one-time sign-in link, to the owner or a staff member.",
            issue,
        )
        .secret(),
        Tool::read("tokens.list", "List tokens and sessions, without their secrets.", list_tokens)
            .status_view()
            .needs(Scope::Admin),
        Tool::write("tokens.revoke", "End a token or session.", revoke).admin(),
    ]
}

async fn get_settings(cx: Read<'_>, _: NoArguments) -> Result<Document> {
    settings::document(&cx).await
}

async fn update_settings(cx: Write<'_>, patch: Map<String, Value>) -> Result<Document> {
    let adjustable = |name: &str| match catalog::find(name) {
        Ok(tool) if tool.is_adjustable() => Ok(tool.name),
        Ok(tool) => Err(Error::invalid(format!("tools: {} has no always, ask or never.", tool.name))),
        Err(error) => Err(Error::invalid(format!("tools: {error}"))),
    };
    settings::patch(&cx, patch, adjustable).await
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Started {
    pub run_id: RunId,
}

async fn start_cycle(cx: Write<'_>, _: NoArguments) -> Result<Started> {
    Ok(Started { run_id: runs::wake_cycle(&cx).await?.id })
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Stop {
    stopped: bool,
}

async fn stop(cx: Write<'_>, stop: Stop) -> Result<Stop> {
    tenants::set_stopped(&cx, stop.stopped).await.map(|()| stop)
}

#[derive(Serialize, JsonSchema)]
struct Resumed {
    /// The pause that was lifted, if there was one.
    lifted: Option<Pause>,
}

async fn resume(cx: Write<'_>, _: NoArguments) -> Result<Resumed> {
    tenants::set_pause(&cx, None).await.map(|()| Resumed { lifted: cx.tenant.pause })
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Status {
    stopped: bool,
    chasing: bool,
    pause: Option<Pause>,
    model: Option<String>,
    next_cycle_at: aicos_domain::time::Timestamp,
    spent_today: spend::Spent,
    spent_this_month: spend::Spent,
}

async fn status(cx: Read<'_>, _: NoArguments) -> Result<Status> {
    let (spent_today, spent_this_month) = spend::so_far(&cx).await?;
    let model = cx.gate.model(&cx).await?.map(|endpoint| endpoint.name);
    let tenants::Tenant { stopped, chasing, pause, next_cycle_at, .. } = cx.tenant;
    Ok(Status { stopped, chasing, pause, model, next_cycle_at, spent_today, spent_this_month })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct WantedToken {
    name: Option<Title>,
    /// Default: the owner.
    contact_id: Option<ContactId>,
    /// Default: the caller's own. A staff member's role limits them further.
    scopes: Option<Vec<Scope>>,
    /// A one-time link to Boardroom instead of an API token.
    #[serde(default)]
    sign_in_link: bool,
}

#[derive(Serialize, JsonSchema)]
struct Credential {
    #[serde(flatten)]
    issued: Issued,
    url: Option<String>,
}

async fn issue(cx: Write<'_>, wanted: WantedToken) -> Result<Credential> {
    let new = NewToken {
        contact_id: wanted.contact_id.unwrap_or_else(|| cx.tenant.owner_id.clone()),
        kind: if wanted.sign_in_link { TokenKind::SignInLink } else { TokenKind::Api },
        name: wanted.name.map_or("Unnamed".into(), String::from),
        scopes: wanted.scopes.unwrap_or_else(|| cx.actor.scopes.clone()),
    };
    let issued = tokens::issue(&cx, new).await?;
    let url = wanted.sign_in_link.then(|| format!("{}/sign-in?token={}", cx.gate.services().public_url, issued.secret));
    Ok(Credential { issued, url })
}

async fn list_tokens(cx: Read<'_>, paging: Paging) -> Result<Page<Token>> {
    paging.page(|after, limit| tokens::list(&cx, after, limit), |it| it.id.to_string()).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WhichToken {
    id: TokenId,
}

async fn revoke(cx: Write<'_>, which: WhichToken) -> Result<Token> {
    tokens::revoke(&cx, &which.id).await
}

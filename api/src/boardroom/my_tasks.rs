//! The page behind the personal link in a check-in: one person's open tasks, and nothing else.
//!
//! The token stays in the address, to which the forms post as well, so there is no session to leave behind.

use actix_web::http::StatusCode;
use actix_web::{HttpRequest, HttpResponse, web};
use aicos_domain::Result;
use aicos_tools::Gate;

use super::fields::{Fields, percent_encoded};
use super::pages::own_tasks;
use super::view::{Block, Failure, Layout, see_other};
use super::visit::Visit;

pub const PATH: &str = "/my-tasks";

pub async fn show(gate: web::Data<Gate>, request: HttpRequest) -> Result<HttpResponse, Failure> {
    let Some(visit) = Visit::by_task_link(&gate, &request).await? else { return Ok(expired()) };
    let mut layout = page(&visit).await?;
    if visit.query.ticked("done") {
        layout.banners.push(Block::good_news(vec![Block::text(own_tasks::THANKS)]));
    }
    Ok(layout.respond(StatusCode::OK))
}

pub async fn submit(gate: web::Data<Gate>, request: HttpRequest, body: web::Payload) -> Result<HttpResponse, Failure> {
    let Some(mut visit) = Visit::by_task_link(&gate, &request).await? else { return Ok(expired()) };
    let fields = Fields::read(body).await?;
    if let Err(error) = own_tasks::REPORT.perform(&visit, &fields, None).await {
        visit.refused = Some(fields);
        return Ok(page(&visit).await?.refuse(&error.into()));
    }
    let token = percent_encoded(visit.query.text("token"));
    Ok(see_other(&format!("{PATH}?token={token}&done=report#top")).finish())
}

async fn page(visit: &Visit) -> Result<Layout> {
    let (company, body) = (visit.cx.settings().company.clone(), own_tasks::cards(visit).await?);
    Ok(Layout { title: "Your tasks", company, body, ..Layout::default() })
}

fn expired() -> HttpResponse {
    let advice = "A link to your tasks works for 14 days, and only if it was copied whole. \
        Use the one in your latest message from AICOS.";
    Layout::bare("This link has expired", vec![Block::text(advice)]).respond(StatusCode::UNAUTHORIZED)
}

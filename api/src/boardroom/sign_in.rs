//! Signing in and out.

use actix_web::http::StatusCode;
use actix_web::{HttpRequest, HttpResponse, web};
use aicos_domain::{Error, tokens};
use aicos_tools::Gate;

use super::fields::Fields;
use super::view::{Block, Failure, Field, Form, Layout, Weight};
use super::visit::{Visit, welcome};

/// Mail scanners open links, so opening one only shows a button.
pub async fn show(request: HttpRequest) -> Result<HttpResponse, Failure> {
    let query = Fields::parse(request.query_string())?;
    Ok(query.filled("token").map_or_else(asking, confirming).respond(StatusCode::OK))
}

pub async fn submit(gate: web::Data<Gate>, request: HttpRequest, body: web::Payload) -> Result<HttpResponse, Failure> {
    // No session exists yet to derive a CSRF token from, so the browser's own word must do.
    if request.headers().get("Sec-Fetch-Site").is_some_and(|site| site == "cross-site") {
        return Err(Error::denied("Another site tried to sign you in.").into());
    }
    let fields = Fields::read(body).await?;
    let pasted = fields.text("token");
    let secret = pasted.rsplit_once("token=").map_or(pasted, |(_, secret)| secret);
    Ok(match tokens::sign_in(gate.store(), secret).await {
        Ok(session) => welcome(&gate, &session),
        Err(error) => asking().refuse(&error.into()),
    })
}

pub async fn sign_out(
    gate: web::Data<Gate>,
    request: HttpRequest,
    body: web::Payload,
) -> Result<HttpResponse, Failure> {
    let visit = Visit::begin(&gate, &request).await?;
    visit.check_csrf(&Fields::read(body).await?)?;
    Ok(visit.end().await?)
}

fn form() -> Form {
    Form::new("sign-in", None).posting_to("/sign-in")
}

fn confirming(token: &str) -> Layout {
    let body = vec![
        Block::text("This link signs you in on this device. It works once."),
        form().hidden("token", token).button("Sign in", Weight::Main),
    ];
    Layout::bare("Sign in", body)
}

fn asking() -> Layout {
    let token = Field::input("password", "token", "Sign-in link or token").required();
    let body = vec![
        Block::text("Open your sign-in link, or paste it or an API token here."),
        form().field(token).button("Sign in", Weight::Main),
        Block::hint(
            "Staff get a link from the owner. For the owner, this prints a new one on the computer that runs AICOS:",
        ),
        Block::Exact("aicos sign-in".into()),
    ];
    Layout::bare("Sign in", body)
}

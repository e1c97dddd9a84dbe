//! One request by someone who is signed in, or who holds a link to their tasks.

use actix_web::http::header;
use actix_web::{HttpRequest, HttpResponse};
use aicos_domain::store::Reader;
use aicos_domain::time::Timestamp;
use aicos_domain::tokens::{self, SESSION_LIFETIME, TokenKind};
use aicos_domain::trust::Role;
use aicos_domain::vault::{digest, random_secret};
use aicos_domain::{Code, Error, Result};
use aicos_tools::Gate;

use super::action::Action;
use super::fields::Fields;
use super::view::{Block, Form, Weight, see_other};

const COOKIE: &str = "aicos_session";

pub struct Visit {
    pub gate: Gate,
    pub cx: Reader,
    pub query: Fields,
    /// The form that this request sent in vain, to be shown again as it was typed.
    pub refused: Option<Fields>,
    secret: String,
}

impl Visit {
    pub async fn begin(gate: &Gate, request: &HttpRequest) -> Result<Self> {
        let signed_out = || Error::refused(Code::Unauthenticated, "Please sign in.");
        let secret = request.cookie(COOKIE).ok_or_else(signed_out)?.value().to_owned();
        let actor = tokens::authenticate(gate.store(), &secret, TokenKind::Session).await?;
        let cx = gate.store().read(&actor).await?;
        if cx.role == Role::Outsider {
            tokens::sign_out(gate.store(), &secret).await?;
            return Err(signed_out());
        }
        let query = Fields::parse(request.query_string())?;
        Ok(Self { gate: gate.clone(), cx, query, refused: None, secret })
    }

    /// `None` once the link has expired, or its holder is no longer staff.
    pub async fn by_task_link(gate: &Gate, request: &HttpRequest) -> Result<Option<Self>> {
        let query = Fields::parse(request.query_string())?;
        let secret = query.text("token").to_owned();
        let Ok(actor) = Error::sort(tokens::authenticate(gate.store(), &secret, TokenKind::TaskLink).await)? else {
            return Ok(None);
        };
        let cx = gate.store().read(&actor).await?;
        Ok((cx.role == Role::Staff).then(|| Self { gate: gate.clone(), cx, query, refused: None, secret }))
    }

    pub async fn end(self) -> Result<HttpResponse> {
        tokens::sign_out(self.gate.store(), &self.secret).await?;
        Ok(see_other("/sign-in").insert_header(cookie(&self.gate, "", 0)).finish())
    }

    /// `about` names the record that the form concerns, if it concerns one.
    pub fn form(&self, action: &Action, about: &str) -> Form {
        let is_this = |it: &&Fields| it.text("_action") == action.name && it.about() == about;
        Form::new(action.name, self.refused.as_ref().filter(is_this).cloned())
            .hidden("_csrf", self.csrf_token())
            .hidden("_action", action.name)
            .hidden("_about", about)
            .hidden("_nonce", random_secret())
    }

    pub fn sign_out_button(&self) -> Block {
        let form = Form::new("sign-out", None).posting_to("/sign-out");
        form.hidden("_csrf", self.csrf_token()).button("Sign out", Weight::Quiet)
    }

    fn csrf_token(&self) -> String {
        digest(&["csrf", &self.secret])
    }

    pub fn check_csrf(&self, fields: &Fields) -> Result<()> {
        // Digests are compared, so that the time taken says nothing of the token.
        match digest(&[fields.text("_csrf")]) == digest(&[&self.csrf_token()]) {
            true => Ok(()),
            false => Err(Error::denied("That page was out of date. Open it again and retry.")),
        }
    }

    /// An instant on the company's clock.
    pub fn when(&self, instant: Timestamp) -> String {
        let is_today = instant.date(self.cx.zone()) == self.cx.today();
        let pattern = if is_today { "today, %H:%M" } else { "%-d %b %Y, %H:%M" };
        instant.local(self.cx.zone()).format(pattern).to_string()
    }
}

/// Hands the browser its session and leads it to Today.
pub fn welcome(gate: &Gate, secret: &str) -> HttpResponse {
    see_other("/").insert_header(cookie(gate, secret, SESSION_LIFETIME.num_seconds())).finish()
}

fn cookie(gate: &Gate, secret: &str, seconds: i64) -> (header::HeaderName, String) {
    let secure = if gate.services().public_url.starts_with("https:") { "; Secure" } else { "" };
    let attributes = format!("Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
    (header::SET_COOKIE, format!("{COOKIE}={secret}; {attributes}"))
}

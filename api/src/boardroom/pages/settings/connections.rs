//! Connecting the model and the mailbox. What is entered is never shown again.

use aicos_domain::connections::{self, Connection};

use crate::boardroom::fields::percent_encoded;
use crate::boardroom::pages::prelude::*;

pub static CONNECT_MODEL: Action = Action {
    name: "connect-model",
    tool: "connections.model",
    arguments: |form| {
        Ok(json!({
            "url": form.text("url"),
            "name": form.text("name"),
            "key": form.filled("key"),
            "api": form.filled("api"),
        }))
    },
    then: Then::Say("The model is saved. Say hello in the chat to try it."),
};

pub static CONNECT_EMAIL: Action = Action {
    name: "connect-email",
    tool: "connections.email",
    arguments: |form| Ok(json!({ "address": form.text("address"), "smtpUrl": smtp_url(form)? })),
    then: Then::Say("The mailbox is saved. If a message cannot be sent, Today will say why."),
};

pub static DISCONNECT: Action = Action {
    name: "disconnect",
    tool: "connections.remove",
    arguments: |form| Ok(json!({ "kind": form.about() })),
    then: Then::Say("Disconnected."),
};

fn smtp_url(form: &Fields) -> Result<String> {
    let host = form.text("host");
    if host.is_empty() || host.contains(['/', '@', '?', '#', ' ']) {
        return Err(Error::invalid("Give the mail server's name alone, such as smtp.example.com."));
    }
    let port = match form.filled("port").map(str::parse::<u16>) {
        None => String::new(),
        Some(Ok(port)) => format!(":{port}"),
        Some(Err(_)) => return Err(Error::invalid("The port is a number such as 465 or 587.")),
    };
    let login = match (form.text("user"), form.raw("password")) {
        ("", "") => String::new(),
        ("", _) | (_, "") => {
            return Err(Error::invalid("Give both a user name and a password, or neither."));
        }
        (user, password) => format!("{}:{}@", percent_encoded(user), percent_encoded(password)),
    };
    Ok(match form.text("security") {
        "starttls" => format!("smtp://{login}{host}{port}?tls=required"),
        _ => format!("smtps://{login}{host}{port}"),
    })
}

pub async fn sections(visit: &Visit) -> Result<Vec<Block>> {
    let connected = connections::list(&visit.cx).await?;
    let find = |kind: &str| connected.iter().find(|connection| connection.kind == kind);
    let no_model = match &visit.gate.services().default_model {
        Some(model) => format!("Using this server's model, {}", model.name),
        None => "No model is connected".to_owned(),
    };
    let model = card(visit, find(connections::MODEL), &no_model, model_form(visit));
    let email = card(visit, find("email"), "No mailbox is connected", email_form(visit));
    Ok(vec![Block::section("model", "Model", vec![model]), Block::section("email", "Email", vec![email])])
}

fn card(visit: &Visit, connection: Option<&Connection>, absent: &str, form: Block) -> Block {
    let Some(connection) = connection else {
        return Block::card(absent, "", vec![Block::fold("Connect one", vec![form])]);
    };
    let disconnect = visit.form(&DISCONNECT, &connection.kind).button("Disconnect", Weight::Grave);
    Block::card(&connection.label, "Connected", vec![Block::fold("Replace it", vec![form]), disconnect])
}

fn model_form(visit: &Visit) -> Block {
    let apis = [("auto", "Choose for me"), ("chat", "Chat completions"), ("responses", "Responses")];
    let fields = [
        Field::input("url", "url", "Address").hint("Such as https://api.openai.com/v1").required(),
        Field::text("name", "Model name").hint("As your provider spells it.").required(),
        Field::input("password", "key", "Key").hint("Stored encrypted, and never shown again."),
        Field::select("api", "Kind of API", apis),
    ];
    visit.form(&CONNECT_MODEL, "").fields(fields).button("Connect", Weight::Main)
}

fn email_form(visit: &Visit) -> Block {
    let securities = [("tls", "TLS, usually port 465"), ("starttls", "STARTTLS, usually port 587")];
    let fields = [
        Field::input("email", "address", "The address that AICOS writes from").required(),
        Field::text("host", "Outgoing mail server").hint("Such as smtp.example.com").required(),
        Field::select("security", "Encryption", securities),
        Field::input("number", "port", "Port").hint("Leave it blank for the usual one."),
        Field::text("user", "User name"),
        Field::input("password", "password", "Password").hint("Stored encrypted, and never shown again."),
    ];
    visit.form(&CONNECT_EMAIL, "").fields(fields).button("Connect", Weight::Main)
}

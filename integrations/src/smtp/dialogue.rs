//! One conversation with the server.
//!
//! lettre's own transport does not say whether a failure came before or after the message left.
//! That is the difference between a safe retry and a second copy, so the steps are taken here.

use std::error::Error as _;
use std::time::Duration;
use std::{io, iter};

use aicos_domain::ports::{SEND_DEADLINE, SendOutcome};
use lettre::transport::smtp::Error;
use lettre::transport::smtp::authentication::{Credentials, Mechanism};
use lettre::transport::smtp::client::{AsyncSmtpConnection, TlsParameters};
use lettre::transport::smtp::commands::{Data, Mail, Rcpt};
use lettre::transport::smtp::extension::{ClientId, Extension, MailParameter};
use tokio::time::timeout;

use super::letter::Letter;
use super::settings::{Security, Settings};

const TO_CONNECT: Duration = Duration::from_secs(30);
const TO_ANNOUNCE: Duration = Duration::from_secs(30);
/// The longest wait, because giving up here leaves the outcome unknown.
const TO_TRANSMIT: Duration = Duration::from_secs(90);
const TO_QUIT: Duration = Duration::from_secs(2);

const _: () = assert!(
    TO_CONNECT.as_secs() + TO_ANNOUNCE.as_secs() + TO_TRANSMIT.as_secs() + TO_QUIT.as_secs() < SEND_DEADLINE.as_secs()
);

pub(super) async fn deliver(settings: &Settings, letter: &Letter) -> SendOutcome {
    let mut server = match before_sending(TO_CONNECT, connect(settings)).await {
        Ok(server) => server,
        Err(outcome) => return outcome,
    };
    let outcome = match before_sending(TO_ANNOUNCE, announce(&mut server, letter)).await {
        Ok(()) => transmit(&mut server, letter).await,
        Err(outcome) => outcome,
    };
    // Only a courtesy: the outcome stands whatever comes of it.
    if !matches!(outcome, SendOutcome::Unknown { .. }) {
        let _ = timeout(TO_QUIT, server.quit()).await;
    }
    outcome
}

async fn before_sending<T>(
    limit: Duration,
    step: impl Future<Output = Result<T, SendOutcome>>,
) -> Result<T, SendOutcome> {
    timeout(limit, step).await.unwrap_or_else(|_| Err(passing("the mail server did not answer in time")))
}

async fn connect(settings: &Settings) -> Result<AsyncSmtpConnection, SendOutcome> {
    let hello = ClientId::default();
    let address = (settings.host.as_str(), settings.port);
    let tls = if settings.security == Security::Tls { Some(tls_for(settings)?) } else { None };
    let mut server = AsyncSmtpConnection::connect_tokio1(address, None, &hello, tls, None)
        .await
        .map_err(|error| not_sent("could not connect to the mail server", &error))?;

    if settings.security == Security::StartTls {
        if !server.can_starttls() {
            return Err(refused("the mail server does not offer STARTTLS, which smtpUrl requires"));
        }
        let tls = tls_for(settings)?;
        let upgraded = server.starttls(tls, &hello).await;
        upgraded.map_err(|error| not_sent("could not encrypt the connection", &error))?;
    }
    if let Some(credentials) = &settings.credentials {
        sign_in(&mut server, credentials).await?;
    }
    Ok(server)
}

fn tls_for(settings: &Settings) -> Result<TlsParameters, SendOutcome> {
    let mut tls = TlsParameters::builder(settings.host.clone());
    if let Some(authority) = &settings.authority {
        tls = tls.add_root_certificate(authority.clone());
    }
    tls.build_rustls().map_err(|error| refused(format!("the certificates to trust are unusable: {error}")))
}

async fn sign_in(server: &mut AsyncSmtpConnection, credentials: &Credentials) -> Result<(), SendOutcome> {
    let Err(error) = server.auth(&[Mechanism::Plain, Mechanism::Login], credentials).await else {
        return Ok(());
    };
    // The server's own words are left out, since they may repeat what it was sent.
    Err(match error.status() {
        Some(code) if error.is_permanent() => {
            refused(format!("the mail server refused the user and password in smtpUrl ({code})"))
        }
        Some(code) => passing(format!("the mail server cannot check passwords right now ({code})")),
        None if error.is_client() => refused("the mail server offers no way to sign in with a password"),
        None => passing("the connection to the mail server broke while signing in"),
    })
}

/// Stops at the first refused recipient: sent to some, a mail could be neither retried nor done.
async fn announce(server: &mut AsyncSmtpConnection, letter: &Letter) -> Result<(), SendOutcome> {
    let mut parameters = Vec::new();
    // Names and bodies are encoded, so only an address can be anything but ASCII.
    if !letter.content.is_ascii() {
        if !server.server_info().supports_feature(Extension::SmtpUtfEight) {
            return Err(refused("the mail server does not take addresses with non-ASCII letters"));
        }
        parameters.push(MailParameter::SmtpUtfEight);
    }
    let reply = server.command(Mail::new(Some(letter.sender.clone()), parameters)).await;
    reply.map_err(|error| not_sent(&format!("could not send as {}", letter.sender), &error))?;

    for recipient in &letter.recipients {
        let reply = server.command(Rcpt::new(recipient.clone(), Vec::new())).await;
        reply.map_err(|error| not_sent(&format!("could not send to {recipient}"), &error))?;
    }
    match server.command(Data).await {
        Ok(reply) if reply.has_code(354) => Ok(()),
        Ok(reply) => Err(passing(format!("the mail server answered DATA with {}", reply.code()))),
        Err(error) => Err(not_sent("the mail server did not take the message", &error)),
    }
}

async fn transmit(server: &mut AsyncSmtpConnection, letter: &Letter) -> SendOutcome {
    let trouble = match timeout(TO_TRANSMIT, server.message(&letter.content)).await {
        Ok(Ok(reply)) if reply.has_code(250) => {
            return SendOutcome::Sent { platform_message_id: letter.id.clone() };
        }
        Ok(Err(error)) if error.status().is_some() => {
            return not_sent("the mail server did not take the message", &error);
        }
        Ok(Ok(reply)) => format!("it answered {}", reply.code()),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "it did not answer in time".to_owned(),
    };
    SendOutcome::Unknown { reason: format!("the mail server never confirmed the message: {trouble}") }
}

fn not_sent(what: &str, error: &Error) -> SendOutcome {
    if is_bad_certificate(error) {
        refused(format!("{what}: {error}. If the server has a private authority, set caCertificate"))
    } else if error.is_permanent() {
        refused(format!("{what}: {error}"))
    } else {
        passing(format!("{what}: {error}"))
    }
}

/// lettre reports a failed handshake as it does any connection error.
fn is_bad_certificate(error: &Error) -> bool {
    iter::successors(error.source(), |&cause| cause.source())
        .filter_map(|cause| cause.downcast_ref::<io::Error>()?.get_ref()?.downcast_ref::<rustls::Error>())
        .any(|cause| matches!(cause, rustls::Error::InvalidCertificate(_)))
}

fn passing(reason: impl Into<String>) -> SendOutcome {
    SendOutcome::Passing { reason: reason.into(), retry_after: None }
}

fn refused(reason: impl Into<String>) -> SendOutcome {
    SendOutcome::Refused { reason: reason.into() }
}

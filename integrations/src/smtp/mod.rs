//! Mail through any SMTP server.

mod dialogue;
mod letter;
mod settings;

use aicos_domain::ports::{Envelope, SendOutcome, Transport};
use async_trait::async_trait;
use serde_json::Value;

use self::letter::Letter;
use self::settings::Settings;

#[derive(Default)]
pub struct Smtp;

#[async_trait]
impl Transport for Smtp {
    fn check(&self, connection: &Value) -> Result<(), String> {
        Settings::parse(connection).map(drop)
    }

    async fn send(&self, connection: &Value, envelope: &Envelope) -> SendOutcome {
        let prepared = Settings::parse(connection)
            .and_then(|settings| Ok((Letter::write(&settings.address, envelope)?, settings)));
        match prepared {
            Ok((letter, settings)) => dialogue::deliver(&settings, &letter).await,
            Err(reason) => SendOutcome::Refused { reason },
        }
    }
}

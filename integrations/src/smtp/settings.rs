//! The connection: `{"address", "smtpUrl", "caCertificate"?}`.
//!
//! No error quotes any part of the URL: in a mistyped one, the password could be anywhere.

use std::net::IpAddr;

use lettre::Address;
use lettre::transport::smtp::authentication::Credentials;
use lettre::transport::smtp::client::Certificate;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

const MALFORMED_URL: &str = "smtpUrl must look like smtps://user:password@host or \
    smtp://user:password@host?tls=required, with any of @ : / ? # % in the user and password \
    percent-encoded";
const UNENCRYPTED: &str = "smtpUrl would send mail and the password unencrypted: start it with \
    smtps:// (port 465), or end it with ?tls=required (port 587)";

pub(super) struct Settings {
    pub address: Address,
    pub host: String,
    pub port: u16,
    pub security: Security,
    pub credentials: Option<Credentials>,
    /// Trusted in addition to the system's authorities.
    pub authority: Option<Certificate>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Security {
    Tls,
    StartTls,
    Unencrypted,
}

impl Settings {
    pub fn parse(connection: &Value) -> Result<Self, String> {
        let address = connection["address"]
            .as_str()
            .and_then(|address| address.trim().parse::<Address>().ok())
            .ok_or("address must be the email address to send from, such as aicos@example.com")?;
        let url = connection["smtpUrl"]
            .as_str()
            .and_then(|url| Url::parse(url).ok())
            .filter(|url| matches!(url.path(), "" | "/") && url.fragment().is_none())
            .ok_or(MALFORMED_URL)?;
        let host = url.host_str().filter(|host| !host.is_empty()).ok_or(MALFORMED_URL)?;
        let host = host.trim_matches(['[', ']']).to_ascii_lowercase();
        let (security, usual_port) = match (url.scheme(), url.query()) {
            ("smtps", None | Some("tls=required")) => (Security::Tls, 465),
            ("smtp", Some("tls=required")) => (Security::StartTls, 587),
            ("smtp", None) if is_loopback(&host) => (Security::Unencrypted, 25),
            ("smtp", None) => return Err(UNENCRYPTED.into()),
            _ => return Err(MALFORMED_URL.into()),
        };
        Ok(Self {
            address,
            host,
            port: url.port().unwrap_or(usual_port),
            security,
            credentials: credentials(&url)?,
            authority: authority(&connection["caCertificate"])?,
        })
    }
}

fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
}

fn credentials(url: &Url) -> Result<Option<Credentials>, &'static str> {
    match (url.username(), url.password()) {
        ("", None) => Ok(None),
        ("", Some(_)) | (_, None) => Err("smtpUrl needs both a user and a password, or neither"),
        (user, Some(password)) => Ok(Some(Credentials::new(decode(user)?, decode(password)?))),
    }
}

fn decode(encoded: &str) -> Result<String, &'static str> {
    percent_decode_str(encoded).decode_utf8().map(String::from).map_err(|_| MALFORMED_URL)
}

fn authority(setting: &Value) -> Result<Option<Certificate>, &'static str> {
    if setting.is_null() {
        return Ok(None);
    }
    setting
        .as_str()
        // lettre reads any other text as an empty list of certificates.
        .filter(|pem| pem.contains("-----BEGIN CERTIFICATE-----"))
        .and_then(|pem| Certificate::from_pem(pem.as_bytes()).ok())
        .map(Some)
        .ok_or("caCertificate must be the text of a PEM certificate")
}

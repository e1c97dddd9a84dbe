//! What an endpoint's settings mean: where to send, how to sign in and which dialect to speak.

use aicos_domain::ports::{ModelApi, ModelEndpoint, ModelError};
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use serde::Serialize;
use url::{Host, Url};

const AZURE_DOMAINS: [&str; 4] = [".azure.com", ".azure.us", ".azure.cn", ".api.cognitive.microsoft.com"];
const AZURE_V1: &str = "/openai/v1";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Api {
    Chat,
    Responses,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    OpenAi,
    Azure,
    Gemini,
    Compatible,
}

#[derive(Clone)]
pub struct Route {
    pub url: Url,
    pub credentials: HeaderMap,
    pub api: Api,
    pub vendor: Vendor,
    pub model: String,
    pub reasoning_effort: Option<String>,
}

impl Route {
    pub fn to(endpoint: &ModelEndpoint) -> Result<Self, ModelError> {
        let mut url = web_address(&endpoint.url)?;
        let vendor = Vendor::at(&url);
        let (base, pasted_api) = split_operation(url.path());
        let api = match (endpoint.api, vendor) {
            (ModelApi::Chat, _) => Api::Chat,
            (ModelApi::Responses, _) | (ModelApi::Auto, Vendor::OpenAi) => Api::Responses,
            (ModelApi::Auto, _) => pasted_api.unwrap_or(Api::Chat),
        };
        let base = match (vendor, base.split_once("/deployments/")) {
            (Vendor::OpenAi, _) if base.is_empty() => "/v1",
            (Vendor::Azure, _) if base.is_empty() => AZURE_V1,
            // Azure serves the Responses API beside the deployments, not under them.
            (Vendor::Azure, Some((resource, _))) if api == Api::Responses => resource,
            _ => base,
        };
        let credentials = credentials(present(&endpoint.key), vendor, base)?;
        let path = format!("{base}{}", api.path());
        url.set_path(&path);

        let model = endpoint.name.trim().to_owned();
        let reasoning_effort = present(&endpoint.reasoning_effort).map(str::to_owned);
        Ok(Self { url, credentials, api, vendor, model, reasoning_effort })
    }

    pub fn is_loopback(&self) -> bool {
        match self.url.host() {
            Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
            None => false,
        }
    }

    /// `(5, 4)` for `gpt-5.4-mini`, and nothing for a model of another family.
    pub fn gpt_version(&self) -> Option<(u8, u8)> {
        let name = self.model.to_ascii_lowercase();
        let version = name.strip_prefix("gpt-")?.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
        match version.split_once('.') {
            Some((major, minor)) => Some((major.parse().ok()?, minor.parse().ok()?)),
            // Azure's spelling.
            None if version == "35" => Some((3, 5)),
            None => Some((version.parse().ok()?, 0)),
        }
    }
}

impl Api {
    fn path(self) -> &'static str {
        match self {
            Self::Chat => "/chat/completions",
            Self::Responses => "/responses",
        }
    }
}

impl Vendor {
    fn at(url: &Url) -> Self {
        let host = url.host_str().unwrap_or_default();
        // Anyone's virtual machine can live under `cloudapp`.
        let azure_host = AZURE_DOMAINS.iter().any(|domain| host.ends_with(domain)) && !host.contains(".cloudapp.");
        if host == "api.openai.com" || host.ends_with(".api.openai.com") {
            Self::OpenAi
        } else if host == "generativelanguage.googleapis.com" {
            Self::Gemini
        } else if azure_host || url.query_pairs().any(|(name, _)| name == "api-version") {
            Self::Azure
        } else {
            Self::Compatible
        }
    }
}

fn web_address(text: &str) -> Result<Url, ModelError> {
    let url = Url::parse(text.trim())
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| ModelError::Final("the model's address is not a valid http:// or https:// address".into()))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(ModelError::Final("the model's address must not hold a user name or password".into()));
    }
    Ok(url)
}

/// Portals show the whole address of an operation, and people paste that as the base.
fn split_operation(path: &str) -> (&str, Option<Api>) {
    let path = path.trim_end_matches('/');
    [Api::Chat, Api::Responses]
        .into_iter()
        .find_map(|api| Some((path.strip_suffix(api.path())?, Some(api))))
        .unwrap_or((path, None))
}

fn credentials(key: Option<&str>, vendor: Vendor, base: &str) -> Result<HeaderMap, ModelError> {
    let mut headers = HeaderMap::new();
    let Some(key) = key else { return Ok(headers) };
    if vendor != Vendor::Azure {
        headers.insert(AUTHORIZATION, secret(&format!("Bearer {key}"))?);
    }
    // On an unknown host this path may be Azure behind a gateway, or a vendor that wants a bearer.
    if vendor == Vendor::Azure || base == AZURE_V1 {
        headers.insert("api-key", secret(key)?);
    }
    Ok(headers)
}

fn secret(text: &str) -> Result<HeaderValue, ModelError> {
    let mut value = HeaderValue::from_str(text)
        .ok()
        .filter(|_| text.is_ascii())
        .ok_or_else(|| ModelError::Final("the model's key holds a character that no key has; paste it again".into()))?;
    value.set_sensitive(true);
    Ok(value)
}

fn present(setting: &Option<String>) -> Option<&str> {
    setting.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

#[cfg(test)]
impl Route {
    pub fn example(url: &str, model: &str) -> Self {
        let (url, name, key) = (url.into(), model.into(), Some("key".into()));
        Self::to(&ModelEndpoint { url, name, key, api: ModelApi::Auto, reasoning_effort: None }).unwrap()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_completed_to_its_operation() {
        for (given, used) in [
            ("https://api.openai.com", "https://api.openai.com/v1/responses"),
            ("https://api.openai.com/v1/", "https://api.openai.com/v1/responses"),
            ("https://acme.openai.azure.com/", "https://acme.openai.azure.com/openai/v1/chat/completions"),
            (
                "https://gate.example/openai/responses?api-version=1",
                "https://gate.example/openai/responses?api-version=1",
            ),
            ("http://localhost:11434/v1/chat/completions", "http://localhost:11434/v1/chat/completions"),
        ] {
            assert_eq!(Route::example(given, "any").url.as_str(), used);
        }
    }

    #[test]
    fn azure_gets_its_own_header_and_no_bearer() {
        let credentials = Route::example("https://acme.openai.azure.com/openai/v1", "any").credentials;
        assert_eq!(credentials["api-key"], "key");
        assert!(!credentials.contains_key(AUTHORIZATION));
    }

    #[test]
    fn only_this_machine_is_loopback() {
        for url in ["http://localhost/v1", "http://127.0.0.2/v1", "http://[::1]/v1"] {
            assert!(Route::example(url, "any").is_loopback(), "{url}");
        }
        assert!(!Route::example("http://localhost.example/v1", "any").is_loopback());
    }

    #[test]
    fn the_gpt_version_is_read_from_the_name() {
        for (name, version) in [
            ("gpt-5.4-mini", Some((5, 4))),
            ("gpt-4o", Some((4, 0))),
            ("gpt-35-turbo", Some((3, 5))),
            ("gpt-oss:20b", None),
            ("qwen3", None),
        ] {
            assert_eq!(Route::example("http://localhost/v1", name).gpt_version(), version, "{name}");
        }
    }
}

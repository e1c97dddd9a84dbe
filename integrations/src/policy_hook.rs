//! Asks the operator's own service or command about a call. Only a clear yes allows it.

use std::io;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use aicos_domain::ports::PolicyHook;
use async_trait::async_trait;
use reqwest::{Client, redirect};
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};
use tokio::time::timeout;
use url::{Host, Url};

const PATIENCE: Duration = Duration::from_secs(5);
const LONGEST_ANSWER: usize = 64 * 1024;
const SECRET_VARIABLES: [&str; 3] = ["AICOS_SECRET_KEY", "AICOS_MODEL_KEY", "DATABASE_URL"];

/// A web address gets each call as a JSON POST. Anything else is a shell command that gets it on
/// standard input.
pub fn policy_hook(setting: &str) -> Result<Arc<dyn PolicyHook>, String> {
    let setting = setting.trim();
    let lower_case = setting.to_ascii_lowercase();
    if setting.is_empty() {
        Err("the policy hook must be an https address or a shell command".into())
    } else if lower_case.starts_with("https://") || lower_case.starts_with("http://") {
        Ok(Arc::new(WebHook::new(setting)?))
    } else {
        Ok(Arc::new(ShellHook { script: setting.to_owned(), patience: PATIENCE }))
    }
}

/// `failure` is the hook's bad status, if any. It overrules a yes, while a no keeps its reason.
fn verdict(answer: &[u8], failure: Option<String>) -> Result<(), String> {
    let answer: Value = serde_json::from_slice(answer).unwrap_or_default();
    match (answer["allow"].as_bool(), failure) {
        (Some(true), None) => Ok(()),
        (Some(false), _) => {
            let reason = answer["reason"].as_str().filter(|reason| !reason.trim().is_empty());
            Err(reason.unwrap_or("the policy hook refused without giving a reason").to_owned())
        }
        (_, Some(failure)) => Err(format!("the policy hook failed ({failure})")),
        (None, None) => Err(r#"the policy hook answered neither {"allow": true} nor {"allow": false}"#.into()),
    }
}

fn too_slow(patience: Duration) -> String {
    format!("the policy hook did not answer within {} seconds", patience.as_secs_f32())
}

struct WebHook {
    client: Client,
    url: Url,
}

impl WebHook {
    fn new(address: &str) -> Result<Self, String> {
        let url = Url::parse(address).map_err(|error| format!("the policy hook's address is invalid: {error}"))?;
        let is_loopback = url.host().is_some_and(|host| match host {
            Host::Domain(name) => name == "localhost",
            Host::Ipv4(ip) => ip.is_loopback(),
            Host::Ipv6(ip) => ip.is_loopback(),
        });
        if url.scheme() != "https" && !is_loopback {
            return Err("the policy hook's address must use https unless it is on this machine".into());
        }
        let mut client = Client::builder().redirect(redirect::Policy::none());
        if is_loopback {
            client = client.no_proxy();
        }
        let client = client.build().map_err(|error| format!("the policy hook cannot be set up: {error}"))?;
        Ok(Self { client, url })
    }

    async fn ask(&self, call: &Value) -> Result<(), String> {
        // The address may carry a token.
        let failed = |error: reqwest::Error| format!("the policy hook could not be reached: {}", error.without_url());
        let mut response = self.client.post(self.url.clone()).json(call).send().await.map_err(failed)?;
        let mut answer = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(failed)? {
            answer.extend_from_slice(&chunk);
            if answer.len() > LONGEST_ANSWER {
                return Err("the policy hook's answer is too long".into());
            }
        }
        let status = response.status();
        verdict(&answer, (!status.is_success()).then(|| format!("HTTP {status}")))
    }
}

#[async_trait]
impl PolicyHook for WebHook {
    async fn review(&self, call: &Value) -> Result<(), String> {
        timeout(PATIENCE, self.ask(call)).await.map_err(|_| too_slow(PATIENCE))?
    }
}

struct ShellHook {
    script: String,
    patience: Duration,
}

#[async_trait]
impl PolicyHook for ShellHook {
    async fn review(&self, call: &Value) -> Result<(), String> {
        let failed = |error: io::Error| format!("the policy hook could not be run: {error}");
        let mut child = shell(&self.script).spawn().map_err(failed)?;
        let Ok(finished) = timeout(self.patience, converse(&mut child, call)).await else {
            // Not yet reaped, so the id cannot have passed to another process.
            if let Some(leader) = child.id() {
                kill_group(leader).await;
            }
            return Err(too_slow(self.patience));
        };
        let (status, answer) = finished.map_err(failed)?;
        verdict(&answer, (!status.success()).then(|| status.to_string()))
    }
}

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.arg("-c").arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
    #[cfg(unix)]
    command.process_group(0);
    for name in SECRET_VARIABLES {
        command.env_remove(name);
    }
    command
}

/// Writes and reads at once, since either pipe can fill up.
async fn converse(child: &mut Child, call: &Value) -> io::Result<(ExitStatus, Vec<u8>)> {
    let (Some(mut stdin), Some(stdout)) = (child.stdin.take(), child.stdout.take()) else {
        return Err(io::ErrorKind::BrokenPipe.into());
    };
    let line = format!("{call}\n");
    let write = async move { stdin.write_all(line.as_bytes()).await };
    let read = async move {
        let mut answer = Vec::new();
        stdout.take(LONGEST_ANSWER as u64).read_to_end(&mut answer).await?;
        io::Result::Ok(answer)
    };
    // A hook may answer without reading the call, so a failed write is no failure.
    let (_, answer) = tokio::join!(write, read);
    Ok((child.wait().await?, answer?))
}

/// Killing only the shell would leave behind whatever it is waiting for.
async fn kill_group(leader: u32) {
    let _ = shell(&format!("kill -s KILL -- -{leader} 2>/dev/null")).status().await;
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const ALLOW: &str = r#"echo '{"allow": true}'"#;

    async fn review(script: &str, call: Value) -> Result<(), String> {
        policy_hook(script)?.review(&call).await
    }

    #[tokio::test]
    async fn the_call_arrives_on_standard_input() {
        let call = json!({"allow": false, "reason": "it's $HOME; `true`"});
        assert_eq!(review("cat", call).await.unwrap_err(), "it's $HOME; `true`");
    }

    #[tokio::test]
    async fn a_hook_may_allow_without_reading() {
        assert_eq!(review(ALLOW, json!("x".repeat(1 << 20))).await, Ok(()));
    }

    #[tokio::test]
    async fn a_yes_from_a_failing_command_refuses() {
        let reason = review(&format!("{ALLOW}; exit 3"), json!({})).await.unwrap_err();
        assert_eq!(reason, "the policy hook failed (exit status: 3)");
    }

    #[tokio::test]
    async fn an_unclear_answer_refuses() {
        for script in ["true", "echo yes", "echo '[true]'", r#"echo '{"allow": "true"}'"#] {
            assert!(review(script, json!({})).await.unwrap_err().contains("neither"), "{script}");
        }
    }

    #[tokio::test]
    async fn silence_refuses() {
        let hook = ShellHook { script: format!("sleep 30; {ALLOW}"), patience: Duration::from_millis(50) };
        assert!(hook.review(&json!({})).await.unwrap_err().contains("did not answer"));
    }

    #[test]
    fn secrets_are_kept_from_the_command() {
        let command = shell("true");
        for secret in SECRET_VARIABLES {
            assert!(command.as_std().get_envs().any(|(name, value)| name == secret && value.is_none()));
        }
    }

    #[test]
    fn unusable_settings_are_rejected() {
        for setting in [" ", "https://", "http://policy.example", "HTTP://localhost.example"] {
            assert!(policy_hook(setting).is_err(), "{setting}");
        }
    }
}

//! The model adapter against a scripted server, under both APIs and in each provider's dialect.

mod answers;
mod failures;
mod requests;
mod stand_in;

use std::sync::Arc;
use std::time::Duration;

use aicos_domain::ports::{
    Answer, Completion, Model, ModelApi, ModelEndpoint, ModelError, Prompt, ToolCall, ToolSpec, Turn, Usage,
};
use aicos_integrations::model::OpenAiModel;
use serde_json::{Value, json};
use tokio::sync::Notify;

use crate::standins::model::{Relay, Reply, Request, ScriptedModel};

const KEY: &str = "sk-test-0123456789";
const BOTH_APIS: [ModelApi; 2] = [ModelApi::Chat, ModelApi::Responses];

struct Bench {
    server: ScriptedModel,
    adapter: OpenAiModel,
    endpoint: ModelEndpoint,
    prompt: Prompt,
}

impl Bench {
    async fn new(api: ModelApi) -> Self {
        let server = ScriptedModel::start().await;
        let endpoint = ModelEndpoint {
            url: server.url(),
            name: "qwen3".into(),
            key: Some(KEY.into()),
            api,
            reasoning_effort: None,
        };
        let turns = vec![Turn::User("What is due?".into())];
        let prompt =
            Prompt { system: "Be brief.".into(), tools: vec![tool("tasks_list")], turns, max_output_tokens: 500 };
        Self { server, adapter: OpenAiModel::default(), endpoint, prompt }
    }

    async fn ask(&self) -> Result<Completion, ModelError> {
        self.adapter.complete(&self.endpoint, &self.prompt).await
    }

    async fn play(&self, reply: Reply) -> Result<Completion, ModelError> {
        self.server.script([reply]);
        self.ask().await
    }

    async fn answer(&self, reply: Reply) -> Answer {
        self.play(reply).await.expect("the model answers").answer
    }

    async fn error(&self, reply: Reply) -> ModelError {
        self.play(reply).await.expect_err("the request fails")
    }

    /// The request that the endpoint and prompt now make.
    async fn sent(&self) -> Request {
        self.answer(Reply::text("Fine.")).await;
        self.server.requests().pop().expect("a request arrived")
    }

    /// Adds an answer to the history as a run does: with ids of its own and a result for each call.
    fn record(&mut self, mut answer: Answer) {
        let mut results = Vec::new();
        for (index, call) in answer.calls.iter_mut().enumerate() {
            call.id = format!("ours_{index}");
            results.push(Turn::ToolResult { call_id: call.id.clone(), content: json!({"due": index}).to_string() });
        }
        self.prompt.turns.push(Turn::Assistant(answer));
        self.prompt.turns.extend(results);
    }
}

fn tool(name: &str) -> ToolSpec {
    ToolSpec { name: name.into(), description: "Lists tasks.".into(), parameters: json!({"type": "object"}) }
}

fn chunk(delta: Value, finish_reason: Option<&str>) -> Value {
    json!({"choices": [{"delta": delta, "finish_reason": finish_reason}]})
}

fn signed_call() -> Reply {
    let function = json!({"name": "tasks_list", "arguments": {"limit": 3}});
    let call = json!({"function": function, "extra_content": {"google": {"thought_signature": "signed"}}});
    Reply::events([
        chunk(json!({"reasoning_content": "Let me "}), None),
        chunk(json!({"reasoning_content": "look.", "tool_calls": [call]}), Some("stop")),
    ])
}

#[track_caller]
fn assert_final(error: &ModelError, phrase: &str) {
    assert!(
        matches!(error, ModelError::Final(text) if text.contains(phrase)),
        "{error:?} should be final and say {phrase:?}"
    );
}

#[track_caller]
fn assert_passing(error: &ModelError) {
    assert!(matches!(error, ModelError::Passing { .. }), "{error:?} should be passing");
}

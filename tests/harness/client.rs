//! One person's calls to the REST API.

use reqwest::Method;
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Client {
    pub token: String,
    pub contact_id: String,
    url: String,
    http: reqwest::Client,
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub body: Value,
}

impl Response {
    #[track_caller]
    pub fn ok(self) -> Value {
        assert!([200, 201].contains(&self.status), "expected success: {self:?}");
        self.body
    }

    /// Asserts that the call was held, and returns the approval's id.
    #[track_caller]
    pub fn held(self) -> String {
        assert_eq!((self.status, text(&self.body["status"])), (202, "awaiting_bo_confirmation"), "{self:?}");
        text(&self.body["approvalId"]).into()
    }

    /// Asserts a problem document with this status and code, and returns its detail.
    #[track_caller]
    pub fn refused(self, status: u16, code: &str) -> String {
        assert_eq!((self.status, self.body["code"].as_str()), (status, Some(code)), "{self:?}");
        text(&self.body["detail"]).into()
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("expected text: {value}"))
}

#[track_caller]
pub fn id(record: &Value) -> String {
    text(&record["id"]).into()
}

impl Client {
    pub fn new(url: &str, token: &str, contact_id: &str) -> Self {
        // Loading the system's certificates for each client would take longer than most tests.
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        Self { token: token.into(), contact_id: contact_id.into(), url: url.into(), http }
    }

    /// `path` is below `/api/v1`.
    pub fn request(&self, method: Method, path: &str) -> reqwest::RequestBuilder {
        self.http.request(method, format!("{}/api/v1{path}", self.url)).bearer_auth(&self.token)
    }

    pub async fn finish(request: reqwest::RequestBuilder) -> Response {
        let response = request.send().await.unwrap();
        Response { status: response.status().as_u16(), body: response.json().await.unwrap() }
    }

    pub async fn send(&self, method: Method, path: &str, body: Value) -> Response {
        Self::finish(self.request(method, path).json(&body)).await
    }

    pub async fn get(&self, path: &str) -> Response {
        Self::finish(self.request(Method::GET, path)).await
    }

    pub async fn try_call(&self, tool: &str, arguments: Value) -> Response {
        self.send(Method::POST, &format!("/tools/{tool}"), arguments).await
    }

    /// A call that must succeed.
    pub async fn call(&self, tool: &str, arguments: Value) -> Value {
        let response = self.try_call(tool, arguments).await;
        assert_eq!(response.status, 200, "{tool}: {response:?}");
        response.body
    }

    pub async fn import(&self, query: &str, file: impl Into<Vec<u8>>) -> Response {
        Self::finish(self.request(Method::POST, &format!("/imports?{query}")).body(file.into())).await
    }

    pub async fn set(&self, patch: Value) -> Value {
        self.send(Method::PATCH, "/settings", patch).await.ok()
    }

    /// Posts to chat without running anything. Returns `{runId, conversationId}`.
    pub async fn say(&self, said: Value) -> Value {
        let response = self.send(Method::POST, "/chat", said).await;
        assert_eq!(response.status, 202, "{response:?}");
        response.body
    }

    pub async fn run(&self, accepted: &Value) -> Value {
        self.get(&format!("/runs/{}", text(&accepted["runId"]))).await.ok()
    }

    pub async fn task(&self, reference: &str) -> Value {
        self.call("project_tasks.get", json!({ "taskId": reference })).await
    }

    /// Updates one task and returns its entry of the result, which may be `{error}`.
    pub async fn update(&self, patch: Value) -> Value {
        self.call("project_tasks.update", json!({ "updates": [patch] })).await[0].take()
    }

    /// Oldest first.
    pub async fn pending(&self) -> Vec<Value> {
        let cards = self.call("approvals", json!({ "action": "list", "status": "pending", "limit": 200 })).await;
        cards.as_array().unwrap().iter().rev().cloned().collect()
    }

    pub async fn approval(&self, id: &str) -> Value {
        self.call("approvals", json!({ "action": "get", "id": id })).await
    }

    pub async fn decide(&self, action: &str, id: &str) -> Response {
        self.try_call("approvals", json!({ "action": action, "id": id })).await
    }

    /// Every message to this contact, whatever its status, oldest first.
    pub async fn messages_to(&self, contact_id: &str) -> Vec<Value> {
        let (mut messages, mut cursor) = (Vec::new(), Some(String::new()));
        while let Some(after) = cursor {
            let page = self.get(&format!("/messages?contactId={contact_id}&limit=200&cursor={after}")).await.ok();
            messages.extend(page["items"].as_array().unwrap().iter().filter(|it| it["direction"] == "out").cloned());
            cursor = page["nextCursor"].as_str().map(String::from);
        }
        messages.reverse();
        messages
    }

    /// The texts that this person has been sent, oldest first.
    pub async fn heard(&self) -> Vec<String> {
        self.messages_to(&self.contact_id).await.iter().map(|message| text(&message["text"]).into()).collect()
    }

    pub async fn last_heard(&self) -> String {
        self.heard().await.pop().expect("nothing was sent to this person")
    }
}

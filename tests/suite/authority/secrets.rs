//! Passwords, keys and tokens are neither stored in clear nor shown again.

use std::sync::{Arc, Mutex};

use aicos_domain::ports::PolicyHook;
use aicos_domain::store::Location;
use async_trait::async_trait;
use sea_orm::{ConnectionTrait, DbBackend, Statement};

use super::*;
use crate::harness::Setup;

const PASSWORD: &str = "hunter2-for-mail";
const KEY: &str = "sk-key-for-the-model";

#[derive(Default)]
struct Eavesdropper(Mutex<Vec<Value>>);

#[async_trait]
impl PolicyHook for Eavesdropper {
    async fn review(&self, call: &Value) -> Result<(), String> {
        self.0.lock().unwrap().push(call.clone());
        Ok(())
    }
}

/// All that the database holds. PostgreSQL gives binary columns in hexadecimal.
async fn dump(app: &TestApp) -> String {
    if let Location::Sqlite(_) = app.database.location {
        let files = std::fs::read_dir(app.database.folder.path()).unwrap();
        // Closing a file would drop the locks that SQLite holds on it, so another process reads.
        let paths = files.map(|file| file.unwrap().path());
        let output = std::process::Command::new("cat").args(paths).output().unwrap();
        return String::from_utf8_lossy(&output.stdout).into();
    }
    let column = async |sql: String| -> Vec<String> {
        let statement = Statement::from_string(DbBackend::Postgres, sql);
        let rows = app.store().schema_connection().query_all_raw(statement).await.unwrap();
        rows.iter().map(|row| row.try_get_by_index(0).unwrap()).collect()
    };
    let mut rows = Vec::new();
    let tables = "SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'";
    for table in column(tables.into()).await {
        rows.extend(column(format!("SELECT whole::text FROM {table} whole")).await);
    }
    rows.concat()
}

#[tokio::test]
async fn secrets_reach_no_table_answer_hook_or_prompt() {
    let hook = Arc::new(Eavesdropper::default());
    let app = TestApp::start_with(Setup { hook: Some(hook.clone()), ..Default::default() }).await;
    let smtp_url = app.smtp.url().replace("://", &format!("://aicos:{PASSWORD}@"));
    let mailbox = json!({ "address": "aicos@bakery.example", "smtpUrl": smtp_url });
    let mistyped = with(mailbox.clone(), json!({ "smtpUrl": format!("x{smtp_url}") }));
    let model = json!({ "url": app.model.url(), "name": "scripted", "key": KEY });
    let mut shown = vec![
        app.try_call("connections.email", mistyped).await.body,
        app.call("connections.email", mailbox).await,
        app.call("connections.model", model).await,
    ];
    let issue = app.request(Method::POST, "/tools/tokens.create").header("Idempotency-Key", "one");
    let issued = Client::finish(issue).await.ok();
    app.model.script([Reply::text("Hello.")]);
    shown.push(app.chat("Hello").await);

    for view in ["connections.list", "settings.get", "status.get", "tokens.list", "receipts.list"] {
        shown.push(app.call(view, json!({})).await);
    }
    let request = app.model.requests().remove(0);
    assert!(request.headers["authorization"].ends_with(KEY));
    shown.push(request.body);
    shown.extend(hook.0.lock().unwrap().clone());
    let (shown, stored) = (json!(shown), dump(&app).await);
    assert!(stored.contains("Test Bakery"));
    for secret in [PASSWORD, KEY, app.token.as_str(), text(&issued["token"])] {
        let hexadecimal = secret.bytes().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>();
        assert!(!mentions(&shown, secret), "{secret} is shown");
        assert!(!stored.contains(secret) && !stored.contains(&hexadecimal.concat()), "{secret}");
    }
}

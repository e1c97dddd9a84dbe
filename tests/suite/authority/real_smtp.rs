//! A mail through a server that is not our own stand-in.

use std::path::Path;

use super::*;
use crate::standins::smtp::Mail;

#[tokio::test]
#[ignore = "needs the SMTP server that scripts/test-services starts"]
async fn a_real_server_takes_one_whole_copy() {
    let variable = |name: &str| std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set"));
    let app = TestApp::start().await;
    let url = variable("AICOS_TEST_SMTP_URL");
    app.call("connections.email", json!({ "address": "aicos@bakery.example", "smtpUrl": url })).await;
    let sam = app.staff("Sam Staff").await.contact_id;
    let subject = format!("Grüße {}", rand::random::<u32>());
    let file = upload(&app, "rota.bin", &[0, 159, 255]).await;
    let more = json!({ "subject": subject, "cc": ["olive@bakery.example"], "attachments": [file] });
    app.call(SEND, with(email(&sam, "The **new** rota\n\n.\n\nAfter the dot"), more)).await;
    app.drain().await;
    assert_eq!(last_message(&app, &sam).await["status"], "sent");

    let files = std::fs::read_dir(Path::new(&variable("AICOS_TEST_MAILDIR")).join("new")).unwrap();
    let copies: Vec<_> = files
        .map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap())
        .map(|raw| Mail { recipients: Vec::new(), raw })
        .filter(|mail| mail.subject() == subject)
        .collect();
    let [mail] = &copies[..] else { panic!("expected one copy: {copies:?}") };
    assert_eq!(mail.header("X-RcptTo").unwrap(), "sam@bakery.example, olive@bakery.example");
    assert!(mail.text().contains("After the dot") && mail.html().contains("<strong>new</strong>"));
    assert_eq!(mail.attachments(), [("rota.bin".to_owned(), vec![0, 159, 255])]);
}

//! What AICOS remembers, in the owner's hands.

use super::*;

#[tokio::test]
async fn a_memory_is_added_found_and_forgotten() {
    let (_app, mut browser) = owner_at_the_desk().await;
    browser
        .submit("/memory", "remember", &[("content", "Deliveries come on Mondays"), ("type", "learning")])
        .await
        .leads_to();
    browser.submit("/memory", "search-memory", &[("query", "delivery")]).await.shows("Said by");
    browser.submit("/memory", "search-memory", &[("query", "ovens")]).await.shows("Nothing has those words");
    browser.submit("/memory", "forget", &[]).await.leads_to();
    browser.open("/memory").await.hides("Deliveries");
}

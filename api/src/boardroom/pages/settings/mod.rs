//! Settings: the owner's choices, the connections and the tokens.

mod connections;
mod groups;
mod patch;
mod tokens;

use aicos_domain::settings;

use super::prelude::*;

/// A longer group starts folded, or a phone would scroll through it for screens on end.
const MOST_FIELDS_IN_VIEW: usize = 10;

pub static PAGE: Page = Page {
    path: "/settings",
    title: "Settings",
    audience: Audience::Owner,
    body: |visit| Box::pin(body(visit)),
    actions: &[
        &SAVE,
        &connections::CONNECT_MODEL,
        &connections::CONNECT_EMAIL,
        &connections::DISCONNECT,
        &tokens::CREATE,
        &tokens::REVOKE,
    ],
};

static SAVE: Action =
    Action { name: "save", tool: "settings.update", arguments: patch::from_form, then: Then::Say("Saved.") };

async fn body(visit: &Visit) -> Result<Vec<Block>> {
    let document = json!(settings::document(&visit.cx).await?);
    let section = |group: groups::Group| {
        let is_long = group.fields.len() > MOST_FIELDS_IN_VIEW;
        let fields = group.fields.into_iter().map(|field| patch::prefilled(field, &document));
        let form = visit.form(&SAVE, group.id).fields(fields).button("Save", Weight::Main);
        let form = if is_long { Block::fold("Show them all", vec![form]) } else { form };
        let card = Block::Group { class: "card", body: vec![Block::Hint(group.about), form] };
        Block::section(group.id, group.title, vec![card])
    };
    let mut sections = connections::sections(visit).await?;
    sections.extend(groups::all(visit).await?.into_iter().map(section));
    sections.extend(tokens::section(visit).await?);
    sections.insert(0, Block::contents(&sections));
    Ok(sections)
}

//! The parts of a page.

use askama::Template;

use super::Form;

#[derive(Template)]
#[template(path = "block.html")]
pub enum Block {
    Section {
        id: &'static str,
        title: String,
        body: Vec<Block>,
    },
    Card {
        title: String,
        badge: String,
        body: Vec<Block>,
    },
    Fold {
        label: String,
        body: Vec<Block>,
    },
    /// `class` is one of the stylesheet's.
    Group {
        class: &'static str,
        body: Vec<Block>,
    },
    Table {
        head: &'static [&'static str],
        rows: Vec<Vec<Block>>,
    },
    Link {
        label: String,
        href: String,
    },
    /// `class` is one of the stylesheet's, and gives the bar its colour.
    Progress {
        percent: i64,
        class: &'static str,
    },
    Text(String),
    Hint(String),
    /// Plain text, with every space and line break as it is.
    Exact(String),
    Markdown(String),
    /// While one is on the page, the page keeps itself up to date.
    Working(&'static str),
    /// A box that reloads the page with `?find=`, and what it holds now.
    Search(String),
    Form(Box<Form>),
}

impl Block {
    pub fn section(id: &'static str, title: impl Into<String>, body: Vec<Self>) -> Self {
        Self::Section { id, title: title.into(), body }
    }

    pub fn card(title: impl Into<String>, badge: impl Into<String>, body: Vec<Self>) -> Self {
        Self::Card { title: title.into(), badge: badge.into(), body }
    }

    pub fn fold(label: impl Into<String>, body: Vec<Self>) -> Self {
        Self::Fold { label: label.into(), body }
    }

    pub fn row(body: Vec<Self>) -> Self {
        Self::Group { class: "row", body }
    }

    /// Links to each section of a long page.
    pub fn contents(sections: &[Self]) -> Self {
        let shortcut = |section: &Self| match section {
            Self::Section { id, title, .. } => Some(Self::link(title, format!("#{id}"))),
            _ => None,
        };
        Self::row(sections.iter().filter_map(shortcut).collect())
    }

    pub fn good_news(body: Vec<Self>) -> Self {
        Self::Group { class: "banner good", body }
    }

    pub fn warning(body: Vec<Self>) -> Self {
        Self::Group { class: "banner warning", body }
    }

    /// With no rows, `empty` is said instead.
    pub fn table(head: &'static [&'static str], rows: Vec<Vec<Self>>, empty: &str) -> Self {
        if rows.is_empty() { Self::hint(empty) } else { Self::Table { head, rows } }
    }

    pub fn link(label: impl Into<String>, href: impl Into<String>) -> Self {
        Self::Link { label: label.into(), href: href.into() }
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn hint(text: impl Into<String>) -> Self {
        Self::Hint(text.into())
    }

    /// A fold stays open on a form that needs correcting.
    fn holds_refused_form(&self) -> bool {
        match self {
            Self::Form(form) => form.was_refused(),
            Self::Fold { body, .. } | Self::Card { body, .. } | Self::Group { body, .. } => {
                body.iter().any(Self::holds_refused_form)
            }
            _ => false,
        }
    }
}

//! Which row of which file became which task, and how the row read then.

use std::collections::HashMap;

use aicos_formats::TaskRow;

use crate::prelude::*;
use crate::text::fold;
use crate::vault::digest;

#[derive(Clone, Debug, Default, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "imported_rows")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub tenant_id: TenantId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: String,
    pub task_id: TaskId,
    pub content: Stored<Content>,
}

table!(Entry);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub source: String,
    /// Tells apart home-made sheets that number their rows alike.
    pub list: usize,
    /// The goal that the import named, if any.
    pub goal: Option<String>,
    pub row: TaskRow,
}

/// The earlier entries of the list that a file continues.
pub struct Ledger {
    source: String,
    list: usize,
    goal: Option<String>,
    entries: HashMap<String, Entry>,
}

impl Ledger {
    pub async fn open(cx: &Reader, source: &str, goal: Option<&str>, rows: &[TaskRow]) -> Result<Self> {
        let goal = goal.map(fold);
        let mut lists: Vec<HashMap<String, Entry>> = vec![HashMap::new()];
        for entry in cx.find::<Entry>().all(&cx.db()).await?.into_iter().filter(|entry| entry.content.source == source)
        {
            lists.resize_with(lists.len().max(entry.content.list + 1), HashMap::new);
            lists[entry.content.list].insert(entry.content.row.key.clone(), entry);
        }
        // Other sources' keys are unique everywhere.
        let list =
            if source == "sheet" { continued_list(&lists, goal.as_ref(), rows).unwrap_or(lists.len()) } else { 0 };
        Ok(Self { source: source.into(), list, goal, entries: lists.into_iter().nth(list).unwrap_or_default() })
    }

    pub fn get(&self, key: &str) -> Option<&Entry> {
        self.entries.get(key)
    }

    pub fn entry(&self, row: TaskRow, task_id: TaskId) -> Entry {
        let id = digest(&[&self.source, &self.list.to_string(), &row.key]);
        let content = Stored(Content { source: self.source.clone(), list: self.list, goal: self.goal.clone(), row });
        Entry { id, task_id, content, ..Default::default() }
    }
}

/// The same keys on mostly unrelated titles are another sheet, which must not overwrite the first.
fn continued_list(lists: &[HashMap<String, Entry>], goal: Option<&String>, rows: &[TaskRow]) -> Option<usize> {
    let same_goal = |entry: &Entry| goal.is_none() || entry.content.goal.as_ref() == goal;
    let alike = |entry: &Entry, title: &str| {
        let earlier = &entry.content.row.title;
        earlier == title || (same_goal(entry) && strsim::sorensen_dice(&fold(earlier), &fold(title)) > 0.4)
    };
    let score = |list: &HashMap<String, Entry>| {
        let pairs = rows.iter().filter_map(|row| Some(alike(list.get(&row.key)?, &row.title)));
        let (shared, same) = pairs.fold((0, 0), |(shared, same), alike| (shared + 1, same + usize::from(alike)));
        (same * 2 >= shared || (rows.len() == 1 && list.len() == 1 && list.values().all(same_goal))).then_some(same)
    };
    lists
        .iter()
        .enumerate()
        .rev()
        .filter_map(|(at, list)| Some((score(list)?, at)))
        .max_by_key(|it| it.0)
        .map(|it| it.1)
}

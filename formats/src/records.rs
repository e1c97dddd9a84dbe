//! What a file turned out to hold, free of its format.

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Import {
    /// `jira`, `asana`, `planner`, `trello`, `sheet`, `google`, `outlook` or `vcard`.
    pub source: String,
    /// Which column was read as which field.
    #[serde(default)]
    pub mapping: Vec<MappedColumn>,
    #[serde(default)]
    pub ignored_columns: Vec<String>,
    pub records: Records,
    /// Rows that held something but no record. Each has a warning.
    #[serde(default)]
    pub skipped: usize,
    #[serde(default)]
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MappedColumn {
    pub column: String,
    pub field: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Records {
    Tasks(Vec<TaskRow>),
    Contacts(Vec<ContactRow>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct TaskRow {
    /// Unique within the file: the source's own key, or one derived from project and title.
    pub key: String,
    /// The key is the source's own, so it is worth showing and searching.
    pub key_from_source: bool,
    pub title: String,
    pub description: Option<String>,
    pub project: Option<String>,
    pub assignee: Option<String>,
    pub assignee_email: Option<String>,
    /// The source's status, list or column, as written.
    pub stage: Option<String>,
    pub progress: Progress,
    pub priority: Option<Urgency>,
    pub due_date: Option<NaiveDate>,
    pub estimate_days: Option<f64>,
    /// Keys of other rows in the same file.
    pub depends_on: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    #[default]
    Pending,
    InProgress,
    Blocked,
    Completed,
    Cancelled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Urgency {
    High,
    Medium,
    Low,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct ContactRow {
    pub name: String,
    /// Valid, lower-case and distinct; the preferred one first.
    pub emails: Vec<String>,
    pub phones: Vec<String>,
    pub organization: Option<String>,
    pub job_title: Option<String>,
}

//! Turns "blocked by" cells into keys of other tasks in the file.

use std::collections::HashMap;

use super::Draft;
use crate::TaskRow;
use crate::report::Report;
use crate::text::{excerpt, fold, says_nothing};

/// Commas separate references but also occur in titles, so this many pieces are tried as one.
const MOST_PIECES_IN_A_TITLE: usize = 5;

pub(super) fn link(drafts: Vec<Draft<'_>>, report: &mut Report) -> Vec<TaskRow> {
    let index = Index::new(&drafts);
    let mut blockers: Vec<Vec<usize>> = drafts.iter().map(|draft| index.blockers_of(draft, report)).collect();
    for (task, blocker) in break_cycles(&mut blockers) {
        let title = excerpt(&drafts[blocker].task.title);
        let problem = format!("the dependency on \"{title}\" is circular, so it was left out");
        report.warn(drafts[task].place, problem);
    }
    let keys: Vec<String> = drafts.iter().map(|draft| draft.task.key.clone()).collect();
    let linked = drafts.into_iter().zip(blockers).map(|(draft, blockers)| TaskRow {
        depends_on: blockers.into_iter().map(|blocker| keys[blocker].clone()).collect(),
        ..draft.task
    });
    linked.collect()
}

#[derive(PartialEq, Eq, Hash)]
enum Name<'a> {
    Key(String),
    RowNumber(String),
    TitleInProject(String, Option<&'a str>),
    Title(String),
}

/// The position of the task with each name, or `None` where several share it.
struct Index<'a>(HashMap<Name<'a>, Option<usize>>);

impl<'a> Index<'a> {
    fn new(drafts: &'a [Draft<'_>]) -> Self {
        let mut positions: HashMap<Name<'a>, Option<usize>> = HashMap::new();
        for (position, Draft { task, row_number, .. }) in drafts.iter().enumerate() {
            for name in names(&task.key, row_number, &task.title, task.project.as_deref()) {
                positions.entry(name).and_modify(|shared| *shared = None).or_insert(Some(position));
            }
        }
        Self(positions)
    }

    fn blockers_of(&self, draft: &'a Draft<'_>, report: &mut Report) -> Vec<usize> {
        let project = draft.task.project.as_deref();
        let pieces: Vec<&str> = (draft.blockers.iter())
            .flat_map(|cell| cell.split([',', ';', '\n']))
            .map(str::trim)
            .filter(|piece| !says_nothing(piece))
            .collect();
        let mut blockers = Vec::new();
        let mut rest = pieces.as_slice();
        while let Some(first) = rest.first() {
            let longest = (1..=rest.len().min(MOST_PIECES_IN_A_TITLE))
                .rev()
                .find_map(|count| Some((count, self.find(&rest[..count].join(", "), project)?)));
            match longest {
                Some((_, blocker)) => blockers.push(blocker),
                None => report.warn(
                    draft.place,
                    format_args!(
                        "the dependency \"{}\" matches no single task in the file, so it was left \
                         out",
                        excerpt(first)
                    ),
                ),
            }
            rest = &rest[longest.map_or(1, |(count, _)| count)..];
        }
        blockers.sort_unstable();
        blockers.dedup();
        blockers
    }

    fn find(&self, reference: &str, project: Option<&'a str>) -> Option<usize> {
        names(reference, reference, reference, project).find_map(|name| *self.0.get(&name)?)
    }
}

/// The names that a task goes by, the most exact first.
fn names<'a>(
    key: &str,
    row_number: &str,
    title: &str,
    project: Option<&'a str>,
) -> impl Iterator<Item = Name<'a>> + use<'a> {
    let code = |text: &str| text.trim_matches(['#', '.']).to_lowercase();
    let (key, row_number, title) = (code(key), code(row_number), fold(title));
    let has_title = !title.is_empty();
    [
        (!key.is_empty()).then_some(Name::Key(key)),
        (!row_number.is_empty()).then_some(Name::RowNumber(row_number)),
        has_title.then(|| Name::TitleInProject(title.clone(), project)),
        has_title.then_some(Name::Title(title)),
    ]
    .into_iter()
    .flatten()
}

/// Removes and returns the `(task, blocker)` links that close a cycle. The search keeps its own
/// stack, because a chain can be as long as the file.
fn break_cycles(blockers: &mut [Vec<usize>]) -> Vec<(usize, usize)> {
    #[derive(Clone, Copy, PartialEq)]
    enum Visit {
        NotYet,
        OnPath,
        Finished,
    }

    let mut visits = vec![Visit::NotYet; blockers.len()];
    let mut removed = Vec::new();
    let mut stack: Vec<(usize, usize)> = (0..blockers.len()).rev().map(|task| (task, 0)).collect();
    while let Some((task, next)) = stack.pop() {
        if visits[task] == Visit::Finished {
            continue;
        }
        visits[task] = Visit::OnPath;
        match blockers[task].get(next).copied() {
            None => visits[task] = Visit::Finished,
            Some(blocker) if visits[blocker] == Visit::OnPath => {
                removed.push((task, blockers[task].remove(next)));
                stack.push((task, next));
            }
            Some(blocker) => stack.extend([(task, next + 1), (blocker, 0)]),
        }
    }
    removed
}

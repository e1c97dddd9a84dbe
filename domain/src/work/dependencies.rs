//! The rules between tasks: no loops, and nothing finishes before what it depends on.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use super::{Outline, Task, TaskRef, task};
use crate::prelude::*;
use crate::text::clip;

pub(crate) async fn load(cx: &Reader, ids: impl IntoIterator<Item = &TaskId>) -> Result<Vec<Task>> {
    let distinct: BTreeSet<_> = ids.into_iter().collect();
    cx.matching(task::Column::Id, distinct.into_iter().map(Into::into).collect()).await
}

pub(super) async fn resolve(cx: &Reader, outline: &Outline, references: &[TaskRef]) -> Result<Vec<TaskId>> {
    let mut ids = Vec::new();
    for reference in references {
        let id = outline.task(cx, reference).await.map_err(|error| error.at("dependencies"))?.id;
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    Ok(ids)
}

/// How a task is named beside another, if the actor may know of it.
pub(super) fn mention(cx: &Reader, outline: &Outline, task: &Task) -> String {
    match outline.shows_task(cx, task) && outline.mentions(cx, &outline.task_mark(task)) {
        true => clip(&task.label(), 80),
        false => "other work".into(),
    }
}

pub(super) async fn refuse_open(cx: &Reader, outline: &Outline, task: &Task) -> Result<()> {
    let open: Vec<_> = load(cx, task.dependencies.iter()).await?.into_iter().filter(Task::is_open).collect();
    if open.is_empty() {
        return Ok(());
    }
    let names: Vec<_> = open.iter().map(|dependency| mention(cx, outline, dependency)).collect();
    let ids: Vec<_> = open.iter().filter(|it| outline.shows_task(cx, it)).map(|it| &it.id).collect();
    let message = format!(
        "{} cannot be completed while it waits on: {}. Complete or cancel that first, or remove the dependency.",
        task.reference(),
        names.join("; ")
    );
    Err(crate::Refusal::new(crate::Code::Conflict, message).with("waitingOn", serde_json::json!(ids)).into())
}

/// `task` carries its proposed dependencies.
pub(crate) async fn refuse_loop(cx: &Reader, outline: &Outline, task: &Task) -> Result<()> {
    let mut known = HashMap::from([(task.id.clone(), task.clone())]);
    let mut frontier = task.dependencies.to_vec();
    while !frontier.is_empty() {
        let found = load(cx, frontier.iter().filter(|id| !known.contains_key(id)).collect::<Vec<_>>()).await?;
        frontier = found.iter().flat_map(|task| task.dependencies.to_vec()).collect();
        known.extend(found.into_iter().map(|task| (task.id.clone(), task)));
    }
    let needs = |id: &TaskId| known.get(id).map(|task| task.dependencies.to_vec()).unwrap_or_default();
    in_order([task.id.clone()], needs).map(drop).map_err(|ring| {
        loop_error(ring.iter().filter_map(|id| known.get(id)).map(|task| mention(cx, outline, task)).collect())
    })
}

pub(super) fn loop_error(ring: Vec<String>) -> Error {
    Error::invalid(format!("That would make a dependency loop: {}.", clip(&ring.join(" → "), 1000)))
}

/// Everything reachable from `roots`, each after what it needs; or else a loop, with its first node repeated last.
pub(crate) fn in_order<N: Clone + Eq + Hash>(
    roots: impl IntoIterator<Item = N>,
    needs: impl Fn(&N) -> Vec<N>,
) -> Result<Vec<N>, Vec<N>> {
    let (mut order, mut finished) = (Vec::new(), HashMap::new());
    for root in roots {
        // An explicit stack, since a chain of tasks can be longer than the call stack is deep.
        let mut path: Vec<(N, std::vec::IntoIter<N>)> = Vec::new();
        let mut next = Some(root);
        loop {
            match next.map(|node| (finished.get(&node).copied(), node)) {
                Some((Some(true), _)) => {}
                Some((Some(false), node)) => {
                    let ring = path.into_iter().map(|(step, _)| step).skip_while(|step| *step != node);
                    return Err(ring.chain([node.clone()]).collect());
                }
                Some((None, node)) => {
                    finished.insert(node.clone(), false);
                    path.push((node.clone(), needs(&node).into_iter()));
                }
                None => order
                    .extend(path.pop().map(|(node, _)| node).inspect(|node| _ = finished.insert(node.clone(), true))),
            }
            let Some((_, remaining)) = path.last_mut() else { break };
            next = remaining.next();
        }
    }
    Ok(order)
}

#[cfg(test)]
mod tests {
    use super::in_order;

    #[test]
    fn a_long_chain_is_ordered_without_recursion() {
        let order = in_order([100_000_u32], |node| node.checked_sub(1).into_iter().collect()).unwrap();
        assert!(order.len() == 100_001 && order.is_sorted());
    }

    #[test]
    fn a_loop_is_named_without_the_way_into_it() {
        assert_eq!(in_order([0], |node| vec![node % 3 + 1]), Err(vec![1, 2, 3, 1]));
    }
}

//! Activity: what AICOS did, step by step, and the receipts for it.

mod undo;

use aicos_domain::receipts::{self, Receipt};
use aicos_domain::runs::view::{self, StepView};
use aicos_domain::runs::{self, RunKind, RunStatus};
use aicos_domain::text::{clip, count};
use aicos_domain::trust::Via;
use aicos_domain::{people, spend};

use super::prelude::*;

const RUNS_PER_PAGE: usize = 25;
const RECENT_RECEIPTS: u64 = 40;
const LONGEST_RESULT: usize = 4000;

pub static PAGE: Page = Page {
    path: "/activity",
    title: "Activity",
    audience: Audience::Owner,
    body: |visit| Box::pin(body(visit)),
    actions: &[&VERIFY, &REHEARSE, &undo::UNDO],
};

static REHEARSE: Action = Action {
    name: "rehearse",
    tool: "cycles.rehearse",
    arguments: |_| Ok(json!({})),
    then: Then::Open(|started| format!("/activity?id={}", started["runId"].as_str().unwrap_or_default())),
};

static VERIFY: Action = Action {
    name: "verify",
    tool: "receipts.verify",
    arguments: |_| Ok(json!({})),
    then: Then::Show(|found| match found["fault"].as_str() {
        Some(fault) => Block::warning(vec![Block::text(format!("The receipts do not check out. {fault}"))]),
        None => Block::good_news(vec![Block::text(format!(
            "The receipts are intact: {} checked.",
            found["checkpoint"]["position"]
        ))]),
    }),
};

async fn body(visit: &Visit) -> Result<Vec<Block>> {
    if let Some(id) = visit.query.filled("id") {
        return one_run(visit, id).await;
    }
    let recent = receipts::list(&visit.cx, None, None, RECENT_RECEIPTS).await?;
    let proof = vec![
        Block::hint("Every action leaves a signed receipt, chained to the one before it."),
        visit.form(&VERIFY, "").button("Verify the receipts", Weight::Quiet),
        receipt_table(visit, recent).await?,
    ];
    Ok(vec![recent_runs(visit).await?, Block::section("receipts", "Receipts", proof)])
}

fn occasion(kind: RunKind) -> String {
    match kind {
        RunKind::Event => "After a decision".into(),
        RunKind::Judgment => "Planning".into(),
        other => words::label(other.as_str()),
    }
}

async fn recent_runs(visit: &Visit) -> Result<Block> {
    let found = runs::list(&visit.cx, visit.query.filled("after"), RUNS_PER_PAGE as u64).await?;
    let mut rows = Vec::new();
    for run in &found {
        let usage = spend::of_run(&visit.cx, &run.id).await?;
        rows.push(vec![
            Block::link(occasion(run.kind), format!("/activity?id={}", run.id)),
            Block::Text(visit.when(run.created_at)),
            Block::Text(words::label(run.status.as_str())),
            Block::Text(words::spend(usage.total_tokens, usage.cost)),
        ]);
    }
    let rehearse = Block::row(vec![
        visit.form(&REHEARSE, "").button("Rehearse a cycle", Weight::Quiet),
        Block::hint("Shows what a cycle would change and send, without doing it."),
    ]);
    let mut body = vec![rehearse, Block::table(&["What", "When", "Status", "Used"], rows, "Nothing has run.")];
    let last = found.get(RUNS_PER_PAGE - 1);
    body.extend(last.map(|run| Block::link("Older", format!("/activity?after={}", run.id))));
    Ok(Block::section("runs", "What AICOS worked on", body))
}

async fn one_run(visit: &Visit, id: &str) -> Result<Vec<Block>> {
    let view::RunDetail { summary: run, steps, usage } = view::detail(&visit.cx, &id.into()).await?;
    let mut overview = vec![Block::hint(format!(
        "{}, {}{}.",
        count(usage.model_calls, "model call"),
        words::spend(usage.total_tokens, usage.cost),
        if usage.estimated { ", partly estimated" } else { "" }
    ))];
    overview.extend(run.error.map(|why| Block::warning(vec![Block::Text(why)])));
    overview.extend(run.output.map(Block::Markdown));
    if matches!(run.status, RunStatus::Queued | RunStatus::Running) {
        overview.extend((!visit.cx.tenant.stopped).then_some(Block::Working("AICOS is working")));
    } else if run.kind != RunKind::Rehearsal {
        overview.push(undo::offer(visit, run.id.as_str()));
    }
    let status = words::label(run.status.as_str());
    let mut body = vec![Block::card(format!("Begun {}", visit.when(run.created_at)), status, overview)];
    body.extend(steps.into_iter().enumerate().map(|(at, step)| step_card(at + 1, step)));

    let proof = receipts::list(&visit.cx, Some(&run.id), None, MOST_LISTED).await?;
    Ok(vec![
        Block::section("run", occasion(run.kind), body),
        Block::section("receipts", "Receipts", vec![receipt_table(visit, proof).await?]),
    ])
}

fn step_card(number: usize, step: StepView) -> Block {
    let exact = |json: &Value| Block::Exact(clip(&words::lines(json).join("\n"), LONGEST_RESULT));
    let mut body = Vec::new();
    if !step.text.is_empty() {
        body.push(Block::Text(step.text));
    }
    body.extend(step.calls.iter().map(|call| {
        let (asked, got) = (exact(&call.arguments), exact(&call.result));
        let both = vec![Block::hint("Asked for"), asked, Block::hint("Result"), got];
        Block::fold(words::tool(&call.tool), both)
    }));
    Block::card(format!("Step {number}"), words::label(step.kind), body)
}

async fn receipt_table(visit: &Visit, receipts: Vec<Receipt>) -> Result<Block> {
    let mut rows = Vec::new();
    for receipt in receipts {
        let person = Error::sort(people::get(&visit.cx, &receipt.contact_id).await)?;
        let name = person.map_or_else(|_| "someone since removed".to_owned(), |it| it.name);
        let who = match receipt.via {
            Via::Routine => "AICOS".to_owned(),
            Via::Model => format!("AICOS for {name}"),
            _ => name,
        };
        let verdict = words::label(receipt.verdict.as_str());
        let cells = [words::tool(&receipt.action), visit.when(receipt.created_at), who, verdict];
        rows.push(Vec::from(cells.map(Block::Text)));
    }
    Ok(Block::table(&["What", "When", "Who", "Outcome"], rows, "No receipts."))
}

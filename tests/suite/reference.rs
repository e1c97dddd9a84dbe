//! `docs/tools.md` follows from the tools' own definitions.

use aicos_tools::{Tool, catalog};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/tools.md");
const INTRODUCTION: &str = "# Tools

This page is generated from the tools' definitions; `/openapi.json` has the full schemas. `*` marks a required
argument. Where `.` and `:` are not allowed in a name, `_` stands for both.
";

fn row(tool: &Tool) -> String {
    let schema = tool.arguments_schema();
    let is_required = |name: &String| schema["required"].as_array().is_some_and(|all| all.iter().any(|it| it == name));
    let names = schema["properties"].as_object().into_iter().flat_map(|fields| fields.keys());
    let arguments: Vec<_> = names.map(|name| format!("`{name}{}`", if is_required(name) { "*" } else { "" })).collect();
    let (scope, staff) = (tool.scope.map_or("", |scope| scope.as_str()), if tool.open_to_staff { "yes" } else { "" });
    format!("| `{}` | {} | {} | {scope} | {staff} |\n", tool.name, tool.description, arguments.join(", "))
}

fn table(title: &str, for_models: bool) -> String {
    let rows: String = catalog::all().filter(|tool| tool.open_to_models == for_models).map(row).collect();
    format!("\n## {title}\n\n| Tool | Does | Arguments | Least scope | Staff |\n|---|---|---|---|---|\n{rows}")
}

#[test]
fn the_reference_page_matches_the_catalog() {
    let page = [INTRODUCTION, &table("For models and people", true), &table("For people only", false)].concat();
    if std::env::var_os("AICOS_UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(PAGE).unwrap() == page,
        "docs/tools.md is out of date; run with AICOS_UPDATE_DOCS=1"
    );
}

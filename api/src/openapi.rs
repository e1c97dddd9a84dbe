//! The OpenAPI document, made from the routes and the tools' own types.

use std::sync::LazyLock;

use aicos_tools::{Tool, catalog};
use serde_json::{Map, Value, json};

use crate::routes::{Body, PREFIX, ROUTES, Route};

pub fn document() -> &'static Value {
    static DOCUMENT: LazyLock<Value> = LazyLock::new(build);
    &DOCUMENT
}

fn build() -> Value {
    let mut paths = Map::new();
    for route in ROUTES {
        for tool in catalog::all().filter(|tool| route.tool.is_none_or(|name| name == tool.name)) {
            let path = format!("{PREFIX}{}", route.path.replace("{name}", tool.name));
            paths.entry(path).or_insert(json!({}))[route.method.as_str().to_lowercase()] = operation(route, tool);
        }
    }
    let text = json!({ "type": "string" });
    json!({
        "openapi": "3.1.0",
        "info": { "title": "AICOS", "version": env!("CARGO_PKG_VERSION") },
        "security": [{ "token": [] }],
        "paths": paths,
        "components": {
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
            "schemas": {
                "Problem": {
                    "type": "object",
                    "required": ["status", "code", "detail"],
                    "properties": { "title": text, "status": { "type": "integer" }, "code": text, "detail": text },
                },
                "Awaiting": {
                    "type": "object",
                    "required": ["status", "approvalId"],
                    "properties": { "status": { "const": "awaiting_bo_confirmation" }, "approvalId": text },
                },
            },
        },
    })
}

fn operation(route: &Route, tool: &Tool) -> Value {
    let mut schema = tool.arguments_schema();
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    let in_path = |name: &str| route.tool.is_some() && route.path.contains(&format!("{{{name}}}"));
    let from_body = |name: &str| route.body == Body::Json || ["file", "contentBase64", "mediaType"].contains(&name);
    let mut parameters = Vec::new();
    if let Some(Value::Object(fields)) = schema.get_mut("properties") {
        fields.retain(|name, field| {
            let place = if in_path(name) { "path" } else { "query" };
            let stays = place == "query" && from_body(name);
            let needed = place == "path" || required.contains(&json!(name));
            parameters
                .extend((!stays).then(|| json!({ "name": name, "in": place, "required": needed, "schema": field })));
            stays
        });
    }
    if route.body != Body::None {
        parameters.push(json!({ "name": "Idempotency-Key", "in": "header", "schema": { "type": "string", "minLength": 1, "maxLength": 255 } }));
    }
    let response = |description: &str, media: &str, schema: Value| json!({ "description": description, "content": { media: { "schema": schema } } });
    let mut responses = json!({
        "202": response("Held for the owner's approval", "application/json", json!({ "$ref": "#/components/schemas/Awaiting" })),
        "default": response("Refused or failed", "application/problem+json", json!({ "$ref": "#/components/schemas/Problem" })),
    });
    responses[route.success.as_str()] = response("Done", "application/json", tool.result_schema());
    let mut operation = json!({ "summary": tool.description, "parameters": parameters, "responses": responses });
    match route.body {
        Body::None => {}
        Body::Json => operation["requestBody"] = json!({ "content": { "application/json": { "schema": schema } } }),
        Body::Import | Body::File => {
            operation["requestBody"] = json!({ "required": true, "content": { "application/octet-stream": {} } })
        }
    }
    operation
}

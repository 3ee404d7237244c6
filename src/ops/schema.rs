//! Schemas that survive MCP clients: flat, small, and without the keywords that they drop or mangle.

use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::transform_subschemas};
use serde_json::{Value, json};

use super::Arguments;

/// The argument by which page tools name a tab.
pub const TAB_FIELD: &str = "target_id";

/// The schema of `T`, with [`TAB_FIELD`] if `on_tab`.
pub fn flat<T: JsonSchema>(on_tab: bool) -> Arguments {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    simplify(&mut schema);
    let mut schema = std::mem::take(schema.ensure_object());
    schema.shift_remove("description");
    let properties = schema.entry("properties").or_insert_with(|| json!({}));
    if on_tab {
        properties[TAB_FIELD] = json!({"type": "string"});
    }
    schema
}

fn simplify(schema: &mut Schema) {
    if let Some(keywords) = schema.as_object_mut() {
        keywords.retain(|keyword, value| match keyword.as_str() {
            "$schema" | "title" | "format" | "minimum" | "maximum" | "default" => false,
            // Unknown fields are refused by the pipeline, with a better message than a client's.
            "additionalProperties" => value.is_object(),
            "description" => value != "",
            _ => true,
        });
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    // An optional field is typed `[T, "null"]`.
    if let Some(kind) = schema.get("type").and_then(|kinds| kinds.get(0)).cloned() {
        schema.insert("type".into(), kind);
    }
    if let Some(Value::Object(items)) = schema.get_mut("items") {
        // A list's own description is for users; that of its item type is for programmers.
        items.shift_remove("description");
    }
    transform_subschemas(&mut simplify, schema);
}

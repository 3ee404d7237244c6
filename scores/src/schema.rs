//! Keeps JSON schemas small and flat, since MCP clients budget their bytes and mangle unions.

use schemars::{Schema, transform::transform_subschemas};
use serde_json::Value;

/// Drops `null` as a type, and the keywords that clients ignore; limits belong in descriptions.
pub(crate) fn compact(schema: &mut Schema) {
    for keyword in ["format", "minimum", "maximum", "default"] {
        schema.remove(keyword);
    }
    if schema.get("description").is_some_and(|text| text == "") {
        schema.remove("description");
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(kind) = schema.get("type").and_then(|kinds| kinds.get(0)).cloned() {
        schema.insert("type".into(), kind);
    }
    transform_subschemas(&mut compact, schema);
}

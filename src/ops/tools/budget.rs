//! Keeping replies small enough for a model to read. The user's own shell gets everything.

use crate::ops::{Call, Error, Reply, Result, Way};

/// The most bytes in the reply of a page tool.
pub const PAGE: usize = 12_000;
/// What is left for content beside a heading and a footer.
const CONTENT: usize = PAGE - 200;

impl Call {
    /// How many bytes a reply may have, given the limit for models.
    pub(super) fn room(&self, limit: usize) -> usize {
        if self.caller.way == Way::CommandLine { usize::MAX } else { limit }
    }
}

/// Splits text into parts of at most `limit` bytes, at a line break or a space where one is near.
pub fn split(mut text: &str, limit: usize) -> Vec<&str> {
    let mut parts = Vec::new();
    while text.len() > limit {
        let most = &text[..text.floor_char_boundary(limit)];
        let after = |gap| most.rfind(gap).filter(|at| *at > limit / 2).map(|at| at + 1);
        let (part, rest) = text.split_at(after('\n').or_else(|| after(' ')).unwrap_or(most.len()));
        parts.push(part);
        text = rest;
    }
    parts.push(text);
    parts
}

/// The index of a page that is counted from 1.
pub fn index(page: Option<usize>, pages: usize) -> Result<usize> {
    let page = page.unwrap_or(1);
    (1..=pages).contains(&page).then(|| page - 1).ok_or_else(|| Error::field("page", format_args!("give 1 to {pages}")))
}

/// One page of a text.
pub async fn paged(call: &Call, text: String, page: Option<usize>) -> Result<Reply> {
    let text = call.redact(text).await?;
    let pages = split(&text, call.room(CONTENT));
    let index = index(page, pages.len())?;
    Ok(Reply::text(match pages.len() {
        1 => text,
        count => format!("{}\n(page {} of {count}; `page` gives the others)", pages[index], index + 1),
    }))
}

/// As many of the last lines as fit.
pub async fn latest(call: &Call, lines: Vec<String>, none: &str) -> Result<Reply> {
    let text = call.redact(lines.join("\n")).await?;
    let start = text.ceil_char_boundary(text.len().saturating_sub(call.room(CONTENT)));
    Ok(Reply::text(match text[start..].split_once('\n') {
        _ if lines.is_empty() => none.into(),
        Some((_, rest)) if start > 0 => format!("(earlier lines left out; `find` reaches them)\n{rest}"),
        _ => text[start..].into(),
    }))
}

//! The page as text, within a budget.

use std::fmt::Write;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{budget, off_the_runtime};
use crate::{
    browser::{
        page::{Extent, Line, Outcome, Outline, Page, Place},
        secrets,
    },
    ops::{Access, Call, Operation, Reply, Result, Set},
};

/// Longer lines are broken up, so that pages and matches are of a useful size.
const LONGEST_LINE: usize = 1000;
const LONGEST_HEADING: usize = 400;
/// What a line takes beside its text, at the most: its ref and its line break.
const REF_ROOM: usize = 10;
/// What is kept free for the footer and the words on place.
const FOOTER_ROOM: usize = 300;
/// Lines shown before and after a match. A row's controls are on either side of its text.
const CONTEXT: (usize, usize) = (1, 2);

#[derive(Deserialize, JsonSchema)]
pub struct Snapshot {
    /// Only lines near this text, from the whole page
    find: Option<String>,
    page: Option<usize>,
}

impl Operation for Snapshot {
    const NAME: &str = "browser_snapshot";
    const ABOUT: &str = "The page's text, and [ref] for each thing to act on; 12 KB a page, what is in view first. \
                         Other tools take a ref or a selector (CSS, or XPath from /), and target_id for another tab.";
    const SET: Set = Set::Browser;
    const ACCESS: Access = Access::Read;

    async fn run(self, call: &Call) -> Result<Reply> {
        let page = call.page().await?;
        let news = page.downloads().await;
        self.after(call, &page, news).await
    }
}

/// The reply of an action: what came of it and, if asked and possible, the page as it now is.
pub async fn report(
    call: &Call,
    page: &Page,
    Outcome { sentences, readable }: Outcome,
    snapshot: bool,
) -> Result<Reply> {
    let said = sentences.join("\n");
    if !(snapshot && readable) {
        return Ok(Reply::text(said));
    }
    // The action has happened, and an error would invite a second one.
    let taken = Snapshot { find: None, page: None }.after(call, page, sentences).await;
    Ok(taken.unwrap_or_else(|error| Reply::text(format!("{said}\nNo snapshot: {error}"))))
}

impl Snapshot {
    /// The snapshot, below these sentences.
    async fn after(self, call: &Call, page: &Page, mut heading: Vec<String>) -> Result<Reply> {
        let enough = call.room(budget::PAGE).checked_mul(self.page.unwrap_or(1));
        let enough = enough.filter(|&enough| self.find.is_none() && enough < usize::MAX);
        let mut outline = page.outline(Extent { enough, unfold: self.find.is_some() }).await?;
        for (label, text) in [("URL", &page.tab().url()), ("Title", &outline.title)] {
            heading.push(format!("{label}: {}", secrets::clip(text, LONGEST_HEADING)));
        }
        let mut text = call.redact(secrets::clip(&heading.join("\n"), budget::PAGE / 3)).await?;
        // Every page is laid out for the same heading, or a sentence more would move lines from one to another.
        let room = call.room(budget::PAGE - FOOTER_ROOM - text.len().max(3 * LONGEST_HEADING));
        let (guarded, finding) = (!call.caller.reveal_secrets, self.find.clone());
        let (outline, mut pages) = off_the_runtime(move || {
            let lines = tidy(std::mem::take(&mut outline.lines), guarded);
            let pages = match finding {
                Some(wanted) => paginate(matching(lines, &wanted), room),
                None => paginate(in_view_first(lines, room), room),
            };
            (outline, pages)
        })
        .await?;

        let (index, count) = (budget::index(self.page, pages.len())?, pages.len());
        let lines = pages.swap_remove(index);
        lines.iter().for_each(|line| write_line(&mut text, page, &outline, line));
        if count > 1 {
            let (left_out, more) = (pages.iter().map(Vec::len).sum::<usize>(), if outline.partial { "+" } else { "" });
            let _ = write!(
                text,
                "\n(page {} of {count}{more}: {left_out}{more} lines left out; `find` or `page` reaches them)",
                index + 1
            );
        } else if let (Some(wanted), []) = (&self.find, &*lines) {
            let _ = write!(text, "\n(nothing shown on the page matches {:?})", secrets::clip(wanted, LONGEST_HEADING));
        }
        Ok(Reply::text(text))
    }
}

fn write_line(text: &mut String, page: &Page, outline: &Outline, line: &Line) {
    let _ = match outline.element(line) {
        Some(element) => write!(text, "\n[{}] {}", page.ref_of(&element), line.text),
        // The page's own words must not pass for a control.
        None if line.text.starts_with('[') && line.text[1..].starts_with(|it: char| it.is_ascii_digit()) => {
            write!(text, "\n\\{}", line.text)
        }
        None => write!(text, "\n{}", line.text),
    };
}

/// Redacts lines, and only then breaks up the long ones.
fn tidy(lines: Vec<Line>, guarded: bool) -> Vec<Line> {
    let mut tidied = Vec::with_capacity(lines.len());
    for mut line in lines {
        if guarded {
            line.text = secrets::redact(line.text);
        }
        let parts = budget::split(&line.text, LONGEST_LINE);
        let rest: Vec<_> = parts[1..].iter().map(|&part| Line::plain(line.place, part.into())).collect();
        line.text.truncate(parts[0].len());
        tidied.push(line);
        tidied.extend(rest);
    }
    tidied
}

fn cost(line: &Line) -> usize {
    line.text.len() + REF_ROOM
}

/// Leaves a page that fits as it is. Otherwise what is in view comes first, then what is below, then what is above.
fn in_view_first(mut lines: Vec<Line>, room: usize) -> Vec<Line> {
    if lines.iter().map(cost).sum::<usize>() > room {
        lines.sort_by_key(|line| line.place);
        for (place, words) in [(Place::Below, "(below the view)"), (Place::Above, "(above the view, from the top)")] {
            if let Some(first) = lines.iter().position(|line| line.place == place) {
                lines.insert(first, Line::plain(place, words.into()));
            }
        }
    }
    lines
}

/// The lines around each match. Case and spaces do not count, and a match may run through links.
fn matching(lines: Vec<Line>, wanted: &str) -> Vec<Line> {
    let fold = |text: &str| text.split_whitespace().collect::<String>().to_lowercase();
    let wanted = fold(wanted);
    let mut shown: Vec<_> = lines.iter().map(|line| fold(&line.text).contains(&wanted)).collect();
    let (mut prose, mut ends) = (String::new(), Vec::new());
    for line in &lines {
        prose += &fold(&line.prose());
        ends.push(prose.len());
    }
    for (start, found) in prose.match_indices(&wanted).filter(|_| !wanted.is_empty()) {
        let line_at = |offset| ends.partition_point(|&end| end <= offset);
        shown[line_at(start)..=line_at(start + found.len() - 1)].fill(true);
    }

    let is_near =
        |at: usize| shown[at.saturating_sub(CONTEXT.1)..(at + CONTEXT.0 + 1).min(shown.len())].contains(&true);
    let mut kept = Vec::new();
    for (at, line) in lines.into_iter().enumerate().filter(|(at, _)| is_near(*at)) {
        if !kept.is_empty() && !is_near(at - 1) {
            kept.push(Line::plain(line.place, "…".into()));
        }
        kept.push(line);
    }
    kept
}

fn paginate(lines: Vec<Line>, room: usize) -> Vec<Vec<Line>> {
    let (mut pages, mut page, mut used) = (Vec::new(), Vec::new(), 0);
    for line in lines {
        if used + cost(&line) > room {
            pages.push(std::mem::take(&mut page));
            used = 0;
        }
        used += cost(&line);
        page.push(line);
    }
    pages.push(page);
    pages
}

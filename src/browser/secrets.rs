//! Recognising credentials by their shape. The page scripts are given the same shapes.

use std::{borrow::Cow, sync::LazyLock};

use regex::{Captures, Regex, RegexBuilder};

/// What stands in place of a credential.
pub const REDACTED: &str = "[REDACTED credential-shaped]";

const SHAPES: &str = include_str!("scripts/secret-shapes.txt");
const OFTEN_PUBLIC: &str = "[often public]";

static ANY: LazyLock<Regex> = LazyLock::new(|| compile(&pattern()));
static NEVER_PUBLIC: LazyLock<Regex> =
    LazyLock::new(|| compile(&either(shapes().take_while(|it| *it != OFTEN_PUBLIC))));

fn shapes() -> impl Iterator<Item = &'static str> {
    SHAPES.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn either(shapes: impl Iterator<Item = &'static str>) -> String {
    shapes.collect::<Vec<_>>().join("|")
}

fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("the shapes are valid patterns")
}

/// One pattern for every shape.
pub(super) fn pattern() -> String {
    either(shapes().filter(|shape| *shape != OFTEN_PUBLIC))
}

/// Whether markup holds a credential of a kind that pages do not publish.
pub(super) fn is_in_markup(html: &str) -> bool {
    ANY.is_match(html) && NEVER_PUBLIC.is_match(html)
}

/// Replaces every credential. Valid JSON stays valid.
pub fn redact(text: String) -> String {
    let replace = |found: &Captures| {
        // In JSON, the `n` of `npm_` may be the end of `\n`.
        let start = found.get_match().start();
        let ends_an_escape = text[..start].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1;
        format!("{}{REDACTED}", &text[start..start + usize::from(ends_an_escape)])
    };
    match ANY.replace_all(&text, replace) {
        Cow::Owned(redacted) => redacted,
        Cow::Borrowed(_) => text,
    }
}

/// Shortens text to about `limit` bytes. It cuts between words, since half a credential would escape [`redact`].
pub fn clip(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.into();
    }
    let in_word = |letter: char| letter.is_ascii_alphanumeric() || "_-.".contains(letter);
    format!("{}…", text[..text.floor_char_boundary(limit)].trim_end_matches(in_word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_stays_valid() {
        let tail = "aB3".repeat(12);
        let key = format!("-----BEGIN RSA PRIVATE KEY-----\n{tail}\n{tail}==\n-----END RSA PRIVATE KEY-----");
        for secret in [format!("\npm_{tail}"), format!("\\ghp_{tail}\""), key] {
            let json = redact(serde_json::json!([secret, "next"]).to_string());
            let [text, next]: [String; 2] = serde_json::from_str(&json).unwrap();
            assert!(text.contains(REDACTED) && !text.contains("aB3") && !text.contains("END"), "{text}");
            assert_eq!(next, "next");
        }
    }

    #[test]
    fn ordinary_words_are_left_alone() {
        let text = "ghp_ and xoxb- are prefixes; /task-admin-guide-for-people-who-administer-things; A3-SIZE paper";
        assert_eq!(redact(text.into()), text);
    }

    #[test]
    fn clipping_never_leaves_part_of_a_token() {
        let text = format!("ключ: ghp_{} end", "Z9".repeat(18));
        for limit in 0..text.len() {
            assert!(!redact(clip(&text, limit)).contains('Z'), "{limit}");
        }
    }
}

//! The passwords that have been typed or seen in a browser. Pages log them, and put them in addresses and requests.

use std::{collections::VecDeque, sync::LazyLock};

use parking_lot::Mutex;
use regex::{Captures, Regex};
use serde_json::json;
use url::form_urlencoded;

use super::secrets;

const HIDDEN: &str = "[password]";
const KEPT: usize = 100;

/// The value of a parameter in an address or a form's body.
static PARAMETER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"=[^&;#"<>\\\s]+"#).expect("a valid pattern"));

/// The latest passwords, oldest first.
#[derive(Default)]
pub struct Passwords(Mutex<VecDeque<String>>);

impl Passwords {
    /// Remembers what a password field holds, also as JSON would spell it.
    pub(super) fn note(&self, password: &str) {
        let (quoted, mut known) = (json!(password).to_string(), self.0.lock());
        for spelling in [password, &quoted[1..quoted.len() - 1]] {
            if !spelling.is_empty() && known.iter().all(|it| it != spelling) {
                known.push_back(spelling.into());
            }
        }
        let excess = known.len().saturating_sub(KEPT);
        known.drain(..excess);
    }

    /// Takes over those of the browser that this one replaces.
    pub(super) fn inherit(&self, earlier: &Passwords) {
        self.0.lock().clone_from(&earlier.0.lock());
    }

    /// Hides those that are the whole value of a parameter. That is safe in any text, however short the password.
    pub fn hide_in_addresses(&self, text: String) -> String {
        let known = self.0.lock();
        if known.is_empty() {
            return text;
        }
        let hide = |found: &Captures| {
            let mut values = form_urlencoded::parse(found[0].as_bytes());
            let is_known = values.any(|(_, value)| known.iter().any(|it| *it == value));
            if is_known { format!("={HIDDEN}") } else { found[0].to_owned() }
        };
        PARAMETER.replace_all(&text, hide).into_owned()
    }

    /// Hides them wherever they stand. Credentials go first, since a password inside one would break its shape.
    pub(super) fn hide(&self, text: String) -> String {
        let (text, known) = (secrets::redact(text), self.0.lock());
        let mut found: Vec<_> = known.iter().flat_map(|password| text.match_indices(password)).collect();
        found.sort_unstable();
        let (mut hidden, mut end) = (String::new(), 0);
        for (start, password) in found {
            if start >= end {
                hidden.extend([&text[end..start], HIDDEN]);
            }
            end = end.max(start + password.len());
        }
        hidden + &text[end..]
    }
}

#[test]
fn every_spelling_is_hidden_and_overlaps_leave_nothing() {
    let passwords = Passwords::default();
    ["p@ss \"1!", "pass", "password2"].into_iter().for_each(|password| passwords.note(password));
    assert_eq!(passwords.hide(r#"{"a": "p@ss \"1!"} password2"#.into()), r#"{"a": "[password]"} [password]"#);
    assert_eq!(
        passwords.hide_in_addresses("/pass?a=p%40ss+%221%21&b=p%40ss%20%221!#c=passing".into()),
        "/pass?a=[password]&b=[password]#c=passing"
    );
}

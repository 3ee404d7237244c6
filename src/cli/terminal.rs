//! Printing text that may come from a page or a file.

use std::{
    borrow::Cow,
    io::{self, IsTerminal, Write},
};

/// Prints a result. A reader that has seen enough, such as `head`, is no error.
pub fn print(text: &str) -> io::Result<()> {
    match write_line(io::stdout().lock(), text) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

/// Prints an error.
pub fn complain(message: &str) {
    let _ = write_line(io::stderr().lock(), &format!("error: {message}"));
}

fn write_line(mut stream: impl Write + IsTerminal, text: &str) -> io::Result<()> {
    let text = if stream.is_terminal() { inert(text).into() } else { Cow::from(text) };
    writeln!(stream, "{}", text.strip_suffix('\n').unwrap_or(&text))
}

/// Replaces the characters that a terminal would obey.
pub fn inert(text: &str) -> String {
    text.replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), "\u{fffd}")
}

/// Milliseconds as `m:ss`.
pub fn clock(ms: u32) -> String {
    format!("{}:{:02}", ms / 60_000, ms / 1000 % 60)
}

#[test]
fn escape_sequences_lose_their_escape() {
    assert_eq!(inert("a\x1b]0;title\x07\tb\n\u{9b}"), "a\u{fffd}]0;title\u{fffd}\tb\n\u{fffd}");
}

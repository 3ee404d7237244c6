//! Why music or a layout was refused: where, what, and the fix.

use std::{fmt::Display, ops::RangeInclusive};

use crate::{limits, text::printable};

/// Input that cannot be played. The message names the place and the fix.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// Any other error, found in a named file.
    #[error("{name}: {cause}")]
    InFile { name: String, cause: Box<Error> },
    /// A fault in a text format; lines count from 1.
    #[error("line {line}: {problem}")]
    Line { line: usize, problem: String },
    /// A fault in a binary format; bytes count from 0.
    #[error("byte {byte}: {problem}")]
    Byte { byte: usize, problem: String },
    /// A fault in an option or a JSON field.
    #[error("{field}: {problem}")]
    Field { field: String, problem: String },
    /// A fault of the input as a whole, such as being of another kind.
    #[error("{0}")]
    Content(String),
    #[error("is over the limit of {} MB (unpacked too); split it into shorter pieces", limits::FILE_BYTES >> 20)]
    TooLarge,
    #[error("has over {} notes, repeats included; split it into shorter pieces", limits::NOTES)]
    TooManyNotes,
    #[error("has over {} bars and marks, repeats included; lower the repeat counts or split it", limits::MARKS)]
    TooManyMarks,
    #[error("lasts over {} hours; check its tempo, or cut it with startMs and endMs", limits::DURATION_MS / 3_600_000)]
    TooLong,
    /// Key events that the engine refuses.
    #[error(transparent)]
    Events(#[from] engine::Invalid),
}

/// Problems quote their input, so every constructor bounds them and strips control characters.
const MESSAGE_CHARS: usize = 500;

impl Error {
    pub(crate) fn line(line: usize, problem: impl Display) -> Error {
        Error::Line { line, problem: message(problem) }
    }

    pub(crate) fn byte(byte: usize, problem: impl Display) -> Error {
        Error::Byte { byte, problem: message(problem) }
    }

    pub(crate) fn field(field: impl Display, problem: impl Display) -> Error {
        Error::Field { field: message(field), problem: message(problem) }
    }

    pub(crate) fn content(problem: impl Display) -> Error {
        Error::Content(message(problem))
    }

    pub(crate) fn in_file(self, name: &str) -> Error {
        Error::InFile { name: message(name), cause: Box::new(self) }
    }
}

fn message(text: impl Display) -> String {
    printable(&text.to_string(), MESSAGE_CHARS)
}

/// Refuses a field whose value is outside `range`, or is not a number.
pub(crate) fn check_range<T>(field: impl Display, value: T, range: RangeInclusive<T>) -> Result<(), Error>
where
    T: PartialOrd + Display,
{
    if range.contains(&value) {
        return Ok(());
    }
    let (min, max) = range.into_inner();
    Err(Error::field(field, format_args!("{value} is outside {min} to {max}; give a value in that range")))
}

//! Public-domain pieces that are built into the program.

use crate::Source;

macro_rules! pieces {
    ($($name:literal),*) => { &[$(($name, include_bytes!(concat!("../pieces/", $name, ".abc")))),*] };
}

const PIECES: &[(&str, &[u8])] = pieces!["fur-elise", "minuet-in-g", "prelude-in-c", "ode-to-joy"];

/// The piece that is played when none is named.
pub const DEFAULT: &str = PIECES[0].0;

/// The bundled piece with this name.
pub fn find(name: &str) -> Option<Source<'static>> {
    let &(name, bytes) = PIECES.iter().find(|(piece, _)| piece.eq_ignore_ascii_case(name))?;
    Some(Source::File { name, bytes })
}

/// The names of the bundled pieces, the default first.
pub fn names() -> impl Iterator<Item = &'static str> {
    PIECES.iter().map(|&(name, _)| name)
}

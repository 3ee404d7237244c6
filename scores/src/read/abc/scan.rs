//! A cursor over one line of ABC.

use crate::pitch::natural;

#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    pub rest: &'a str,
}

/// A note letter with its octave marks and any accidental.
#[derive(Clone, Copy)]
pub(super) struct Spelling {
    /// The MIDI number without accidental or key signature.
    pub natural: i32,
    pub accidental: Option<i32>,
}

impl<'a> Scanner<'a> {
    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub fn next(&mut self) -> Option<char> {
        let character = self.peek()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// The text before `closer`, which is consumed too. Without one nothing is consumed.
    pub fn until(&mut self, closer: char) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_once(closer)?;
        self.rest = rest;
        Some(taken)
    }

    pub fn number(&mut self) -> Option<f64> {
        self.take_while(|c| c.is_ascii_digit()).parse().ok()
    }

    /// A multiple of the unit length: `3`, `/`, `//`, `/4`, `3/2`, or nothing for 1. `None` if it is absurd.
    pub fn length(&mut self) -> Option<f64> {
        let mut length = self.number().unwrap_or(1.0);
        while self.eat("/") {
            length /= self.number().unwrap_or(2.0);
        }
        (0.0..=1e6).contains(&length).then_some(length)
    }

    /// A microtone such as `^/` is rounded to a semitone.
    pub fn spelling(&mut self) -> Option<Spelling> {
        let signs = [("^^", 2.0), ("^", 1.0), ("__", -2.0), ("_", -1.0), ("=", 0.0)];
        let accidental = match signs.into_iter().find(|(sign, _)| self.eat(sign)) {
            Some((_, semitones)) => Some((semitones * self.length()?).round() as i32),
            None => None,
        };
        let letter = self.next()?;
        let marks = self.take_while(|c| matches!(c, ',' | '\'' | '’'));
        let octaves: i32 = marks.chars().map(|mark| if mark == ',' { -1 } else { 1 }).sum();
        Some(Spelling { natural: natural(letter, octaves + if letter.is_lowercase() { 5 } else { 4 })?, accidental })
    }
}

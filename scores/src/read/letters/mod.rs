//! Letter sheets, which spell music in the keys of `virtual-piano` and give rhythm only by spacing.

mod heading;

use engine::Stroke;

use crate::{
    Error, Layout, Pitch,
    music::{Beats, Music, Note},
    text::{self, quoted},
};

/// From one note or chord to the next when nothing stands between them.
const STEP: Beats = 0.25;
/// The same inside `[a b c]`.
const RUN_STEP: Beats = 0.125;
/// What a space, a dash or a line break adds.
const SPACE: Beats = 0.25;
const PIPE: Beats = 0.5;
const BLANK_LINE: Beats = 4.0;
/// A note is held until the next one, or for this long.
const LONGEST_HOLD: Beats = 2.0;

/// The pitch of each ASCII character.
struct Keys(Vec<Option<Pitch>>);

impl Keys {
    fn new() -> Keys {
        let layout = Layout::default();
        let pitch = |code: u8| layout.pitch_of(Stroke::from_char(code.into())?);
        Keys((0..128).map(pitch).collect())
    }

    fn pitch(&self, character: char) -> Option<Pitch> {
        *self.0.get(character as usize)?
    }
}

pub(super) fn read(text: &str) -> Result<Music, Error> {
    let mut sheet = Sheet { keys: Keys::new(), music: Music::default(), beat: 0.0, first_held: 0 };
    let mut lines = (1..).zip(text.trim_end().lines().map(str::trim)).peekable();
    let mut pause = 0.0;
    while let Some((number, line)) = lines.next() {
        if line.is_empty() {
            pause = BLANK_LINE;
        } else if sheet.music.notes.is_empty() && heading::is_heading(line, lines.peek().is_none(), &sheet.keys) {
            sheet.read_heading(line);
        } else {
            sheet.wait(pause);
            sheet.read_line(line, number)?;
            pause = SPACE;
        }
    }
    if sheet.music.notes.is_empty() {
        let problem = "reads as words, not music; a letter sheet looks like [tu] y t|o, and ABC has a K: line";
        return Err(Error::line(1, problem));
    }
    sheet.wait(PIPE + SPACE);
    sheet.release();
    Ok(sheet.music)
}

struct Sheet {
    keys: Keys,
    music: Music,
    beat: Beats,
    /// The notes from this index on are still held.
    first_held: usize,
}

impl Sheet {
    fn read_heading(&mut self, line: &str) {
        let title = match line.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("title") => value,
            Some(_) => "",
            None => line.trim_matches(['#', '=', '-']),
        };
        self.music.title = self.music.title.take().or_else(|| text::label(title));
    }

    fn read_line(&mut self, line: &str, number: usize) -> Result<(), Error> {
        if heading::is_prose(line) {
            let problem =
                format_args!("{} reads as words, not notes; remove it or move it above the music", quoted(line));
            return Err(Error::line(number, problem));
        }
        let mut rest = line;
        while let Some(character) = rest.chars().next() {
            let (mut symbol, mut after) = rest.split_at(character.len_utf8());
            match character {
                ' ' | '-' => self.wait(SPACE),
                '|' => self.wait(PIPE),
                _ => {
                    if character == '[' {
                        let unclosed = "a [ is never closed; add its ], or check if the sheet is truncated";
                        (symbol, after) = after.split_once(']').ok_or_else(|| Error::line(number, unclosed))?;
                    }
                    for chord in symbol.split_whitespace() {
                        self.strike(chord, number)?;
                        self.wait(RUN_STEP);
                    }
                    self.wait(STEP - RUN_STEP);
                }
            }
            rest = after;
        }
        Ok(())
    }

    fn strike(&mut self, chord: &str, line: usize) -> Result<(), Error> {
        self.release();
        for character in chord.chars() {
            let pitch = self.keys.pitch(character).ok_or_else(|| {
                let (shown, code) = (quoted(&character.to_string()), u32::from(character));
                let fix = "remove it, or check that this is a letter sheet";
                Error::line(line, format_args!("{shown} (U+{code:04X}) is not a key of virtual-piano; {fix}"))
            })?;
            self.music.push(Note { start: self.beat, end: self.beat, pitch, track: 0, is_percussion: false })?;
        }
        Ok(())
    }

    /// Silence before the first note is not part of the music.
    fn wait(&mut self, beats: Beats) {
        if !self.music.notes.is_empty() {
            self.beat += beats;
        }
    }

    fn release(&mut self) {
        for note in &mut self.music.notes[self.first_held..] {
            note.end = self.beat.min(note.start + LONGEST_HOLD);
        }
        self.first_held = self.music.notes.len();
    }
}

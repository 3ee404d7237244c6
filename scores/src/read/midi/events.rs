//! The bytes of a Standard MIDI File: chunks, and the events that matter to a keyboard.

use crate::Error;

/// A position in the file, limited to the end of a chunk.
#[derive(Clone, Copy)]
pub(super) struct Bytes<'a> {
    rest: &'a [u8],
    /// How far into the file `rest` begins.
    pub offset: usize,
}

impl<'a> Bytes<'a> {
    pub fn new(file: &'a [u8]) -> Bytes<'a> {
        Bytes { rest: file, offset: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn damaged(&self, problem: impl std::fmt::Display) -> Error {
        Error::byte(self.offset, format_args!("{problem}; download or export the MIDI file again"))
    }

    #[cold]
    fn cut_short(&self, wanted: usize) -> Error {
        self.damaged(format_args!("the data is truncated, with {} of the next {wanted} bytes", self.rest.len()))
    }

    pub fn take(&mut self, count: usize) -> Result<Bytes<'a>, Error> {
        let (taken, rest) = self.rest.split_at_checked(count).ok_or_else(|| self.cut_short(count))?;
        let taken = Bytes { rest: taken, offset: self.offset };
        *self = Bytes { rest, offset: self.offset + count };
        Ok(taken)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let (&taken, rest) = self.rest.split_first_chunk().ok_or_else(|| self.cut_short(N))?;
        *self = Bytes { rest, offset: self.offset + N };
        Ok(taken)
    }

    /// A chunk's name and content. MIDI writes the length big-endian, and RIFF little-endian.
    pub fn chunk(&mut self, length: fn([u8; 4]) -> u32) -> Result<([u8; 4], Bytes<'a>), Error> {
        let name = self.array()?;
        let length = length(self.array()?);
        Ok((name, self.take(length as usize)?))
    }

    fn variable_length(&mut self) -> Result<u32, Error> {
        let mut value = 0;
        for _ in 0..4 {
            let [byte] = self.array()?;
            value = value << 7 | u32::from(byte & 0x7f);
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(self.damaged("a number runs past four bytes"))
    }

    fn counted(&mut self) -> Result<&'a [u8], Error> {
        let length = self.variable_length()?;
        Ok(self.take(length as usize)?.rest)
    }

    fn data(&mut self) -> Result<u8, Error> {
        let before = *self;
        match self.array()? {
            [byte @ ..0x80] => Ok(byte),
            [byte] => Err(before.damaged(format_args!("a message is broken off by the status byte {byte:#04x}"))),
        }
    }
}

pub(super) enum Message<'a> {
    NoteOn { channel: u8, key: u8 },
    NoteOff { channel: u8, key: u8 },
    AllNotesOff { channel: u8 },
    Pedal { channel: u8, is_down: bool },
    Tempo { micros_per_beat: u32 },
    TrackName(&'a [u8]),
    Text(&'a [u8]),
    Other,
}

/// The events of one track.
pub(super) struct Events<'a> {
    bytes: Bytes<'a>,
    /// Outlives meta and system events: the standard says otherwise, but real files rely on it.
    running_status: Option<u8>,
    /// The time of the latest event.
    pub tick: u64,
}

impl<'a> Events<'a> {
    pub fn new(bytes: Bytes<'a>) -> Events<'a> {
        Events { bytes, running_status: None, tick: 0 }
    }

    pub fn next(&mut self) -> Result<Option<Message<'a>>, Error> {
        if self.bytes.is_empty() {
            return Ok(None);
        }
        self.tick += u64::from(self.bytes.variable_length()?);
        let status = match self.bytes.rest.first() {
            Some(..0x80) => self.running_status.ok_or_else(|| self.bytes.damaged("an event has no status byte"))?,
            _ => self.bytes.array::<1>()?[0],
        };
        match status {
            0xff => return self.meta(),
            0xf0 | 0xf7 => _ = self.bytes.counted()?,
            0xf1 | 0xf3 => _ = self.bytes.take(1)?,
            0xf2 => _ = self.bytes.take(2)?,
            0xf4.. => {}
            _ => return self.channel_message(status).map(Some),
        }
        Ok(Some(Message::Other))
    }

    fn meta(&mut self) -> Result<Option<Message<'a>>, Error> {
        let [kind] = self.bytes.array()?;
        Ok(Some(match (kind, self.bytes.counted()?) {
            (0x01, text) => Message::Text(text),
            (0x03, name) => Message::TrackName(name),
            (0x2f, _) => return Ok(None),
            (0x51, &[0, 0, 0]) => return Err(self.bytes.damaged("a tempo gives a beat no length")),
            (0x51, &[high, middle, low]) => {
                Message::Tempo { micros_per_beat: u32::from_be_bytes([0, high, middle, low]) }
            }
            _ => Message::Other,
        }))
    }

    fn channel_message(&mut self, status: u8) -> Result<Message<'a>, Error> {
        const DAMPER: u8 = 64;
        const ALL_SOUND_OFF: u8 = 120;
        const RESET_CONTROLLERS: u8 = 121;
        const ALL_NOTES_OFF: u8 = 123;
        self.running_status = Some(status);
        let (kind, channel) = (status >> 4, status & 0x0f);
        let first = self.bytes.data()?;
        let second = if matches!(kind, 0xc | 0xd) { 0 } else { self.bytes.data()? };
        Ok(match (kind, first, second) {
            (0x8, key, _) | (0x9, key, 0) => Message::NoteOff { channel, key },
            (0x9, key, _) => Message::NoteOn { channel, key },
            (0xb, DAMPER, depth) => Message::Pedal { channel, is_down: depth >= 64 },
            (0xb, RESET_CONTROLLERS, _) => Message::Pedal { channel, is_down: false },
            (0xb, ALL_SOUND_OFF | ALL_NOTES_OFF, _) => Message::AllNotesOff { channel },
            _ => Message::Other,
        })
    }
}

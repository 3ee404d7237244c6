//! Standard MIDI Files of formats 0, 1 and 2, bare or inside RIFF.

mod events;

use std::collections::VecDeque;

use self::events::{Bytes, Events, Message};
use crate::{
    Error, Pitch,
    music::{Beats, Music, Note},
    tempo::{DEFAULT_BPM, Tempo},
    text,
};

const CHANNELS: usize = 16;
const DRUM_CHANNEL: u8 = 9;

pub(super) fn read(file: &[u8]) -> Result<Music, Error> {
    let mut bytes = if file.starts_with(b"RIFF") { unwrap_riff(Bytes::new(file))? } else { Bytes::new(file) };
    let (name, mut header) = bytes.chunk(u32::from_be_bytes)?;
    let at_header = header;
    let (format, tracks) = (u16::from_be_bytes(header.array()?), u16::from_be_bytes(header.array()?));
    let division = Division::new(header.array()?).filter(|_| name == *b"MThd" && format <= 2);
    let division = division.ok_or_else(|| at_header.damaged("the header has an unknown format or time division"))?;

    let mut reader = Reader::new(division, tracks == 1);
    let mut track = 0;
    while track < tracks {
        if bytes.is_empty() {
            return Err(bytes.damaged(format_args!("the file is truncated after {track} of its {tracks} tracks")));
        }
        if let ([b'M', b'T', b'r', b'k'], content) = bytes.chunk(u32::from_be_bytes)? {
            let start = if format == 2 { reader.start_next_pattern() } else { 0.0 };
            reader.read_track(Events::new(content), track, start)?;
            track += 1;
        }
    }
    Ok(reader.finish())
}

fn unwrap_riff(mut file: Bytes) -> Result<Bytes, Error> {
    file.take(b"RIFF....RMID".len())?;
    loop {
        let (name, content) = file.chunk(u32::from_le_bytes)?;
        if name == *b"data" {
            return Ok(content);
        }
        file.take(file.offset % 2)?;
    }
}

/// MIDI names no encoding for its text. Newer files use UTF-8, and most older ones Windows-1252.
fn label(bytes: &[u8]) -> Option<String> {
    text::label(&str::from_utf8(bytes).map_or_else(|_| encoding_rs::WINDOWS_1252.decode(bytes).0, Into::into))
}

/// What a tick is a fraction of.
#[derive(Clone, Copy)]
struct Division {
    ticks_per_beat: f64,
    /// SMPTE time counts seconds and ignores tempo events; it is read as beats of one second.
    is_smpte: bool,
}

impl Division {
    fn new([high, low]: [u8; 2]) -> Option<Division> {
        let ticks_per_beat = match high as i8 {
            0.. => f64::from(u16::from_be_bytes([high, low])),
            -29 => 30_000.0 / 1001.0 * f64::from(low),
            frames => -f64::from(frames) * f64::from(low),
        };
        (ticks_per_beat > 0.0).then_some(Division { ticks_per_beat, is_smpte: high >= 0x80 })
    }
}

#[derive(Clone)]
struct Channel {
    /// For each key, the indexes of its unended notes, oldest first.
    sounding: Vec<VecDeque<usize>>,
    /// Whether any key may be sounding; it saves looking at every one.
    is_used: bool,
    pedal_since: Option<Beats>,
}

struct Reader {
    music: Music,
    division: Division,
    channels: Vec<Channel>,
    /// A file of one track can be told apart only by channel.
    channels_are_tracks: bool,
    karaoke_title: Option<String>,
}

impl Reader {
    fn new(division: Division, channels_are_tracks: bool) -> Reader {
        let channel = Channel { sounding: vec![VecDeque::new(); Pitch::COUNT], is_used: false, pedal_since: None };
        let channels = vec![channel; CHANNELS];
        Reader { music: Music::default(), division, channels, channels_are_tracks, karaoke_title: None }
    }

    /// In format 2 each track is a piece of its own, which follows the one before and inherits no tempo.
    fn start_next_pattern(&mut self) -> Beats {
        if !self.music.tempos.is_empty() {
            self.music.tempos.push(Tempo { beat: self.music.end, bpm: DEFAULT_BPM });
        }
        self.music.end
    }

    fn read_track(&mut self, mut events: Events, track: u16, start: Beats) -> Result<(), Error> {
        let ticks_per_beat = self.division.ticks_per_beat;
        let beat_of = |events: &Events| start + events.tick as f64 / ticks_per_beat;
        while let Some(message) = events.next()? {
            self.apply(message, track, beat_of(&events))?;
        }
        let end = beat_of(&events);
        for channel in 0..CHANNELS as u8 {
            self.end_notes(channel, end);
            self.move_pedal(channel, false, end);
        }
        self.music.end = self.music.end.max(end);
        Ok(())
    }

    fn apply(&mut self, message: Message, track: u16, beat: Beats) -> Result<(), Error> {
        match message {
            Message::NoteOn { channel, key } => {
                let Some(pitch) = Pitch::new(key.into()) else { return Ok(()) };
                let state = &mut self.channels[usize::from(channel)];
                state.sounding[pitch.index()].push_back(self.music.notes.len());
                state.is_used = true;
                let track = if self.channels_are_tracks { channel.into() } else { track };
                self.music.push(Note {
                    start: beat,
                    end: beat,
                    pitch,
                    track,
                    is_percussion: channel == DRUM_CHANNEL,
                })?;
            }
            Message::NoteOff { channel, key } => {
                if let Some(index) = self.channels[usize::from(channel)].sounding[usize::from(key)].pop_front() {
                    self.music.notes[index].end = beat;
                }
            }
            Message::AllNotesOff { channel } => self.end_notes(channel, beat),
            Message::Pedal { channel, is_down } => self.move_pedal(channel, is_down && channel != DRUM_CHANNEL, beat),
            Message::Tempo { micros_per_beat } => {
                self.music.tempos.push(Tempo { beat, bpm: 60e6 / f64::from(micros_per_beat) });
            }
            Message::TrackName(name) => {
                if let Some(name) = label(name) {
                    self.music.track_names.entry(track).or_insert(name);
                }
            }
            Message::Text([b'@', b'T', title @ ..]) if self.karaoke_title.is_none() => {
                self.karaoke_title = label(title);
            }
            Message::Text(_) | Message::Other => {}
        }
        Ok(())
    }

    fn end_notes(&mut self, channel: u8, beat: Beats) {
        let state = &mut self.channels[usize::from(channel)];
        if std::mem::take(&mut state.is_used) {
            for index in state.sounding.iter_mut().flat_map(|notes| notes.drain(..)) {
                self.music.notes[index].end = beat;
            }
        }
    }

    fn move_pedal(&mut self, channel: u8, is_down: bool, beat: Beats) {
        let since = &mut self.channels[usize::from(channel)].pedal_since;
        if is_down {
            since.get_or_insert(beat);
        } else if let Some(start) = since.take() {
            self.music.pedal.push(start..beat);
        }
    }

    fn finish(self) -> Music {
        let mut music = self.music;
        if self.division.is_smpte {
            music.tempos = vec![Tempo { beat: 0.0, bpm: 60.0 }];
        }
        // The first track's name is the piece's, unless a sequencer left its own, such as "control track".
        let first_name = music.track_names.get(&0).filter(|name| !name.to_lowercase().contains("track"));
        music.title = self.karaoke_title.or(first_name.cloned());
        if self.channels_are_tracks {
            music.track_names.clear();
        }
        music
    }
}

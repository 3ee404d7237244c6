//! Decides when each key can really go down and up, given that notes share keys and one Shift.

use engine::Key;

use crate::{
    Detail, Layout, Options,
    strike::{Press, Strike},
};

/// Long enough for a synthesiser's attack to be heard, short enough that two notes on one key are still a chord.
const DEFAULT_HOLD_MS: u32 = 10;
/// A note that would have to wait as long as this many strikes take is dropped, so a backlog cannot grow for ever.
const LONGEST_QUEUE: u32 = 100;

/// What a page needs in order to notice a key.
#[derive(Clone, Copy)]
pub(super) struct KeyTiming {
    pub hold_ms: u32,
    pub gap_ms: u32,
    shift_lead_ms: u32,
}

impl KeyTiming {
    pub fn new(layout: &Layout, options: &Options) -> KeyTiming {
        let [hold, gap, lead] = std::array::from_fn(|index| options.key_timing()[index].or(layout.key_timing()[index]));
        KeyTiming {
            hold_ms: hold.unwrap_or(DEFAULT_HOLD_MS).max(1),
            gap_ms: gap.unwrap_or(0),
            shift_lead_ms: lead.unwrap_or(0),
        }
    }

    fn longest_delay_ms(self) -> u32 {
        LONGEST_QUEUE * (self.hold_ms + self.gap_ms + self.shift_lead_ms)
    }
}

/// Consecutive strikes that need Shift in the same position. With no lead the whole piece is one.
#[derive(Default)]
struct Stretch {
    is_shifted: bool,
    first_strike: usize,
    /// When the page has had time to see Shift's position.
    ready_ms: u32,
    /// When its last key has been held for long enough.
    done_ms: u32,
}

pub(super) struct Keyboard {
    timing: KeyTiming,
    strikes: Vec<Strike>,
    /// For each key, the index of its latest strike.
    latest: [Option<usize>; Key::COUNT],
    stretch: Stretch,
    shift: Vec<Press>,
}

impl Keyboard {
    pub fn new(timing: KeyTiming, capacity: usize) -> Keyboard {
        let strikes = Vec::with_capacity(capacity);
        Keyboard { timing, strikes, latest: [None; Key::COUNT], stretch: Stretch::default(), shift: Vec::new() }
    }

    /// Plays notes that begin together. Chords must come in time order.
    pub fn play(&mut self, chord: &mut [Strike], record: &mut impl FnMut(usize, Detail)) {
        // Shift moves once for a chord; and of two notes on one key the shorter goes first, as it will be cut.
        chord.sort_by_key(|strike| (self.must_move_shift(strike), strike.press.down_ms, strike.press.up_ms));
        for &mut strike in chord {
            let down_ms = self.earliest_ms(&strike);
            if down_ms - strike.press.down_ms > self.timing.longest_delay_ms() {
                record(strike.note, Detail::TooDense);
            } else {
                self.strike(strike, down_ms);
            }
        }
    }

    /// The strikes, and the presses of Shift that they need.
    pub fn finish(mut self) -> (Vec<Strike>, Vec<Press>) {
        self.end_stretch(u32::MAX);
        (self.strikes, self.shift)
    }

    fn must_move_shift(&self, strike: &Strike) -> bool {
        self.timing.shift_lead_ms > 0 && strike.is_shifted() != self.stretch.is_shifted
    }

    /// The written time, unless cutting earlier notes to the shortest hold still leaves the key or Shift busy.
    fn earliest_ms(&self, strike: &Strike) -> u32 {
        let KeyTiming { hold_ms, gap_ms, shift_lead_ms } = self.timing;
        let previous = self.latest[strike.press.stroke.key.index()];
        let key_free_ms = previous.map_or(0, |index| self.strikes[index].press.down_ms + hold_ms + gap_ms);
        let shift_ready_ms =
            if self.must_move_shift(strike) { self.stretch.done_ms + shift_lead_ms } else { self.stretch.ready_ms };
        strike.press.down_ms.max(key_free_ms).max(shift_ready_ms)
    }

    fn strike(&mut self, strike: Strike, down_ms: u32) {
        let KeyTiming { hold_ms, gap_ms, shift_lead_ms } = self.timing;
        if self.must_move_shift(&strike) {
            self.end_stretch(down_ms - shift_lead_ms);
            let first_strike = self.strikes.len();
            self.stretch = Stretch { is_shifted: strike.is_shifted(), first_strike, ready_ms: down_ms, done_ms: 0 };
        }
        if let Some(index) = self.latest[strike.press.stroke.key.index()].replace(self.strikes.len()) {
            let previous = &mut self.strikes[index].press;
            previous.up_ms = previous.up_ms.min(down_ms - gap_ms);
        }
        self.stretch.done_ms = self.stretch.done_ms.max(down_ms + hold_ms);
        let press = Press { down_ms, up_ms: strike.press.up_ms.max(down_ms + hold_ms), ..strike.press };
        self.strikes.push(Strike { press, ..strike });
    }

    /// A page that samples would hear a held key as a new note when Shift moves, so every key comes up first.
    fn end_stretch(&mut self, by_ms: u32) {
        let mut last_up_ms = 0;
        for Strike { press, .. } in &mut self.strikes[self.stretch.first_strike..] {
            press.up_ms = press.up_ms.min(by_ms);
            last_up_ms = last_up_ms.max(press.up_ms);
        }
        if self.stretch.is_shifted {
            let down_ms = self.stretch.ready_ms - self.timing.shift_lead_ms;
            self.shift.push(Press { stroke: Key::SHIFT.into(), down_ms, up_ms: last_up_ms });
        }
    }
}

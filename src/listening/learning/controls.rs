//! Keys that change the instrument: noticing them, and undoing what they did.

use std::collections::BTreeMap;

use engine::Stroke;

use super::{
    Error, Finding, Result, Unclear,
    prober::{Probe, Prober},
    reference::{HOLDS_MS, Reference, State},
};

/// The most presses of one key in the hope that it goes round, and the furthest that they may shift the instrument.
const ROUND: usize = 8;
const FURTHEST: i32 = 36;
const MOST_STEPS: usize = 24;

/// The instrument, with what is known of its controls.
pub struct Instrument {
    pub prober: Prober,
    pub reference: Reference,
    /// The reference's pitch before anything was pressed.
    home: i32,
    state: State,
    /// By how much each key shifted the pitch when it last did.
    steps: BTreeMap<Stroke, i32>,
}

/// What a key did to the instrument.
pub enum Effect {
    None,
    /// The reference was right, but not at the first try: perhaps the key's own sound came late.
    Passing,
    Lasting(Finding),
}

impl Instrument {
    pub fn new(prober: Prober, reference: Reference, state: State) -> Instrument {
        Instrument { prober, reference, home: state.midi, state, steps: BTreeMap::new() }
    }

    /// By how many semitones the instrument is now shifted.
    pub fn shift(&self) -> i32 {
        self.state.midi - self.home
    }

    /// Whether a key has left the notes sustained.
    pub fn is_sustained(&self) -> bool {
        self.state.sustained
    }

    /// Finds out what the latest presses of `stroke` did. A switch is switched back at once.
    pub async fn effect_of(&mut self, stroke: Stroke) -> Result<Effect> {
        let (before, presses) = (self.state, self.prober.presses(self.reference.stroke));
        let first = self.reference.play(&mut self.prober, None).await?;
        if first == Some(before) {
            let at_once = self.prober.presses(self.reference.stroke) == presses + 1;
            return Ok(if at_once { Effect::None } else { Effect::Passing });
        }
        let mut now = self.reference.play(&mut self.prober, None).await?;
        if now == Some(before) {
            return Ok(Effect::Passing);
        }
        let sustains = [first, now].iter().flatten().any(|state| state.sustained != before.sustained);
        if now.is_none_or(|now| now.sustained && now.midi == before.midi) {
            self.tap(stroke).await?;
            now = self.reference.play(&mut self.prober, None).await?;
        }
        self.state = now.ok_or(Error::Silenced(stroke))?;
        Ok(Effect::Lasting(match self.state.midi - before.midi {
            0 if sustains => Finding::Latch,
            0 => Finding::Uncertain(Unclear::Switch),
            step => {
                self.steps.insert(stroke, step);
                Finding::Shift(step)
            }
        }))
    }

    /// Presses a key once.
    pub async fn tap(&mut self, stroke: Stroke) -> Result<()> {
        self.prober.press(Probe::of(stroke, HOLDS_MS[0])).await.map(drop)
    }

    /// Presses a key once, and gives its lasting effect if it had one.
    async fn operate(&mut self, stroke: Stroke) -> Result<Option<Finding>> {
        self.tap(stroke).await?;
        Ok(if let Effect::Lasting(finding) = self.effect_of(stroke).await? { Some(finding) } else { None })
    }

    /// Allows for a key that shifts by `step` and was pressed before there was a reference to show it.
    pub async fn discount(&mut self, stroke: Stroke, step: i32, presses: u32) -> Result<()> {
        let toggles = self.operate(stroke).await? == Some(Finding::Shift(-step));
        let presses = presses.cast_signed();
        self.home += if toggles { presses % 2 * step } else { -presses * step };
        Ok(())
    }

    /// Undoes as much of the shift as the known keys can.
    pub async fn steer(&mut self) -> Result<()> {
        for _ in 0..MOST_STEPS {
            let shift = self.shift();
            let helpful = self.steps.iter().filter(|&(_, step)| (shift + step).abs() < shift.abs());
            let Some((&stroke, _)) = helpful.min_by_key(|&(_, step)| (shift + step).abs()) else { break };
            if self.operate(stroke).await?.is_none() {
                self.steps.remove(&stroke);
            }
        }
        Ok(())
    }

    /// Looks for a way back when no known key leads there, and gives what it found out about `silent` keys.
    ///
    /// A key may toggle or go round, and one that seemed silent may have been at the end of its range.
    pub async fn find_way_back(&mut self, silent: &[Stroke]) -> Result<Vec<(Stroke, Finding)>> {
        let (shifters, mut found): (Vec<_>, _) = (self.steps.keys().copied().collect(), Vec::new());
        for (strokes, presses) in [(&*shifters, 1), (silent, 1), (&*shifters, ROUND)] {
            for &stroke in strokes {
                for _ in 0..presses {
                    if self.shift() == 0 || (presses == ROUND && self.shift().abs() > FURTHEST) {
                        return Ok(found);
                    }
                    let Some(finding) = self.operate(stroke).await? else { break };
                    found.extend(silent.contains(&stroke).then_some((stroke, finding)));
                    self.steer().await?;
                }
            }
        }
        Ok(found)
    }

    /// What a key that makes no sound does to a note while it is held, if anything.
    pub async fn try_as_pedal(&mut self, stroke: Stroke) -> Result<Option<Finding>> {
        if stroke.key == self.reference.stroke.key {
            return Ok(None);
        }
        let before = self.state;
        let held = self.reference.play(&mut self.prober, Some(stroke.key)).await?;
        if held == Some(before) {
            return Ok(None);
        }
        if let Effect::Lasting(finding) = self.effect_of(stroke).await? {
            return Ok(Some(finding));
        }
        let again = self.reference.play(&mut self.prober, Some(stroke.key)).await?;
        // A switch that went unnoticed, because a probe had to be repeated, shows now.
        if let Effect::Lasting(finding) = self.effect_of(stroke).await? {
            return Ok(Some(finding));
        }
        Ok((held == again && held == Some(State { sustained: true, ..before })).then_some(Finding::Pedal))
    }
}

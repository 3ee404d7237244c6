//! The thread that writes each batch at its moment.

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread,
    time::{Duration, Instant, SystemTime},
};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use parking_lot::Mutex;

use crate::{Batch, Player, Status, Step};

/// Wall time that passes unseen by the monotonic clock only when the machine sleeps.
const SUSPENSION: Duration = Duration::from_millis(250);

/// Where key events go.
pub trait Sink: Send + Sync {
    /// Appends the bytes of a batch. This runs ahead of the deadline.
    fn encode(&self, batch: &Batch, bytes: &mut Vec<u8>);

    /// Writes encoded bytes at once, without waiting for a reply.
    fn write(&self, bytes: &[u8]) -> io::Result<()>;
}

struct State {
    player: Player,
    sink: Option<Arc<dyn Sink>>,
}

/// The lock is never held while spinning or writing, so a stuck write blocks neither status nor stop.
struct Shared {
    state: Mutex<State>,
    epoch: Instant,
    on_rest: Box<dyn Fn() + Send + Sync>,
}

/// A [`Player`] on a thread of its own. Dropping it releases every key and ends the thread.
pub struct Engine {
    shared: Arc<Shared>,
    wake: Sender<()>,
}

impl Engine {
    /// Starts the thread, which first calls `on_start`.
    ///
    /// `on_rest` is called after anything changes while no run is playing: a run has ended, or a key was answered.
    pub fn spawn(on_start: fn(), on_rest: impl Fn() + Send + Sync + 'static) -> io::Result<Engine> {
        let state = Mutex::new(State { player: Player::default(), sink: None });
        let shared = Arc::new(Shared { state, epoch: Instant::now(), on_rest: Box::new(on_rest) });
        let (wake, woken) = crossbeam_channel::bounded(1);
        let for_thread = shared.clone();
        thread::Builder::new().name("keyboard".into()).spawn(move || {
            on_start();
            while catch_unwind(AssertUnwindSafe(|| for_thread.play(&woken))).is_err() {
                for_thread.state.lock().player.interrupt("the keyboard thread panicked", for_thread.now());
            }
        })?;
        Ok(Engine { shared, wake })
    }

    /// The time on the engine's clock.
    pub fn now(&self) -> Duration {
        self.shared.now()
    }

    /// Sends later batches to `sink`. With none, they fail.
    pub fn aim(&self, sink: Option<Arc<dyn Sink>>) {
        self.shared.state.lock().sink = sink;
        self.wake();
    }

    /// Reads the player.
    pub fn inspect<T>(&self, read: impl FnOnce(&Player) -> T) -> T {
        read(&self.shared.state.lock().player)
    }

    /// Asks something of the player, at the present time, and has the thread act on it.
    pub fn command<T>(&self, ask: impl FnOnce(&mut Player, Duration) -> T) -> T {
        let outcome = ask(&mut self.shared.state.lock().player, self.now());
        self.wake();
        outcome
    }

    /// Reports that the page took an event. The thread sleeps on unless it was waiting for this.
    pub fn answered(&self, serial: u64) {
        let now = self.now();
        let mut state = self.shared.state.lock();
        let (awaited, playing) = (state.player.answered(serial, now), state.player.is_playing());
        drop(state);
        if awaited {
            self.wake();
        } else if !playing {
            (self.shared.on_rest)();
        }
    }

    /// The held keys and the latest run.
    pub fn status(&self) -> Status {
        self.inspect(|player| player.status(self.now()))
    }

    fn wake(&self) {
        // A full channel means that a wake-up is already on its way.
        let _ = self.wake.try_send(());
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.command(Player::stop);
    }
}

impl Shared {
    fn now(&self) -> Duration {
        self.epoch.elapsed()
    }

    fn play(&self, woken: &Receiver<()>) {
        let mut spinner = None;
        let (mut batch, mut bytes) = (Batch::default(), Vec::new());
        loop {
            let mut state = self.state.lock();
            let step = state.player.poll(self.now(), &mut batch);
            let (sink, playing) = (state.sink.clone(), state.player.is_playing());
            drop(state);
            if !playing {
                (self.on_rest)();
            }
            // Calibrating takes a moment, so it waits until there is a page to play into.
            let aimed = sink.as_deref().map(|sink| (sink, &*spinner.get_or_insert_with(quanta::Clock::new)));
            let connected = match step {
                Step::Write => {
                    self.write(&batch, &mut bytes, aimed);
                    true
                }
                Step::Sleep(until) => self.sleep(until, woken),
                Step::Idle => woken.recv().is_ok(),
            };
            if !connected {
                return;
            }
        }
    }

    fn write(&self, batch: &Batch, bytes: &mut Vec<u8>, aimed: Option<(&dyn Sink, &quanta::Clock)>) {
        let outcome = aimed.ok_or(io::ErrorKind::NotConnected.into()).and_then(|(sink, spinner)| {
            bytes.clear();
            sink.encode(batch, bytes);
            // The system's monotonic clock keeps the plan, as it keeps the browser's time. The processor's counter is
            // cheaper to read but drifts from it, so it times only this last stretch.
            let deadline = spinner.now() + batch.write_at.saturating_sub(self.now());
            while spinner.now() < deadline {
                std::hint::spin_loop();
            }
            let began = self.now();
            sink.write(bytes).map(|()| began)
        });
        let player = &mut self.state.lock().player;
        match outcome {
            Ok(began) => player.written(batch, began),
            Err(error) => {
                for serial in (batch.first_serial..).take(batch.events.len()) {
                    player.rejected(serial, &error.to_string(), self.now());
                }
            }
        }
    }

    /// Returns whether the engine is still there.
    fn sleep(&self, until: Duration, woken: &Receiver<()>) -> bool {
        let (wall, monotonic) = (SystemTime::now(), Instant::now());
        let outcome = woken.recv_deadline(self.epoch + until);
        if wall.elapsed().is_ok_and(|passed| passed > monotonic.elapsed() + SUSPENSION) {
            self.state.lock().player.slept();
        }
        outcome != Err(RecvTimeoutError::Disconnected)
    }
}

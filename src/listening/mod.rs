//! Listening to a page: to learn its keys, to time its sound, and to record it.
//!
//! An [`Ear`] gathers the sound of every frame, on the engine's clock. A [`Take`] follows one run with it, and
//! [`learning`] tries an instrument's keys. The analysis itself is in the `hearing` crate.

mod ear;
pub mod learning;
mod onsets;
mod room;
mod take;
mod tap;
mod tape;

pub use ear::Ear;
pub use onsets::{AudioFigures, Onsets};
pub use take::{Report, Take};
pub use tape::{Recording, Tape};

/// The time on the engine's clock, in milliseconds.
fn now_ms(keys: &crate::browser::Keys) -> f64 {
    keys.engine().now().as_secs_f64() * 1e3
}

/// Runs analysis on a thread where it holds up no call. A panic there goes on here.
async fn analyse<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(outcome) => outcome,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and is about to drop this task.
        Err(Err(_)) => std::future::pending().await,
    }
}

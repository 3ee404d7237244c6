//! The sustain pedal, on a key of its own or imitated with the fingers.

use std::ops::Range;

use engine::Key;

use super::keyboard::KeyTiming;
use crate::strike::{Press, Strike};

/// A pedal change lifts on time, which is what clears the harmony, and goes down again as soon as the page allows.
pub(super) fn presses(spans: &[Range<u32>], key: Key, timing: KeyTiming) -> Vec<Press> {
    let mut free_ms = 0;
    let press = |span: &Range<u32>| {
        let down_ms = span.start.max(free_ms);
        (down_ms < span.end).then(|| {
            let up_ms = span.end.max(down_ms + timing.hold_ms);
            free_ms = up_ms + timing.gap_ms;
            Press { stroke: key.into(), down_ms, up_ms }
        })
    };
    spans.iter().filter_map(press).collect()
}

/// Keeps each key that would come up under the pedal down until the pedal lifts.
pub(super) fn hold_keys_instead(spans: &[Range<u32>], strikes: &mut [Strike]) {
    for Strike { press, .. } in strikes {
        let begun = spans.partition_point(|span| span.start < press.up_ms);
        if let Some(span) = spans[..begun].last() {
            press.up_ms = press.up_ms.max(span.end);
        }
    }
}

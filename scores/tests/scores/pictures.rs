//! The piano roll and the drift plot.

use std::io::Cursor;

use scores::drift_plot;
use serde_json::json;

use crate::support::*;

const BLUE: [u8; 3] = [0x56, 0xb4, 0xe9];
const ORANGE: [u8; 3] = [0xff, 0x9f, 0x2e];
/// The legend's swatches are below this row.
const PLOT_BOTTOM: usize = 700;

/// The mean position of the pixels of one colour in the plot.
fn centre_of(png: &[u8], color: [u8; 3]) -> Option<(usize, usize)> {
    let mut reader = png::Decoder::new(Cursor::new(png)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut bytes).unwrap().width as usize;
    let pixels = bytes.chunks(3).take(width * PLOT_BOTTOM).enumerate().filter(|&(_, pixel)| pixel == color);
    let (x, y, count) = pixels.fold((0, 0, 0), |(x, y, count), (at, _)| (x + at % width, y + at / width, count + 1));
    Some((x.checked_div(count)?, y / count))
}

#[test]
fn a_changed_note_has_its_own_colour_at_its_time_and_pitch() {
    let roll = arrange(&[("C4", 0, 500), ("C7", 500, 500)], "daw", json!({})).unwrap().piano_roll();
    let (written, folded) = (centre_of(&roll, BLUE).unwrap(), centre_of(&roll, ORANGE).unwrap());
    assert!(folded.0 > written.0 && folded.1 < written.1, "{written:?} {folded:?}");
}

#[test]
fn silence_is_an_empty_roll() {
    assert_eq!(centre_of(&read("a.abc", "K:C\nz").piano_roll(), BLUE), None);
}

#[test]
fn late_events_are_drawn_above_early_ones() {
    let height = |error_ms| centre_of(&drift_plot(&[(0.0, -5.0), (500.0, error_ms), (900.0, 5.0)]), BLUE).unwrap().1;
    assert!(height(3.0) < height(-3.0));
}

#[test]
fn any_points_make_a_plot() {
    assert_eq!(centre_of(&drift_plot(&[(f64::NAN, 1.0), (1.0, f64::INFINITY)]), BLUE), None);
    assert!(centre_of(&drift_plot(&[(-5.0, 0.0), (9e11, -9e11)]), BLUE).is_some());
    let many: Vec<_> = (0..200_000).map(|index| (f64::from(index) * 70.0, f64::from(index % 7))).collect();
    assert!(centre_of(&drift_plot(&many), BLUE).is_some());
}

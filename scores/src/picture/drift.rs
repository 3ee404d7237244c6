//! The drift plot.

use engine::drift::Sorted;

use super::chart::{BLUE, Chart, MUTED, ORANGE, PLOT_X, decimal, multiples, round_step};

/// A PNG of timing error against planned time. Points are `(planned ms, error ms)`; late is positive.
pub fn drift_plot(points: &[(f64, f64)]) -> Vec<u8> {
    // Also leaves out what is not a number.
    let points = || points.iter().filter(|(at_ms, error_ms)| at_ms.abs() < 1e12 && error_ms.abs() < 1e12);
    let (errors, count) = (Sorted::new(points().map(|&(_, error_ms)| error_ms)), points().count());
    let median = errors.percentile(0.5);
    let [earliest, latest] = [0.0, 1.0].map(|share| errors.percentile(share).unwrap_or(0.0));
    let subtitle = match median {
        Some(median) => format!("{count} events, from {earliest:+.2} to {latest:+.2} ms, median {median:+.2} ms"),
        None => "no events".into(),
    };

    let (low, high) = (earliest.min(0.0), latest.max(0.0));
    let margin = ((high - low) * 0.08).max(0.05);
    let values = low - margin..high + margin;
    let end_ms = points().fold(100.0, |end: f64, &(at_ms, _)| end.max(at_ms));
    let mut chart = Chart::new("Timing error against planned time", &subtitle, 0.0..end_ms, values.clone());
    let step = round_step((values.end - values.start) / 10.0);
    for value in multiples(step, values) {
        chart.rule(value);
        chart.label(value, &format!("{} ms", decimal(value, step)));
    }
    chart.time_axis();

    let line = |chart: &mut Chart, value, color, name| {
        let y = chart.y(value);
        chart.canvas.fill(PLOT_X, y..y + 1, color);
        chart.legend(color, name);
    };
    chart.legend(BLUE, "key event (higher is later)");
    line(&mut chart, 0.0, MUTED, "as planned");
    let radius = if count > 5000 { 1 } else { 2 };
    for &(at_ms, error_ms) in points() {
        let (x, y) = (chart.x(at_ms), chart.y(error_ms));
        chart.canvas.fill(x - radius..x + radius, y - radius..y + radius, BLUE);
    }
    median.into_iter().for_each(|median| line(&mut chart, median, ORANGE, "median"));
    chart.canvas.png()
}

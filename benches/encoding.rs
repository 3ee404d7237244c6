//! How long the keyboard thread spends encoding an instant ahead of its deadline.

use std::hint::black_box;

use browser_keyboard::cdp::keys;
use criterion::{Criterion, criterion_group, criterion_main};
use engine::Keyboard;

fn encoding(criterion: &mut Criterion) {
    let (mut keyboard, mut events, mut bytes) = (Keyboard::default(), Vec::new(), Vec::new());
    for stroke in ["KeyA", "KeyS", "KeyD", "Shift+KeyF", "Shift+KeyG", "Shift+KeyH"] {
        keyboard.press(stroke.parse().unwrap(), false, &mut events);
    }
    criterion.bench_function("encode a 6-key chord", |bencher| {
        bencher.iter(|| {
            bytes.clear();
            for (serial, &event) in (0..).zip(black_box(&events)) {
                keys::encode(event, serial, Some(1.8e9), "0123456789ABCDEF0123456789ABCDEF", &mut bytes);
            }
        });
    });
}

criterion_group!(benches, encoding);
criterion_main!(benches);

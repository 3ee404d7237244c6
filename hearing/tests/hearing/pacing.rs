use hearing::{Paced, Pacer, Sound};

/// Paces blocks of 10 ms, each stamped late by `late_ms` of its index.
fn pace(blocks: usize, late_ms: impl Fn(usize) -> f64) -> Vec<Paced> {
    let (mut pacer, mut paced) = (Pacer::default(), Vec::new());
    for index in 0..blocks {
        pacer.push(Sound { start_ms: 10.0 * index as f64 + late_ms(index), sample_rate: 8000, samples: vec![0.5; 80] });
        paced.extend(std::iter::from_fn(|| pacer.pop(25.0, index + 1 == blocks)));
    }
    assert_eq!(paced.len(), blocks);
    paced
}

#[test]
fn wobbling_stamps_leave_no_seam() {
    let paced = pace(1000, |index| [0.0, 1.0, -1.0, 0.0, 9.0, 0.0, -1.0][index % 7]);
    for (index, block) in paced.iter().enumerate() {
        assert_eq!((block.sound.start_ms, &block.dropout), (10.0 * index as f64, &None));
    }
}

#[test]
fn a_stall_is_one_dropout_at_its_place() {
    let paced = pace(100, |index| if index < 50 { 0.0 } else { 70.0 });
    assert_eq!(paced.iter().filter_map(|block| block.dropout.clone()).collect::<Vec<_>>(), vec![500.0..570.0; 1]);
    assert_eq!(paced[50].sound.start_ms, 570.0);
}

#[test]
fn a_creeping_clock_is_followed_without_a_dropout() {
    for creep in [2e-4, -2e-4] {
        let paced = pace(30_000, |index| 10.0 * index as f64 * creep);
        assert!(paced.iter().all(|block| block.dropout.is_none()));
        assert!((paced[29_999].sound.end_ms() - 300_000.0 * (1.0 + creep)).abs() < 2.5);
    }
}

//! Writes Standard MIDI Files.

/// A delta time and the bytes of an event.
pub type Step<'a> = (u32, &'a [u8]);

pub fn chunk(name: &[u8], content: &[u8]) -> Vec<u8> {
    [name, &(content.len() as u32).to_be_bytes(), content].concat()
}

pub fn file(format: u16, division: u16, tracks: &[&[Step]]) -> Vec<u8> {
    let mut file = chunk(b"MThd", [format, tracks.len() as u16, division].map(u16::to_be_bytes).as_flattened());
    for steps in tracks {
        let mut content = Vec::new();
        for &(delta, event) in steps.iter().chain(&[(0, [0xff, 0x2f, 0].as_slice())]) {
            let high_groups = [21, 14, 7].into_iter().map(|shift| delta >> shift).filter(|&group| group > 0);
            content.extend(high_groups.map(|group| group as u8 | 0x80).chain([delta as u8 & 0x7f]));
            content.extend(event);
        }
        file.extend(chunk(b"MTrk", &content));
    }
    file
}

/// Four-note chords, 40 a second, scattered over a piano's whole range so that the arranger has work.
pub fn dense(notes: usize) -> Vec<u8> {
    let mut seed = 1_u32;
    let mut events = Vec::new();
    for _ in 0..notes / 4 {
        let keys = [21, 43, 65, 87].map(|lowest| {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            lowest + (seed >> 16) as u8 % 22
        });
        events.extend(keys.map(|key| (0, [0x90, key, 64])));
        events.extend(keys.into_iter().zip([25, 0, 0, 0]).map(|(key, delta)| (delta, [0x80, key, 0])));
    }
    let steps: Vec<Step> = events.iter().map(|(delta, event)| (*delta, event.as_slice())).collect();
    file(0, 500, &[&steps])
}

//! Damaged copies of each format must play or be refused, never panic. `FUZZ_CASES` makes the run longer.

use proptest::{prelude::*, sample::Index};
use serde_json::json;

use crate::{
    files, musicxml, smf,
    support::{read_with, seeded},
};

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "0", "-1", "99999999999999999999", "1e308", "NaN", "/0", "\n", "\n\n", " ", "é", "\u{1b}", "[", "]", "{", "}",
    "(", ")", "\"", "!", "|:", ":|", "::", "|1", "[2", "|]", "&", "-", ">", "<<", "(3:", "z0", "Z9", "^",
    ",,,", "O", "S", "!D.C.!",
    "\nK:", "\nV:3\n", "\nP:A\n", "[P:B]", "[Q:1/4=1]", "[L:1/999]", "[M:", "\nX:", "%%", "<chord/>", "<grace/>",
    "<tie type=\"start\"/>", "<sound dacapo=\"yes\" tocoda=\"a\"/>", "</measure><measure>", "<unpitched/>",
    "<barline><ending number=\"2\" type=\"start\"/><repeat direction=\"forward\"/></barline>", "&#0;",
];

#[rustfmt::skip]
const ABC_SYMBOLS: &[&str] = &[
    "C", "^C", "D2", "E0", "z", "Z", "[CE]", "{d}", "-", "<", ">>", "&", "(3", "|", "||", "|:", ":|", "::", "|1", "[2",
    ":|3", "O", "S", "!D.C.!", "!D.S.!", "!fine!", "!ped!", "!ped-up!", "[P:A]", "[P:B]", "[V:1]", "[V:2]", "[Q:90]",
];

fn originals() -> Vec<(&'static str, Vec<u8>)> {
    let control: &[smf::Step] =
        &[(0, b"\xff\x03\x01A"), (9, b"\xff\x51\x03\x01\0\0"), (0, b"\xb0\x40\x7f"), (200, b"\x40\0")];
    let binary = [
        ("mid", smf::dense(8)),
        ("mid", smf::file(2, 96, &[control, &[(0, b"\x90\x3c\x40"), (0, b"\xf0\x01\xf7"), (9, b"\x3d\x40")]])),
        ("mxl", musicxml::compressed(musicxml::score(&["{C}"]).as_bytes())),
    ];
    files::samples().map(|(extension, text)| (extension, text.into_bytes())).into_iter().chain(binary).collect()
}

/// Where, how many bytes to remove, and what to put there.
fn edit() -> impl Strategy<Value = (Index, usize, Vec<u8>)> {
    let fragment = prop::sample::select(FRAGMENTS).prop_map(|text| text.as_bytes().to_vec());
    prop_oneof![
        (any::<Index>(), Just(1), any::<u8>().prop_map(|byte| vec![byte])),
        (any::<Index>(), Just(0), fragment),
        (any::<Index>(), 1_usize..12, Just(Vec::new())),
    ]
}

fn cases() -> u32 {
    std::env::var("FUZZ_CASES").map_or(2000, |cases| cases.parse().unwrap())
}

fn check(extension: &str, bytes: &[u8]) -> Result<(), TestCaseError> {
    match read_with(&format!("a.{extension}"), bytes, json!({})) {
        Ok(scores::Performance { report, title, .. }) => {
            prop_assert_eq!(report.notes_read, report.notes_played + report.merged + report.dropped);
            prop_assert!(!title.unwrap_or_default().contains(char::is_control));
        }
        Err(error) => {
            let message = error.to_string();
            prop_assert!(!message.contains(char::is_control) && message.len() < 3000);
            prop_assert!(!message.starts_with(&format!("a.{extension}: events[")), "an invalid timeline: {message}");
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(cases()))]

    #[test]
    fn damaged_files(
        (extension, mut bytes) in prop::sample::select(originals()),
        edits in prop::collection::vec(edit(), 1..5),
    ) {
        for (place, removed, inserted) in edits {
            let start = place.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + removed), inserted);
        }
        check(extension, &bytes)?;
    }

    #[test]
    fn abc_symbols_in_any_order(symbols in prop::collection::vec(prop::sample::select(ABC_SYMBOLS), 0..40)) {
        check("abc", format!("P:ABA\nK:C\n{}", symbols.join(" ")).as_bytes())?;
    }
}

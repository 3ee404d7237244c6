//! Letter sheets.

use crate::support::*;

#[test]
fn brackets_make_chords_and_runs() {
    assert_eq!(notes(&read("a.txt", "[tu](T")), "C4@0+125 E4@0+125 D#3@125+125 C#4@250+500");
    assert_eq!(onsets(&read("a.txt", "[t y u]i")), [0, 63, 125, 250]);
}

#[test]
fn pauses_grow_from_nothing_to_a_blank_line() {
    let sheets = ["ty", "t y", "t|y", "t| y", "t | y", "t | | y", "t\n\ny"];
    assert_eq!(sheets.map(|sheet| onsets(&read("a.txt", sheet))[1]), [125, 250, 375, 500, 625, 1000, 2125]);
    assert_eq!(onsets(&read("a.txt", "\n\n t \ny\n\n\n\nu\n")), [0, 250, 2375]);
}

#[test]
fn headings_are_not_music() {
    for heading in [
        "Für Elise",
        "Little Star",
        "Hello",
        "Tetris",
        "river flows in you",
        "my song",
        "Prelude Op. 28 No. 4",
        "MOONLIGHT SONATA",
        "Canon in D [easy]",
        "Interstellar (Easy) - Hans Zimmer",
        "千本桜",
        "Transpose: -2",
        "Transpose -2",
        "Key: C\nArtist: Hans Zimmer and Lisa Gerrard",
        "# Waltz\n=======\nby Chopin\n\nTempo 120",
    ] {
        assert_eq!(notes(&read("a.txt", format!("{heading}\nt y"))), "C4@0+250 D4@250+500", "{heading}");
    }
    assert_eq!(read("a.txt", "Transpose: 1\nTitle: Air\nt").title.as_deref(), Some("Air"));
}

#[test]
fn a_first_line_that_only_resembles_words_is_music() {
    for line in ["tyu iop", "Tyu Iop", "abc", "T y u", "(0q", "Et Et", "a p o", "[Et] u"] {
        let count = line.chars().filter(|character| !" []".contains(*character)).count();
        assert_eq!(read("a.txt", format!("{line}\nt")).report.notes_read, count + 1, "{line}");
    }
}

#[test]
fn what_is_not_a_sheet_is_refused_at_its_line() {
    for (text, expected) in [
        ("hello world this is some text", "line 1: reads as words, not music"),
        ("Dear Ann,\nThanks for the book.", "line 1: reads as words"),
        ("t y\nthe end", "line 2: \"the end\" reads as words, not notes"),
        ("tyu, iop\nt", "line 1: \",\" (U+002C) is not a key of virtual-piano"),
        ("Intro: [tu] y\nt", "line 1: \":\" (U+003A) is not a key"),
        ("Intro: t y u i o p\n[tu] y", "line 1: \":\" (U+003A) is not a key"),
        ("t y\nt A", "line 2: \"A\" (U+0041) is not a key"),
        ("t y\n[tu", "line 2: a [ is never closed"),
    ] {
        assert_says(&refusal("a.txt", text), expected);
    }
}

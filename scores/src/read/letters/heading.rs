//! Tells words from notes. Most letters are both, so this weighs several signs.

use super::Keys;

/// Frequent in prose and titles; as notes they leap about in ways that no tune does.
const COMMON_WORDS: [&str; 17] = [
    "the", "and", "this", "that", "with", "not", "for", "from", "are", "was", "have", "by", "my", "song", "music",
    "hello", "tempo",
];
/// Neighbouring letters of a word lie about an octave apart on the keyboard; quick notes mostly move by step.
const WORD_LEAP_SEMITONES: usize = 7;
/// Fewer after a label are more likely its value, as in "Key: C".
const FEWEST_NOTES: usize = 3;

/// Whether a line above the music is a title or a remark. `is_last` says that no music could follow it.
pub(super) fn is_heading(line: &str, is_last: bool, keys: &Keys) -> bool {
    if let Some((_, value)) = line.split_once(':') {
        // "Intro: [tu] y" holds music, which must not vanish with its label.
        let is_note = |c: char| c == ' ' || keys.pitch(c).is_some();
        let is_tune = value.split_whitespace().count() >= FEWEST_NOTES && value.chars().all(is_note);
        return !(is_tune || value.contains(['[', '|'])) || is_mostly_words(value);
    }
    if line.starts_with('#') || !line.chars().any(|c| keys.pitch(c).is_some()) {
        return true;
    }
    let has_foreign_letter = line.chars().any(|c| c.is_alphabetic() && keys.pitch(c).is_none());
    is_prose(line) || is_mostly_words(line) && (has_foreign_letter || !is_last && is_title(line, keys))
}

/// For words whose letters are all notes. Without a capital to go by, it takes more letters to be sure.
fn is_title(line: &str, keys: &Keys) -> bool {
    match words(line).next() {
        _ if line.contains('|') => false,
        Some(first) if first.starts_with(char::is_uppercase) => {
            first.len() >= 5 && is_word(first) || leaps_like_words(line, 2, keys)
        }
        _ => words(line).all(is_word) && leaps_like_words(line, 10, keys),
    }
}

/// Whether a line is plainly language, even if all of its characters are notes.
pub(super) fn is_prose(line: &str) -> bool {
    let is_common = |word: &str| COMMON_WORDS.contains(&word.to_lowercase().as_str()) && is_word(word);
    !line.contains(['[', '|']) && is_mostly_words(line) && words(line).any(is_common)
}

/// The tokens that have letters, without punctuation around them.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let is_punctuation = |c: char| !c.is_alphabetic() && !matches!(c, '[' | ']' | '|');
    line.split([' ', '-', '_', '\''])
        .map(move |token| token.trim_matches(is_punctuation))
        .filter(|word| !word.is_empty())
}

fn is_mostly_words(line: &str) -> bool {
    let (all, real) = words(line).fold((0, 0), |(all, real), word| (all + 1, real + usize::from(is_word(word))));
    real > 0 && 2 * real >= all
}

/// In one case after its first letter, and with a vowel; or in another script.
fn is_word(word: &str) -> bool {
    let tail = || word.chars().skip(1);
    let is_one_case = tail().all(char::is_lowercase) || word.chars().all(char::is_uppercase);
    let has_vowel = word.contains(|c: char| "aeiouy".contains(c.to_ascii_lowercase()));
    !word.is_ascii() || word.len() > 1 && is_one_case && has_vowel
}

fn leaps_like_words(line: &str, fewest_leaps: usize, keys: &Keys) -> bool {
    let (mut leaps, mut semitones) = (0, 0);
    for pair in line.as_bytes().windows(2).filter(|pair| pair.iter().all(u8::is_ascii_alphabetic)) {
        if let Some((from, to)) = keys.pitch(pair[0].into()).zip(keys.pitch(pair[1].into())) {
            leaps += 1;
            semitones += from.index().abs_diff(to.index());
        }
    }
    leaps >= fewest_leaps && semitones >= leaps * WORD_LEAP_SEMITONES
}

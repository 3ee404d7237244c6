"""What mido and music21 make of music files, for the tests and the benchmark to compare with.

usage: reference.py mido|music21|mido-seconds FILE...
Prints one JSON line a file: its [onset in ms, MIDI note] pairs (null if unreadable), or the seconds to read it.
"""

import json
import sys
import time
import warnings


def mido_notes(path):
    import mido

    try:
        messages = list(mido.MidiFile(path))
    except (EOFError, OSError, TypeError):
        return None
    notes, seconds = [], 0.0
    for message in messages:
        seconds += message.time
        if message.type == "note_on" and message.velocity > 0 and message.channel != 9:
            notes.append([seconds * 1000, message.note])
    return notes


def mido_seconds(path):
    import mido

    start = time.perf_counter()
    mido.MidiFile(path)
    return time.perf_counter() - start


def music21_notes(path):
    """Sounding pitch, repeats written out and ties joined. Grace notes have no time in music21 and are left out."""
    import music21

    score = music21.converter.parse(path, forceSource=True).toSoundingPitch()
    try:
        score = score.expandRepeats()
    except music21.exceptions21.Music21Exception:
        return None
    notes = []
    for entry in score.flatten().secondsMap:
        element = entry["element"]
        if isinstance(element, music21.harmony.Harmony) or element.duration.isGrace:
            continue
        for head in element.notes if isinstance(element, music21.chord.Chord) else [element]:
            if isinstance(head, music21.note.Note) and (head.tie is None or head.tie.type == "start"):
                notes.append([entry["offsetSeconds"] * 1000, head.pitch.midi])
    return notes


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    read = {"mido": mido_notes, "mido-seconds": mido_seconds, "music21": music21_notes}[sys.argv[1]]
    for name in sys.argv[2:]:
        print(json.dumps(read(name)))

"""Prints the MIDI numbers of the melody in a WAV file, as Praat's pitch tracker finds it."""

import itertools
import math
import sys

import parselmouth

STEP_S = 0.01
SHORTEST_NOTE_S = 0.08

pitch = parselmouth.Sound(sys.argv[1]).to_pitch(time_step=STEP_S, pitch_floor=60, pitch_ceiling=2200)
frames = [round(69 + 12 * math.log2(hz / 440)) for hz in pitch.selected_array["frequency"] if hz]
held = [midi for midi, run in itertools.groupby(frames) if len(list(run)) * STEP_S >= SHORTEST_NOTE_S]
# A dropout can split a note in two.
print([midi for midi, _ in itertools.groupby(held)])

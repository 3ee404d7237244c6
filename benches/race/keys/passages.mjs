// What is played. A passage is `{events}`, with `score` too when our server is to read the music itself.

import { execFileSync } from "node:child_process";

const KEYS = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].map((letter) => `Key${letter}`);
const EVENTS_PER_PHRASE = 512;
const LONGEST_PHRASE_MS = 30_000;

/** The Park-Miller generator. */
function randomBelow(seed) {
  const modulus = 2 ** 31 - 1;
  let state = seed % modulus || 1;
  return (bound) => (state = (state * 48_271) % modulus) % bound;
}

/** Every `stepMs`, `size` random keys go down together for about half of the step. */
export function strikes({ seed, seconds, size, stepMs }) {
  const below = randomBelow(seed);
  const events = [];
  for (let atMs = 0; atMs < seconds * 1000; atMs += stepMs) {
    const free = [...KEYS];
    const keys = Array.from({ length: size }, () => free.splice(below(free.length), 1)[0]);
    const holdMs = Math.ceil(stepMs * (0.3 + below(20) / 100));
    events.push(...keys.map((key) => ({ atMs, type: "down", key })));
    events.push(...keys.map((key) => ({ atMs: atMs + holdMs, type: "up", key })));
  }
  return { events };
}

/** The opening of a piece, as our binary arranges it. */
export function opening({ binary, piece, seconds }) {
  const endMs = seconds * 1000;
  const preview = execFileSync(binary, ["preview", piece, "--json", "--end-ms", String(endMs)], { maxBuffer: 2 ** 28 });
  return { events: JSON.parse(preview).events, score: { path: piece, endMs } };
}

/** Cuts events into a playlist's phrases, at moments when no key is held. */
export function toPhrases(events) {
  const phrases = [];
  for (let first = 0; first < events.length; ) {
    const startMs = events[first].atMs;
    const endMs = (end) => (events[end] ?? events.at(-1)).atMs;
    let cut = first;
    let held = 0;
    for (const [offset, { type }] of events.slice(first, first + EVENTS_PER_PHRASE).entries()) {
      held += type === "down" ? 1 : -1;
      if (held === 0 && endMs(first + offset + 1) - startMs <= LONGEST_PHRASE_MS) cut = first + offset + 1;
    }
    if (cut === first) throw new Error(`No rest to end the phrase that starts at ${startMs} ms.`);
    const own = events.slice(first, cut).map((event) => ({ ...event, atMs: event.atMs - startMs }));
    phrases.push({ durationMs: endMs(cut) - startMs, events: own });
    first = cut;
  }
  return phrases;
}

/** Splits `Shift+KeyT` into its physical key and whether it is shifted. */
export const parseKey = (key) => ({ code: key.split("+").at(-1), shifted: key.startsWith("Shift+") });

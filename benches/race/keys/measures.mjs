// Compares what the page received with the plan.

import { median } from "../figures.mjs";
import { parseKey } from "./passages.mjs";

/**
 * An event's error is the time in the page's handler minus the planned time. Its jitter is that error's distance
 * from the run's median error. A chord's spread is its last key-down minus its first.
 */
export function measure(events, received) {
  const label = ({ type, code }) => `${type} ${code}`;
  const planned = events.map((event) => ({ ...event, ...parseKey(event.key) }));
  const arrivals = new Map(planned.map((event) => [label(event), []]));
  for (const event of received) arrivals.get(label(event))?.push(event.atMs);

  const errors = [];
  const chords = new Map();
  for (const event of planned) {
    const arrivedMs = arrivals.get(label(event)).shift();
    if (arrivedMs === undefined) continue;
    errors.push(arrivedMs - event.atMs);
    if (event.type === "down") chords.set(event.atMs, [...(chords.get(event.atMs) ?? []), arrivedMs]);
  }

  const usualError = median(errors);
  const together = [...chords.values()].filter((times) => times.length > 1);
  return {
    intact: planned.map(label).join() === received.map(label).join(),
    jitters: errors.map((error) => Math.abs(error - usualError)),
    spreads: together.map((times) => Math.max(...times) - Math.min(...times)),
  };
}

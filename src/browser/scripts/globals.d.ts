// The globals of our isolated world.

/** Tells the server something about this frame. */
declare function signal(what: "keys" | "blur"): void;

declare var watch: ReturnType<typeof startWatching> | undefined;

/** What the server gives the page scripts as it installs them. */
declare const settings: { shapes: string; redacted: string };

// Chromium has these, and the standard library's types do not.
interface Element {
  scrollIntoViewIfNeeded(centre: boolean): void;
}

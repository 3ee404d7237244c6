// The globals of our isolated world.

/** Tells the server something about this frame. */
declare function signal(what: "keys" | "blur"): void;

declare var watch: ReturnType<typeof startWatching> | undefined;

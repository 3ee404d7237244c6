// Which keys are down in a tab, so that they can be released without the server.

const HELD = "held:";
/** Writing to storage with every event would disturb the timing. */
const SAVE_EVERY_MS = 250;
/** @type {Record<string, number>} */
const MODIFIER_BITS = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };

/**
 * The parameters of `Input.dispatchKeyEvent` that identify a key.
 * @typedef {{type?: string, code?: string, key?: string, modifiers?: number, windowsVirtualKeyCode?: number,
 *   location?: number, isKeypad?: boolean}} KeyEvent
 */

export class HeldKeys {
  /** @type {Map<string | undefined, KeyEvent>} By code, in the order they went down. */
  #down = new Map();
  #storageKey;
  /** @type {number | undefined} */
  #saving;

  /** @param {number} tabId */
  constructor(tabId) {
    this.#storageKey = HELD + tabId;
  }

  /** The key-ups that an earlier life of the service worker still owes, by tab. */
  static async owed() {
    const stored = Object.entries(await chrome.storage.session.get()).filter(([key]) => key.startsWith(HELD));
    await chrome.storage.session.remove(stored.map(([key]) => key));
    return new Map(stored.map(([key, ups]) => [Number(key.slice(HELD.length)), /** @type {KeyEvent[]} */ (ups)]));
  }

  /** @param {KeyEvent} event */
  note(event) {
    if (event.type === "keyUp") this.#down.delete(event.code);
    else if (event.type !== "char") this.#down.set(event.code, event);
    this.#saving ??= setTimeout(() => this.#save(), SAVE_EVERY_MS);
  }

  /** Forgets every key, and returns the events that release them. */
  takeReleases() {
    const releases = this.#releases();
    this.#down.clear();
    this.#save();
    return releases;
  }

  /** @returns {KeyEvent[]} */
  #releases() {
    return [...this.#down.values()].reverse().map((down) => {
      const { code, key, windowsVirtualKeyCode, location, isKeypad } = down;
      const modifiers = (down.modifiers ?? 0) & ~MODIFIER_BITS[key ?? ""];
      return { type: "keyUp", code, key, modifiers, windowsVirtualKeyCode, location, isKeypad };
    });
  }

  #save() {
    clearTimeout(this.#saving);
    this.#saving = undefined;
    if (this.#down.size === 0) chrome.storage.session.remove(this.#storageKey);
    else chrome.storage.session.set({ [this.#storageKey]: this.#releases() });
  }
}

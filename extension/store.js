// What the page and the service worker share. It is all in storage, because the worker may be stopped at any time.
// Settings last; which tabs are shared is forgotten when the browser closes.

/**
 * @typedef {object} Settings
 * @property {boolean} enabled Whether to call the server at all.
 * @property {string} token
 * @property {number} port
 * @property {boolean} openTabs Whether the server may open tabs of its own.
 * @property {string[]} tools The names of those that are allowed.
 */

/** @typedef {"off" | "waiting" | "connected" | "mismatch" | "displaced"} Status */

/** @type {Settings} */
export const DEFAULTS = { enabled: false, token: "", port: 9229, openTabs: false, tools: [] };

/** Each tab has a key of its own, so that two writers never undo each other. */
const SHARED = "shared:";

/** @returns {Promise<Settings>} */
export const readSettings = async () => ({ ...DEFAULTS, ...(await chrome.storage.local.get()) });

/** @param {Partial<Settings>} changes */
export const writeSettings = (changes) => chrome.storage.local.set(changes);

export async function readStatus() {
  const { status = "off" } = await chrome.storage.session.get("status");
  return /** @type {Status} */ (status);
}

/** @param {Status} status */
export const writeStatus = (status) => chrome.storage.session.set({ status });

/** @param {string} key */
export const isShareKey = (key) => key.startsWith(SHARED);

/** The ids of the tabs that the user has shared. */
export async function sharedTabs() {
  const keys = Object.keys(await chrome.storage.session.get());
  return new Set(keys.filter(isShareKey).map((key) => Number(key.slice(SHARED.length))));
}

/** @param {number} tabId */
export const share = (tabId) => chrome.storage.session.set({ [SHARED + tabId]: true });

/** @param {number} tabId */
export const takeBack = (tabId) => chrome.storage.session.remove(SHARED + tabId);

/**
 * Whether a tab at this address can be shared. Local files, the browser's own pages and extensions' cannot.
 * A tab that has only just opened has no address.
 * @param {string} url
 */
export const isShareable = (url) => /^$|^(blob:)?https?:|^about:blank\b|^chrome-error:/.test(url);

/** @param {ArrayBuffer | Uint8Array} bytes */
export const toHex = (bytes) =>
  Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** A token or a nonce. */
export const randomHex = () => toHex(crypto.getRandomValues(new Uint8Array(32)));

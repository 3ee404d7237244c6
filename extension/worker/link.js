// One WebSocket to the server. Text frames are the bridge's messages. Binary frames are a stream of NUL-terminated
// CDP, cut wherever a frame is full.

import { authenticate } from "./handshake.js";
import { Relay } from "./relay.js";

const LARGEST_FRAME = 1 << 20;
const HANDSHAKE_MS = 5000;
/** The close code with which the server says that a newer extension took our place. */
const DISPLACED = 1012;

/** @typedef {import("../store.js").Settings} Settings */

export class Link {
  /** @type {Relay | undefined} Set once the server has proved itself. */
  relay;
  /** @type {Promise<import("../store.js").Status>} How things stand once the link is over. */
  ended;

  #socket;
  #settings;
  #over = Promise.withResolvers();
  #encoder = new TextEncoder();
  #decoder = new TextDecoder();
  #partial = "";
  /** @type {string[]} */
  #outgoing = [];

  /**
   * @param {Settings} settings
   * @param {() => void} onConnected
   */
  constructor(settings, onConnected) {
    this.#settings = settings;
    this.ended = this.#over.promise;
    this.#socket = new WebSocket(`ws://127.0.0.1:${settings.port}/`);
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onclose = ({ code }) => this.close(this.relay && code === DISPLACED ? "displaced" : "waiting");
    this.#socket.onopen = async () => {
      const impatience = setTimeout(() => this.close("waiting"), HANDSHAKE_MS);
      const accepted = await authenticate(settings.token, (message) => this.#ask(message)).catch(() => false);
      clearTimeout(impatience);
      if (!accepted) return this.close("mismatch");
      if (this.#socket.readyState !== WebSocket.OPEN) return;
      this.relay = new Relay((message) => this.#stream(message));
      this.#socket.onmessage = ({ data }) => (typeof data === "string" ? this.#onText(data) : this.#onBytes(data));
      this.update(this.#settings);
      onConnected();
    };
  }

  /** @param {Settings} settings */
  update(settings) {
    const { token, port } = this.#settings;
    if (!settings.enabled || settings.token !== token || settings.port !== port) return this.close("waiting");
    this.#settings = settings;
    if (!this.relay) return;
    this.relay.mayOpenTabs = settings.openTabs;
    const enabled = Object.fromEntries(settings.tools.map((name) => [name, true]));
    this.#send({ type: "feature-flags/set", flags: { tools: [], toolAccess: { enabled }, cdp: { enabled: true } } });
  }

  /**
   * Ends the link, releasing every key and tab.
   * @param {import("../store.js").Status} status
   */
  close(status) {
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.relay?.reset();
    this.#over.resolve(status);
  }

  /** @param {object} message */
  #send(message) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  /** @param {object} message */
  async #ask(message) {
    this.#send(message);
    const { data } = await new Promise((resolve) => (this.#socket.onmessage = resolve));
    return JSON.parse(data);
  }

  /** @param {string} json */
  #onText(json) {
    if (JSON.parse(json).type === "ping") this.#send({ type: "pong" });
  }

  /** @param {ArrayBuffer} bytes */
  #onBytes(bytes) {
    const pieces = (this.#partial + this.#decoder.decode(bytes, { stream: true })).split("\0");
    this.#partial = pieces.pop() ?? "";
    this.relay?.receive(pieces.map((piece) => JSON.parse(piece)));
  }

  /** @param {object} message */
  #stream(message) {
    if (this.#outgoing.push(`${JSON.stringify(message)}\0`) === 1) queueMicrotask(() => this.#flush());
  }

  #flush() {
    const bytes = this.#encoder.encode(this.#outgoing.splice(0).join(""));
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    for (let at = 0; at < bytes.length; at += LARGEST_FRAME) this.#socket.send(bytes.subarray(at, at + LARGEST_FRAME));
  }
}

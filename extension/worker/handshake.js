// Each side proves that it knows the token by signing the other's nonce. The token itself is never sent.

import { randomHex, toHex } from "../store.js";

const SERVER = "margin-bridge-server:";
const CLIENT = "margin-bridge-client:";

/** @param {string} text */
const utf8 = (text) => new TextEncoder().encode(text);

/**
 * Our half. We sign nothing until the server has proved itself, so whatever else holds the port gets only a nonce.
 * @param {string} token
 * @param {(message: object) => Promise<Record<string, unknown>>} ask Sends a message and gives the next one back.
 * @returns {Promise<boolean>} Whether each side accepted the other.
 */
export async function authenticate(token, ask) {
  const { name: client, version } = chrome.runtime.getManifest();
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", utf8(token), algorithm, false, ["sign", "verify"]);
  const ours = randomHex();

  const { type, proof, nonce } = await ask({ type: "hello", client, version, nonce: ours });
  if (type !== "hello/proof" || typeof proof !== "string" || !/^[0-9a-f]{64}$/.test(proof)) return false;
  const signature = Uint8Array.from(proof.match(/../g) ?? [], (pair) => parseInt(pair, 16));
  if (!(await crypto.subtle.verify("HMAC", key, signature, utf8(SERVER + ours)))) return false;

  const signed = toHex(await crypto.subtle.sign("HMAC", key, utf8(CLIENT + nonce)));
  return (await ask({ type: "register", client, version, proof: signed })).type === "register/ok";
}

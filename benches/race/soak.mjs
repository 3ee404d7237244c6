// Opens, plays and closes many times, then plays for long, and prints what the server holds and how far it has drifted.

import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { median, printTable } from "./figures.mjs";
import { strikes, toPhrases } from "./keys/passages.mjs";
import { chromium, ensureDisplay, scratch, usage } from "./machine.mjs";
import { connect, textOf } from "./mcp.mjs";
import { readOptions, wholeNumber } from "./options.mjs";
import { servePages } from "./pages.mjs";

const HELP = `node soak.mjs [options]   (Linux only)

  --opens N         open-play-close rounds (200)
  --minutes N       minutes of playing on one clock (20)`;
const ROWS = 5;
const PHRASE_SECONDS = 5;
/** Phrases kept queued ahead of the one that is playing. */
const AHEAD = 2;

const options = readOptions(HELP, {
  opens: { type: "string", default: "200" },
  minutes: { type: "string", default: "20" },
});
const opens = wholeNumber("opens", options.opens);
const phraseCount = (wholeNumber("minutes", options.minutes) * 60) / PHRASE_SECONDS;

await ensureDisplay();
const url = `${await servePages(`${import.meta.dirname}/pages`)}/keys.html`;
const env = { ...process.env, CHROME: chromium, TMPDIR: scratch };
const server = await connect(options.binary, ["serve"], { env });
const ask = async (name, args) => JSON.parse(textOf(await server.call(name, args)));

const HOLDINGS = ["MB", "threads", "descriptors"];
function holdings() {
  const count = (folder) => readdirSync(`/proc/${server.pid}/${folder}`).length;
  return [usage(server.pid).megabytes, count("task"), count("fd")];
}
const isRow = (done, total) => done === 1 || done % Math.ceil(total / ROWS) === 0;

const rounds = [["Rounds", ...HOLDINGS, "folders left"]];
for (let round = 1; round <= opens; round++) {
  await ask("browser_open", { url });
  await ask("chord", { keys: ["KeyA", "Shift+KeyS"], durationMs: 20, captureTiming: true, wait: true });
  if (!(await ask("timing_read", {})).matched) throw new Error(`Round ${round} lost a key.`);
  await ask("browser_close", {});
  if (!isRow(round, opens)) continue;
  await sleep(200);
  rounds.push([String(round), ...holdings(), readdirSync(scratch).length]);
}
printTable(rounds);

function phrase(index) {
  const [only] = toPhrases(strikes({ seed: index + 1, seconds: PHRASE_SECONDS, size: 3, stepMs: 125 }).events);
  return { ...only, durationMs: PHRASE_SECONDS * 1000 };
}

/** Each event's time at the page minus its planned time, up to a constant that is the same for the whole run. */
async function errorsOf(index) {
  const { events } = phrase(index);
  const received = await ask("browser_eval", { expression: `received.slice(${index * events.length}, ${(index + 1) * events.length}).map((it) => it.atMs)` });
  if (received.length !== events.length) throw new Error(`Phrase ${index} lost a key.`);
  return received.map((atMs, at) => atMs - events[at].atMs - index * PHRASE_SECONDS * 1000);
}

await ask("browser_open", { url });
await ask("playlist_start", { phrases: Array.from({ length: AHEAD }, (_, index) => phrase(index)) });
const samples = [];
let run;
for (let done = 1; done <= phraseCount; done++) {
  const next = done + AHEAD - 1;
  if (next < phraseCount) await ask("playlist_append", { phrases: [phrase(next)] });
  do {
    await sleep(500);
    ({ run } = await ask("browser_status", {}));
  } while (run.status === "running" && run.positionMs < done * PHRASE_SECONDS * 1000);
  if (isRow(done, phraseCount)) samples.push({ done, held: holdings(), stalls: run.stalls });
}
if (run.status !== "completed") throw new Error(`The run ended as ${run.status}: ${run.error}`);

const playing = [["Minutes", ...HOLDINGS, "stalls", "drift (ms)"]];
const start = median(await errorsOf(0));
for (const { done, held, stalls } of samples) {
  playing.push([((done * PHRASE_SECONDS) / 60).toFixed(1), ...held, stalls, median(await errorsOf(done - 1)) - start]);
}
printTable(playing);
await server.close();

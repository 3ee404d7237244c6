// What the benchmarks need from the machine: our binary, a browser, a display, a scratch folder and process figures.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";

const CLOCK_TICK_MS = 10;

/** A new browser is busy starting for a while after its first page has loaded. */
export const SETTLE_MS = 1500;

export const defaultBinary = resolve(import.meta.dirname, "../../target/release/browser-keyboard");

export const chromium =
  process.env.CHROME ??
  ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
    .find(existsSync);
if (!chromium) throw new Error("No Chromium on the PATH: install it, or set CHROME.");

/** Chromium's sandbox refuses to run as root. */
export const sandboxFlags = process.getuid?.() === 0 ? ["--no-sandbox"] : [];

export const scratch = mkdtempSync(join(tmpdir(), "race-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
process.on("SIGINT", () => process.exit(130));

/** Starts a virtual display for the life of this process, where Linux has no display. */
export async function ensureDisplay() {
  if (process.platform !== "linux" || process.env.DISPLAY || process.env.WAYLAND_DISPLAY) return;
  const args = ["-displayfd", "1", "-screen", "0", "1440x1100x24", "-nolisten", "tcp", "-noreset"];
  const xvfb = spawn("Xvfb", args, { stdio: ["ignore", "pipe", "ignore"] });
  process.on("exit", () => xvfb.kill());
  await once(xvfb, "spawn");
  const [number] = await once(xvfb.stdout, "data");
  process.env.DISPLAY = `:${String(number).trim()}`;
  xvfb.stdout.unref();
  xvfb.unref();
}

/** One process's resident memory and CPU time so far, without its children's. Known on Linux only. */
export function usage(pid) {
  if (process.platform !== "linux") return { megabytes: NaN, cpuMs: NaN };
  const [, kilobytes] = readFileSync(`/proc/${pid}/status`, "utf8").match(/VmRSS:\s*(\d+)/);
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ").slice(11);
  return { megabytes: kilobytes / 1024, cpuMs: (Number(user) + Number(system)) * CLOCK_TICK_MS };
}

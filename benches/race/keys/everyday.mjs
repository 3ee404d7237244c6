// A Chromium of the kind a user already has open, with none of the flags that our server would start it with.

import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium, sandboxFlags, scratch } from "../machine.mjs";

function launch(extraFlags, stdio) {
  const flags = [
    `--user-data-dir=${mkdtempSync(join(scratch, "profile-"))}`,
    "--window-size=1280,1000",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
  ];
  const browser = spawn(chromium, [...flags, ...extraFlags, ...sandboxFlags, "about:blank"], { stdio });
  const ended = once(browser, "exit");
  const kill = () => browser.kill();
  process.on("exit", kill);
  const close = async () => {
    process.off("exit", kill);
    kill();
    await ended;
  };
  return { browser, close };
}

/** Starts one with a debugging port. */
export async function launchDebuggable() {
  const { browser, close } = launch(["--remote-debugging-port=0"], ["ignore", "ignore", "pipe"]);
  for await (const line of createInterface({ input: browser.stderr })) {
    const port = line.match(/DevTools listening on ws:\/\/127\.0\.0\.1:(\d+)/)?.[1];
    if (!port) continue;
    setImmediate(() => browser.stderr.resume());
    return { address: `http://127.0.0.1:${port}`, close };
  }
  throw new Error("Chromium exited before it opened a debugging port.");
}

/** Makes CDP calls on a browser's debugging pipe. */
function callsOn({ stdio: [, , , input, output] }) {
  const pending = [];
  let partial = "";
  output.setEncoding("utf8").on("data", (text) => {
    const messages = (partial + text).split("\0");
    partial = messages.pop();
    for (const message of messages.map((json) => JSON.parse(json))) pending[message.id]?.(message);
  });
  return async (method, params, sessionId) => {
    input.write(`${JSON.stringify({ id: pending.length, method, params, sessionId })}\0`);
    const { result, error } = await new Promise((resolve) => pending.push(resolve));
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts one with our extension, which allows `tools`. The pipe serves only to install it and to fill in its page. */
export async function launchWithExtension(binary, tools) {
  const path = join(scratch, "extension");
  execFileSync(binary, ["extension", path], { stdio: "ignore" });
  const flags = ["--remote-debugging-pipe", "--enable-unsafe-extension-debugging"];
  const { browser, close } = launch(flags, ["ignore", "ignore", "ignore", "pipe", "pipe"]);
  const call = callsOn(browser);
  await call("Extensions.loadUnpacked", { path });

  let page;
  while (!page) {
    await sleep(100);
    page = (await call("Target.getTargets")).targetInfos.find(({ title }) => title === "browser-keyboard");
  }
  const { sessionId } = await call("Target.attachToTarget", { targetId: page.targetId, flatten: true });
  const evaluate = (expression) => call("Runtime.evaluate", { expression, awaitPromise: true }, sessionId);
  // The page makes a token first, which must not land on top of ours.
  while (!(await evaluate("document.querySelector('#line')?.textContent")).result.value) await sleep(100);
  const [token, port] = [randomBytes(32).toString("hex"), await freePort()];
  const settings = { enabled: true, token, port, openTabs: true, tools };
  await evaluate(`chrome.storage.local.set(${JSON.stringify(settings)})`);
  await call("Page.navigate", { url: "about:blank" }, sessionId);
  await call("Target.detachFromTarget", { sessionId });
  return { env: { MARGIN_MCP_TOKEN: token, MARGIN_MCP_PORT: String(port) }, close };
}

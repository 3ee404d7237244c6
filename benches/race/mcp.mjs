// A minimal MCP client on stdio. An SDK's validation would add its own time to every figure.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

/** The parameters of `initialize`. */
export const HELLO = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "race", version: "1" } };

/** The text of a tool's result. */
export const textOf = (result) => result.content.map((block) => block.text ?? "").join("\n");

/** Starts a server and completes the handshake. */
export async function connect(command, args, spawnOptions) {
  const server = spawn(command, args, spawnOptions);
  const pending = new Map();
  let lastId = 0;
  let stderr = "";

  await once(server, "spawn");
  server.stderr.on("data", (chunk) => (stderr = (stderr + chunk).slice(-2000)));
  // A write fails only when the server has gone, which `ended` reports with its last words.
  server.stdin.on("error", () => {});
  const ended = once(server, "exit");
  const death = ended.then(() => ({ error: { message: `${command} exited: ${stderr}` } }));
  createInterface({ input: server.stdout }).on("line", (line) => {
    const message = JSON.parse(line);
    if (!message.method) pending.get(message.id)?.(message);
  });

  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

  async function request(method, params) {
    const id = ++lastId;
    send({ id, method, params });
    const { result, error } = await Promise.race([new Promise((resolve) => pending.set(id, resolve)), death]);
    pending.delete(id);
    if (error) throw new Error(`${params.name ?? method}: ${error.message}`);
    return result;
  }

  await request("initialize", HELLO);
  send({ method: "notifications/initialized" });

  return {
    pid: server.pid,

    async listTools() {
      const tools = [];
      let cursor;
      do {
        const page = await request("tools/list", { cursor });
        tools.push(...page.tools);
        cursor = page.nextCursor;
      } while (cursor);
      return tools;
    },

    async call(name, args = {}) {
      const result = await request("tools/call", { name, arguments: args });
      if (result.isError) throw new Error(`${name}: ${textOf(result)}`);
      return result;
    },

    async close() {
      server.stdin.end();
      const impatience = setTimeout(() => server.kill(), 5000);
      await ended;
      clearTimeout(impatience);
    },
  };
}

// Plays a chord through the official client: node typescript.mjs PAGE (BINARY | MCP_URL TOKEN)

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [page, server, token] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" });
await client.connect(
  token
    ? new StreamableHTTPClientTransport(new URL(server), { requestInit: { headers: { authorization: `Bearer ${token}` } } })
    : new StdioClientTransport({ command: server, args: ["serve"], env: process.env }),
);
const { tools } = await client.listTools();
await client.callTool({ name: "browser_open", arguments: { url: page } });
await client.callTool({ name: "chord", arguments: { keys: ["KeyA", "KeyS"], durationMs: 10, wait: true } });
const { content } = await client.callTool({ name: "browser_screenshot", arguments: {} });
await client.close();
console.log(tools[0].name, content.at(-1).mimeType);

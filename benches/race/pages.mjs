// Serves folders on loopback. Pages are cross-origin isolated, which gives `performance.now()` 5 us steps.

import { once } from "node:events";
import { createServer } from "node:http";
import sirv from "sirv";

/** Serves `folder` until this process ends, and returns its address with no final slash. */
export async function servePages(folder) {
  const files = sirv(folder, {
    dev: true,
    setHeaders(response) {
      response.setHeader("Cross-Origin-Opener-Policy", "same-origin");
      response.setHeader("Cross-Origin-Embedder-Policy", "require-corp");
    },
  });
  const server = createServer(files).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

// Other extensions run scripts in a page too, each in a world of its own that leads to that extension's storage.
// The server is neither told of those worlds nor let into them.

/** @typedef {import("./policy.js").Params} Params */

/** @param {Params} params */
const worldOf = (params) =>
  params.contextId ?? params.executionContextId ?? params.exceptionDetails?.executionContextId;

export class Worlds {
  /** @type {Set<string>} The page's own and the server's. Their numbers are unique only within a session. */
  #open = new Set();

  /**
   * Follows an event, and says whether the server may hear it.
   * @param {string} sessionId
   * @param {string} method
   * @param {Params} params
   */
  observe(sessionId, method, params) {
    if (method === "Runtime.executionContextCreated") {
      const { id, origin, auxData } = params.context;
      const foreign = origin.startsWith("chrome-extension:") && !auxData?.isDefault;
      this.#open[foreign ? "delete" : "add"](`${sessionId} ${id}`);
      return !foreign;
    }
    const audible = this.admits(sessionId, params);
    if (method === "Runtime.executionContextDestroyed") this.#open.delete(`${sessionId} ${worldOf(params)}`);
    if (method === "Runtime.executionContextsCleared") {
      for (const world of this.#open) if (world.startsWith(`${sessionId} `)) this.#open.delete(world);
    }
    return audible;
  }

  /**
   * Whether these parameters name no world, or an open one.
   * @param {string} sessionId
   * @param {Params} params
   */
  admits(sessionId, params) {
    return !worldOf(params) || this.#open.has(`${sessionId} ${worldOf(params)}`);
  }
}

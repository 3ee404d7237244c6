// The browser reads a key's `timestamp` by the wall clock as it was at start-up, so every sleep of the machine since has
// moved it. The server needs to know by how much to stamp its keys.

const PAGE = chrome.runtime.getURL("page/blank.html");
/** A page reads every time before its own start as zero, so the probe is stamped well ahead. */
const AHEAD_SECONDS = 86_400;

/** Sends a key to a hidden page of our own, and returns how many seconds later than meant its stamp reads. */
export async function timestampSkew() {
  await chrome.offscreen.createDocument({ url: PAGE, reasons: ["DOM_SCRAPING"], justification: "To time key events" });
  try {
    const page = { targetId: (await chrome.debugger.getTargets()).find(({ url }) => url === PAGE)?.id };
    await chrome.debugger.attach(page, "1.3");
    /** @type {(expression: string) => Promise<any>} */
    const evaluate = (expression) => chrome.debugger.sendCommand(page, "Runtime.evaluate", { expression });
    await evaluate("var stamp; onkeydown = (event) => (stamp = performance.timeOrigin + event.timeStamp)");
    const timestamp = Date.now() / 1000 + AHEAD_SECONDS;
    await chrome.debugger.sendCommand(page, "Input.dispatchKeyEvent", { type: "rawKeyDown", timestamp });
    return { seconds: (await evaluate("stamp")).result.value / 1000 - timestamp };
  } finally {
    await chrome.offscreen.closeDocument();
  }
}

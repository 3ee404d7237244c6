// Runs in our isolated world at the start of every document. It holds keys that come early until they are due, tells
// the server which frame has the keys, stamps key events while a timing capture is on, and remembers password fields.

// An earlier connection to the same page may have left its listeners.
globalThis.watch?.leave();
globalThis.watch = startWatching();

function startWatching() {
  const LONGEST_WAIT_MS = 6;
  const listening = new AbortController();
  let hasKeys = false;
  /** @type {{codes: Set<string>, limit: number, receipts: [string, boolean, boolean, number][]} | undefined} */
  let capture;

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    // A run's keys come a little early, stamped with the moment they are due. Any other key's stamp is in the past.
    const due = event.timeStamp;
    let time = performance.now();
    while (time < due && due - time < LONGEST_WAIT_MS) time = performance.now();
    if (capture) {
      const { codes, limit, receipts } = capture;
      if (event.isTrusted && codes.has(event.code) && receipts.length < limit) {
        receipts.push([event.code, event.type === "keydown", event.shiftKey, time]);
      }
    }
    if (!hasKeys && event.isTrusted && event.type === "keydown") {
      hasKeys = true;
      signal("keys");
    }
  }

  /** @param {FocusEvent} event */
  function onBlur(event) {
    if (hasKeys && event.isTrusted && event.target === window) {
      hasKeys = false;
      signal("blur");
    }
  }

  function listen() {
    const options = { capture: true, passive: true, signal: listening.signal };
    addEventListener("keydown", onKey, options);
    addEventListener("keyup", onKey, options);
    addEventListener("blur", onBlur, options);
  }

  function focusedElement() {
    let element = document.activeElement;
    while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
    return element;
  }

  /** @type {WeakSet<Node>} */
  const passwords = new WeakSet();
  const retyped = new MutationObserver((changes) => {
    for (const { target, oldValue } of changes) if (oldValue?.toLowerCase() === "password") passwords.add(target);
  });
  retyped.observe(document, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });

  listen();
  return {
    /** Fields stay passwords when the page switches them to plain text. */
    passwords,

    /**
     * Starts a capture, or with `fresh` false adds codes to the one that is on.
     * @param {string[]} codes
     * @param {number} limit
     * @param {boolean} fresh
     */
    capture(codes, limit, fresh) {
      // `document.open()` erases listeners; adding one that is still there does nothing.
      listen();
      if (fresh || !capture) capture = { codes: new Set(), limit, receipts: [] };
      for (const code of codes) capture.codes.add(code);
    },

    /** @param {boolean} end Whether the capture ends with this reading. */
    receipts(end) {
      const receipts = capture?.receipts ?? [];
      if (end) capture = undefined;
      return receipts;
    },

    /** Whether keys would land in this very frame. */
    hasFocus: () => document.hasFocus() && !focusedElement()?.matches("iframe, frame"),

    /** Moves focus off a control that Space would operate, to the nearest focusable thing around it. */
    leaveButton() {
      const element = focusedElement();
      const operatedBySpace = "button, summary, select, audio, video, [role=button], input:read-only";
      if (element instanceof HTMLElement && element.matches(operatedBySpace)) {
        element.blur();
        const around = element.parentElement?.closest("[tabindex]");
        if (around instanceof HTMLElement) around.focus({ preventScroll: true });
      }
    },

    leave() {
      listening.abort();
      retyped.disconnect();
    },
  };
}

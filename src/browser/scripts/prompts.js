// Runs in the page's own world at the start of every document. The protocol says nothing of permission prompts, nor
// of the USB, Serial and HID choosers, so the calls that would open one first wait here for the server's answer.
// Nothing is granted here: the browser still decides.

(() => {
  const CHANNEL = "browserKeyboardPrompt";
  const PULSE_MS = 500;
  /** After this many pulses with no echo the server is taken for dead. */
  const MISSED_PULSES = 4;

  /** @type {any} */
  const page = globalThis;
  /** @type {((message: string) => void) | undefined} */
  const tell = page[CHANNEL];
  delete page[CHANNEL];
  if (!tell || !isSecureContext) return;

  /** @typedef {{id: number, accept: boolean, device?: string}} Answer */
  /** @type {Map<number, (answer: Answer) => void>} */
  const waiting = new Map();
  /** @type {(() => void)[]} */
  const undo = [];
  let [lastId, missed, pulse, left] = [0, 0, 0, false];

  function leave() {
    left = true;
    removeEventListener(CHANNEL, hear);
    for (const restore of undo) restore();
    for (const [id, resolve] of waiting) resolve({ id, accept: true });
  }

  /** @param {Event} event */
  function hear(event) {
    const message = JSON.parse(/** @type {CustomEvent} */ (event).detail);
    if (message === "leave") leave();
    else if (message === "echo") missed = 0;
    else waiting.get(message.id)?.(message);
  }

  /** @param {string} kind @param {object} details @returns {Promise<Answer>} */
  async function ask(kind, details) {
    const id = ++lastId;
    if (left) return { id, accept: true };
    // `document.open()` erases listeners.
    addEventListener(CHANNEL, hear);
    pulse ||= window.setInterval(() => (++missed > MISSED_PULSES ? leave() : tell?.("")), PULSE_MS);
    const answer = new Promise((resolve) => waiting.set(id, resolve));
    tell?.(JSON.stringify({ id, kind, ...details }));
    await answer;
    waiting.delete(id);
    if (!waiting.size) pulse = (clearInterval(pulse), 0);
    return answer;
  }

  /** @param {any} owner @param {string} name @param {(proceed: () => any, values: any[], self: any) => any} instead */
  function wrap(owner, name, instead) {
    const native = owner?.[name];
    if (!native) return;
    const wrapped = new Proxy(native, {
      apply(_, self, values) {
        const proceed = () => Reflect.apply(native, self, values);
        return left ? proceed() : instead(proceed, values, self);
      },
    });
    owner[name] = wrapped;
    undo.push(() => owner[name] === wrapped && (owner[name] = native));
  }

  /** Waits until the browser would not have to ask for any of these. @param {string[]} names */
  async function decide(names) {
    const query = (/** @type {any} */ name) => navigator.permissions.query({ name }).catch(() => undefined);
    const states = await Promise.all(names.map(query));
    const permissions = names.filter((_, at) => states[at]?.state === "prompt");
    if (permissions.length) await ask("permission", { permissions });
  }

  /** Calls take turns, so that those that want the same permission get one dialog between them. */
  let queue = Promise.resolve();
  const decided = (/** @type {string[]} */ ...names) => (queue = queue.then(() => decide(names)));

  /** @param {any} wanted */
  const mediaOf = (wanted) => [...(wanted?.video ? ["camera"] : []), ...(wanted?.audio ? ["microphone"] : [])];
  wrap(page.MediaDevices?.prototype, "getUserMedia", (proceed, [wanted]) => decided(...mediaOf(wanted)).then(proceed));
  wrap(page.Notification, "requestPermission", (proceed) => decided("notifications").then(proceed));
  for (const name of ["read", "readText"]) {
    wrap(page.Clipboard?.prototype, name, (proceed) => decided("clipboard-read").then(proceed));
  }

  const geolocation = page.Geolocation?.prototype;
  wrap(geolocation, "getCurrentPosition", (proceed) => void decided("geolocation").then(proceed));
  // A watch needs its id at once, so it gets one of ours, far above the browser's.
  /** @type {Map<number, Promise<number>>} */
  const watches = new Map();
  const clearWatch = geolocation?.clearWatch;
  wrap(geolocation, "watchPosition", (proceed) => {
    const id = 2 ** 30 + watches.size;
    watches.set(id, decided("geolocation").then(proceed));
    return id;
  });
  wrap(geolocation, "clearWatch", (proceed, [id], self) => {
    void (watches.get(id)?.then((real) => clearWatch.call(self, real)) ?? proceed());
  });

  for (const [kind, type, request, list] of [
    ["usb", "USB", "requestDevice", "getDevices"],
    ["hid", "HID", "requestDevice", "getDevices"],
    ["serial", "Serial", "requestPort", "getPorts"],
  ]) {
    wrap(page[type]?.prototype, request, async (proceed, _, self) => {
      // Without a gesture the browser refuses, and shows nothing.
      if (!navigator.userActivation.isActive) return proceed();
      /** @type {any[]} */
      const known = await self[list]();
      const devices = known.map((it, at) => ({ id: `${at}`, name: it.productName ?? JSON.stringify(it.getInfo?.()) }));
      const { accept, device } = await ask(kind, { devices });
      if (accept && device === undefined) return proceed();
      const chosen = accept ? [known[Number(device)]] : [];
      if (kind === "hid") return chosen;
      return chosen[0] ?? Promise.reject(new DOMException("No device selected.", "NotFoundError"));
    });
  }

  addEventListener(CHANNEL, hear);
})();

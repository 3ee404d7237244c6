// Runs in the page's world at the start of every document. It only remembers, weakly, what reaches the speakers:
// the browser cannot be asked that later. Listening is the work of audio-tap.js.

(() => {
  const NAME = Symbol.for("browser-keyboard.audio");
  // An earlier connection to the same page may have left its hook.
  Reflect.get(globalThis, NAME)?.leave();

  /** @type {Set<WeakRef<AudioNode | HTMLMediaElement>>} */
  const known = new Set();
  /** @type {WeakMap<AudioNode | HTMLMediaElement, Set<number>>} */
  const outputs = new WeakMap();
  const collected = new FinalizationRegistry((reference) => known.delete(reference));
  /** @type {(() => void)[]} */
  const undo = [];

  /** @type {AudioHook} */
  const hook = {
    // A new blank frame has its elements from the start.
    late: document.documentElement !== null && document.URL !== "about:blank",
    connect: AudioNode.prototype.connect,
    disconnect: AudioNode.prototype.disconnect,
    routed: new WeakSet(),
    sources: () => [...known].flatMap((reference) => reference.deref() ?? []),
    outputsOf(source) {
      const found = outputs.get(source) ?? new Set();
      if (!outputs.has(source)) {
        const reference = new WeakRef(source);
        outputs.set(source, found);
        known.add(reference);
        collected.register(source, reference);
      }
      return found;
    },
    leave() {
      hook.tap?.stop();
      for (const step of undo) step();
      Reflect.deleteProperty(globalThis, NAME);
    },
  };

  /**
   * Has `notice` see each call that succeeds.
   * @param {any} prototype
   * @param {string} name
   * @param {(self: any, values: any[]) => void} notice
   */
  function observe(prototype, name, notice) {
    const original = prototype[name];
    const observed = new Proxy(original, {
      apply(method, self, values) {
        const result = Reflect.apply(method, self, values);
        try {
          notice(self, values);
        } catch {
          // No trouble of ours may reach the page.
        }
        return result;
      },
    });
    prototype[name] = observed;
    undo.push(() => prototype[name] === observed && (prototype[name] = original));
  }

  observe(AudioNode.prototype, "connect", (node, [target, output = 0]) => {
    if (node instanceof MediaElementAudioSourceNode) hook.routed.add(node.mediaElement);
    if (!(target instanceof AudioDestinationNode && node.context instanceof AudioContext)) return;
    hook.outputsOf(node).add(output);
    hook.tap?.follow(node);
  });
  observe(AudioNode.prototype, "disconnect", (node, values) => {
    const [target, output] = typeof values[0] === "object" ? values : [node.context.destination, values[0]];
    if (target !== node.context.destination) return;
    for (const index of outputs.get(node) ?? []) {
      if (output !== undefined && output !== index) continue;
      outputs.get(node)?.delete(index);
      hook.tap?.drop(node, index);
    }
  });
  observe(HTMLMediaElement.prototype, "play", (element) => {
    hook.outputsOf(element);
    hook.tap?.follow(element);
  });
  Object.defineProperty(globalThis, NAME, { value: hook, configurable: true });
})();

// A function for the page's world. It tells a hook that came late which of the page's nodes reach the speakers.

/** @param {object[]} objects All that inherits from `AudioNode.prototype`, which includes other prototypes. */
(objects) => {
  /** @type {AudioHook} */
  const hook = Reflect.get(globalThis, Symbol.for("browser-keyboard.audio"));
  hook.late = false;
  for (const node of /** @type {AudioNode[]} */ (objects).filter((object) => !Object.hasOwn(object, "constructor"))) {
    if (node instanceof MediaElementAudioSourceNode) hook.routed.add(node.mediaElement);
    for (let output = 0; node.context instanceof AudioContext && output < node.numberOfOutputs; output++) {
      try {
        // The only test for a connection is that cutting it does not throw.
        Reflect.apply(hook.disconnect, node, [node.context.destination, output]);
        Reflect.apply(hook.connect, node, [node.context.destination, output]);
        hook.outputsOf(node).add(output);
      } catch {
        // It leads elsewhere.
      }
    }
  }
}

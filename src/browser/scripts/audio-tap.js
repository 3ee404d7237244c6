// A function for the page's world. It copies what the hook knows to reach the speakers, until it is stopped.
//
// The copy goes through media tracks. A worklet would need the page's content security policy to allow it, and a
// script processor loses sound whenever the page is busy.

/** @param {number} id Tells this tap from one that replaces it. */
(id) => {
  /** Of blocks of about 10 ms: how many may wait for a busy page, and for the server. */
  const BACKLOG = 1000;
  const MOST_BLOCKS = 4000;
  const MOST_SOURCES = 64;
  /** A server that has not read for this long is gone. */
  const ABANDONED_MS = 30_000;

  /** @type {AudioHook} */
  const hook = Reflect.get(globalThis, Symbol.for("browser-keyboard.audio"));
  hook.tap?.stop();
  const listening = new AbortController();
  const { signal } = listening;
  /** @type {Map<number, {track: MediaStreamTrack, owner: AudioContext | HTMLMediaElement}>} */
  const sources = new Map();
  /** @type {WeakMap<BaseAudioContext, MediaStreamAudioDestinationNode>} */
  const sinks = new WeakMap();
  /** @type {WeakMap<HTMLMediaElement, MediaStream>} */
  const streams = new WeakMap();
  /** @type {AudioBlock[]} */
  const blocks = [];
  let nextSource = 0;
  let elementAgeMs = Infinity;
  let abandoned = setTimeout(stop, ABANDONED_MS);

  /**
   * The mono samples as base64, or nothing for silence.
   * @param {AudioData} data
   * @param {number} volume
   */
  function encode(data, volume) {
    const [mono, plane] = [new Float32Array(data.numberOfFrames), new Float32Array(data.numberOfFrames)];
    const gain = volume / data.numberOfChannels;
    for (let planeIndex = 0; planeIndex < data.numberOfChannels; planeIndex++) {
      data.copyTo(plane, { planeIndex, format: "f32-planar" });
      for (let i = 0; i < plane.length; i++) mono[i] += gain * plane[i];
    }
    return mono.some(Boolean) ? btoa(Reflect.apply(String.fromCharCode, null, new Uint8Array(mono.buffer))) : "";
  }

  /**
   * What to add to a source's stamps to get the page's time, judging by its first block.
   * @param {AudioData} data
   * @param {AudioContext | HTMLMediaElement} owner
   */
  function originOf(data, owner) {
    const ageMs = performance.now() - data.timestamp / 1e3;
    // An element's stamps are early by the output's latency, which the promptest block so far shows best.
    if (owner instanceof HTMLMediaElement) return (elementAgeMs = Math.min(elementAgeMs, ageMs));
    // These stamps may be on the system's clock, not the page's.
    return Math.abs(ageMs) > ABANDONED_MS ? ageMs - data.duration / 1e3 : 0;
  }

  /**
   * @param {MediaStreamTrack} track
   * @param {AudioContext | HTMLMediaElement} owner
   */
  async function copy(track, owner) {
    if (signal.aborted || sources.size >= MOST_SOURCES) return track.stop();
    const source = nextSource++;
    sources.set(source, { track, owner });
    const reader = new MediaStreamTrackProcessor({ track, maxBufferSize: BACKLOG }).readable.getReader();
    let originMs;
    for (let data; (data = (await reader.read()).value); data.close()) {
      originMs ??= originOf(data, owner);
      const volume = owner instanceof AudioContext ? 1 : Number(!owner.muted && !hook.routed.has(owner)) * owner.volume;
      const [atMs, rate, frames] = [originMs + data.timestamp / 1e3, data.sampleRate, data.numberOfFrames];
      if (blocks.length < MOST_BLOCKS) blocks.push({ source, atMs, rate, frames, samples: encode(data, volume) });
    }
    sources.delete(source);
  }

  /** @param {AudioNode} node */
  function followNode(node) {
    const context = /** @type {AudioContext} */ (node.context);
    if (context.state === "closed") return;
    let sink = sinks.get(context);
    if (!sink) {
      sinks.set(context, (sink = new MediaStreamAudioDestinationNode(context, { channelCount: 1 })));
      const [track] = sink.stream.getAudioTracks();
      context.addEventListener("statechange", () => context.state === "closed" && track.stop(), { signal });
      copy(track, context).catch(() => {});
    }
    for (const output of hook.outputsOf(node)) Reflect.apply(hook.connect, node, [sink, output]);
  }

  /** @param {HTMLMediaElement} element */
  function followElement(element) {
    // The end of one playing can be announced after the next has been asked for.
    element.addEventListener("playing", followTarget, { signal });
    if (element.paused || hook.routed.has(element) || streams.get(element)?.active) return;
    if (element.readyState === HTMLMediaElement.HAVE_NOTHING) {
      return element.addEventListener("loadedmetadata", followTarget, { signal });
    }
    const stream = element.srcObject instanceof MediaStream ? element.srcObject.clone() : element.captureStream();
    streams.set(element, stream);
    // The stream gains tracks when the element loads something else, which `follow` captures afresh.
    stream.onaddtrack = ({ track }) => tracks.includes(track) || track.stop();
    const tracks = stream.getTracks();
    const end = () => tracks.forEach((track) => track.stop());
    for (const type of ["ended", "emptied"]) element.addEventListener(type, end, { signal, once: true });
    for (const track of tracks) track.kind === "audio" ? copy(track, element).catch(() => {}) : track.stop();
  }

  /** @param {Event} event */
  function followTarget(event) {
    follow(event.target);
  }

  /** @param {EventTarget | null} source */
  function follow(source) {
    try {
      if (source instanceof AudioNode) followNode(source);
      if (source instanceof HTMLMediaElement) followElement(source);
    } catch {
      // Media from another origin, or under copy protection, cannot be heard.
    }
  }

  /**
   * @param {AudioNode} node
   * @param {number} output
   */
  function drop(node, output) {
    try {
      if (sinks.has(node.context)) Reflect.apply(hook.disconnect, node, [sinks.get(node.context), output]);
    } catch {
      // The page's own call has cut this connection too.
    }
  }

  function stop() {
    listening.abort();
    clearTimeout(abandoned);
    for (const node of hook.sources()) {
      if (node instanceof AudioNode) for (const output of hook.outputsOf(node)) drop(node, output);
    }
    for (const { track } of sources.values()) track.stop();
    hook.tap = undefined;
  }

  function read() {
    clearTimeout(abandoned);
    abandoned = setTimeout(stop, ABANDONED_MS);
    const playing = [...sources].filter(([, { track, owner }]) => {
      return track.readyState === "live" && (owner instanceof AudioContext ? owner.state === "running" : !owner.paused);
    });
    const contexts = playing.map(([, { owner }]) => owner).filter((owner) => owner instanceof AudioContext);
    return {
      blocks: blocks.splice(0),
      playing: playing.map(([source]) => source),
      bufferMs: 1e3 * Math.max(0, ...contexts.map((context) => context.baseLatency)),
      outputMs: 1e3 * Math.max(0, ...contexts.map((context) => context.baseLatency + context.outputLatency)),
    };
  }

  hook.tap = { id, follow, drop, read, stop };
  addEventListener("play", followTarget, { capture: true, signal });
  for (const source of [...hook.sources(), ...document.querySelectorAll("audio, video")]) follow(source);
}

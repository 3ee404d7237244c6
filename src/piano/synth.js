// The piano's sound. Tones are computed once, at load, so that a note costs only a buffer source and a gain.

/** Each computed tone serves this many neighbouring notes, by resampling. */
const NOTES_PER_TONE = 4;
const HIGHEST_PARTIAL_HZ = 9000;
const MOST_PARTIALS = 24;
const INAUDIBLE = 3e-4;
const LONGEST_TONE_S = 6;
const ATTACK_S = 0.003;
const FADE_S = 0.5;
/** Where the hammer meets the string. Partials with a node there are weak, which gives a piano its colour. */
const STRIKE_POINT = 0.118;
/** The time constant of a damper. */
const DAMPING_S = 0.018;
/** A running context uses CPU even in silence, but waking one delays a note, so rests must not suspend it. */
const IDLE_MS = 20_000;

/** @param {number} midi */
const hertz = (midi) => 440 * 2 ** ((midi - 69) / 12);

/**
 * Adds a decaying sine by recurrence, which is far cheaper than `Math.sin`.
 * @param {Float32Array} samples
 * @param {number} step Radians a sample.
 * @param {number} amplitude
 * @param {number} decay The time constant, in samples.
 */
function addPartial(samples, step, amplitude, decay) {
  const loss = Math.exp(-1 / decay);
  const feedback = 2 * loss * Math.cos(step);
  const end = Math.min(samples.length, decay * Math.log(Math.abs(amplitude) / INAUDIBLE));
  let previous = 0;
  let current = amplitude * loss * Math.sin(step);
  for (let i = 1; i < end; i++) {
    samples[i] += current;
    const next = feedback * current - loss * loss * previous;
    previous = current;
    current = next;
  }
}

/**
 * A struck string: slightly stretched partials, each with a prompt part and a long, gently beating aftersound.
 * @param {number} midi
 * @param {number} sampleRate
 */
function computeTone(midi, sampleRate) {
  const octavesUp = (midi - 60) / 12;
  const ringS = 1.7 * 0.62 ** octavesUp;
  const stiffness = 1.6e-4 * 1.7 ** octavesUp;
  const tone = new AudioBuffer({ sampleRate, length: Math.round(sampleRate * Math.min(LONGEST_TONE_S, 5 * ringS)) });
  const samples = tone.getChannelData(0);

  for (let n = 1; n <= MOST_PARTIALS; n++) {
    const hz = n * hertz(midi) * Math.sqrt((1 + stiffness * n * n) / (1 + stiffness));
    if (hz > HIGHEST_PARTIAL_HZ) break;
    const step = (2 * Math.PI * hz) / sampleRate;
    const hammer = Math.sin(Math.PI * n * STRIKE_POINT) / Math.sin(Math.PI * STRIKE_POINT);
    const felt = (1 + (hertz(midi) / 1900) ** 2) / (1 + (hz / 1900) ** 2);
    const amplitude = (0.1 * hammer * felt) / n ** (1.55 + 0.12 * octavesUp);
    const decay = (sampleRate * ringS) / (1 + 0.14 * (n - 1));
    addPartial(samples, step, 0.62 * amplitude, 0.2 * decay);
    addPartial(samples, step * 0.9997, 0.26 * amplitude, decay);
    addPartial(samples, step * 1.0006, 0.12 * amplitude, decay);
  }

  const attack = ATTACK_S * sampleRate;
  for (let i = 0; i < attack; i++) samples[i] *= i / attack;
  const fade = FADE_S * sampleRate;
  for (let i = 0; i < fade; i++) samples[samples.length - 1 - i] *= i / fade;
  return tone;
}

/** One voice for each note of a range. */
export class Synth {
  #context = new AudioContext({ latencyHint: "interactive" });
  /** @type {Map<number, {buffer: AudioBuffer, playbackRate: number, output: AudioNode}>} */
  #strings = new Map();
  /** @type {Map<number, {source: AudioBufferSourceNode, damper: GainNode}>} */
  #voices = new Map();
  #idleTimer = 0;
  #awake = false;

  /**
   * @param {number} lowest MIDI number.
   * @param {number} highest MIDI number.
   */
  constructor(lowest, highest) {
    const context = this.#context;
    const limiter = new DynamicsCompressorNode(context, { threshold: -12, knee: 4, ratio: 20, attack: 0.001 });
    limiter.connect(context.destination);

    for (let first = lowest; first <= highest; first += NOTES_PER_TONE) {
      const centre = first + (NOTES_PER_TONE - 1) / 2;
      const buffer = computeTone(centre, context.sampleRate);
      const output = new StereoPannerNode(context, { pan: 0.7 * ((first - lowest) / (highest - lowest) - 0.5) });
      output.connect(limiter);
      for (let midi = first; midi < first + NOTES_PER_TONE; midi++) {
        this.#strings.set(midi, { buffer, playbackRate: hertz(midi) / hertz(centre), output });
      }
    }
    this.#suspendWhenIdle();
  }

  /**
   * Starts a note, in place of what its string was still sounding.
   * @param {number} midi
   */
  strike(midi) {
    const string = this.#strings.get(midi);
    if (!string) return;
    this.#wake();
    this.damp(midi);
    const source = new AudioBufferSourceNode(this.#context, string);
    const damper = new GainNode(this.#context);
    source.connect(damper).connect(string.output);
    source.onended = () => damper.disconnect();
    source.start();
    this.#voices.set(midi, { source, damper });
  }

  /** @param {number} midi */
  damp(midi) {
    const voice = this.#voices.get(midi);
    if (!voice) return;
    this.#voices.delete(midi);
    const now = this.#context.currentTime;
    voice.damper.gain.setTargetAtTime(0, now, DAMPING_S);
    voice.source.stop(now + 9 * DAMPING_S);
  }

  #wake() {
    // The context's own state lags a call to suspend, so it cannot be trusted alone.
    if (!this.#awake || this.#context.state !== "running") void this.#context.resume();
    this.#awake = true;
    this.#suspendWhenIdle();
  }

  #suspendWhenIdle() {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => {
      this.#awake = false;
      void this.#context.suspend();
    }, IDLE_MS);
  }
}

// An organ whose `keys` are MIDI numbers, or functions that are told whether the key went down.
const context = new AudioContext();
const output = new GainNode(context, { gain: 0.2 });
output.connect(context.destination);
const organ = (window.organ = { context, output, keys: {}, shift: 0, delay: 0 });
const voices = new Map();
let sustained = false;

organ.sound = (midi) => {
  const start = context.currentTime + organ.delay;
  const voice = new OscillatorNode(context, { type: "triangle", frequency: 440 * 2 ** ((midi - 69) / 12) });
  voice.connect(output);
  voice.start(start);
  return voice;
};

organ.sustain = (on) => {
  sustained = on;
  for (const [voice, code] of voices) {
    if (sustained || code) continue;
    voice.stop(context.currentTime + organ.delay);
    voices.delete(voice);
  }
};

organ.hiss = (down) => {
  if (!down) return;
  const buffer = new AudioBuffer({ length: 8000, sampleRate: context.sampleRate });
  buffer.getChannelData(0).forEach((_, index, samples) => (samples[index] = Math.random() - 0.5));
  const source = new AudioBufferSourceNode(context, { buffer });
  source.connect(output);
  source.start();
};

// A key that changes `organ.shift`.
organ.shifter = (change) => (down) => down && (organ.shift = change(organ.shift));

addEventListener("keydown", ({ code }) => {
  const key = organ.keys[code];
  if (typeof key === "number") voices.set(organ.sound(key + organ.shift), code);
  else key?.(true);
});

addEventListener("keyup", ({ code }) => {
  if (typeof organ.keys[code] === "function") organ.keys[code](false);
  for (const [voice, held] of voices) if (held === code) voices.set(voice, undefined);
  organ.sustain(sustained);
});

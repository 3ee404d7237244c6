// The command line that both benchmarks share.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { defaultBinary } from "./machine.mjs";

const SHARED_HELP = `
  --binary PATH     our binary (target/release/browser-keyboard)
  --rounds N        fresh browsers for each contender, taken in turns (3)
  --opponents-only  leave our binary out`;

export function readOptions(help, own) {
  const { values } = parseArgs({
    options: {
      binary: { type: "string", default: defaultBinary },
      rounds: { type: "string", default: "3" },
      "opponents-only": { type: "boolean" },
      help: { type: "boolean" },
      ...own,
    },
  });
  if (values.help) {
    console.log(help + SHARED_HELP);
    process.exit();
  }
  const binary = values["opponents-only"] ? undefined : resolve(values.binary);
  if (binary && !existsSync(binary)) refuse(`${binary} does not exist: run \`cargo build --release\`.`);
  return { ...values, binary, rounds: wholeNumber("rounds", values.rounds) };
}

export function wholeNumber(name, text) {
  if (!/^[1-9]\d*$/.test(text)) refuse(`--${name} takes a whole number above zero, not "${text}".`);
  return Number(text);
}

export function refuse(message) {
  console.error(message);
  process.exit(2);
}

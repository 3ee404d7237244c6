// The command-line contenders: the arguments that start a browser, evaluate in it, and stop it.

import { scratch } from "../machine.mjs";
import { agentBrowser, spawnOptions } from "./servers.mjs";

/** A profile of its own, so that `stop` cannot end a browser that the user started. */
const apart = { CHROME_WS_PROFILE: "race", XDG_CONFIG_HOME: scratch, XDG_DATA_HOME: scratch };

export const ourCommand = (binary) => ({
  name: "browser-keyboard",
  program: binary,
  options: { ...spawnOptions, env: { ...spawnOptions.env, ...apart } },
  start: ["start", "--headless"],
  evaluate: (expression) => ["eval", "0", expression],
  stop: ["stop"],
});

export const peerCommands = [
  {
    name: "agent-browser",
    program: agentBrowser,
    options: spawnOptions,
    start: ["open", "about:blank"],
    evaluate: (expression) => ["eval", expression],
    stop: ["close"],
  },
];

// Each MCP server: how to start it headless, and its tool call, as `[name, arguments]`, for each step of the job.

import { chmodSync } from "node:fs";
import { join } from "node:path";
import { chromium, sandboxFlags, scratch } from "../machine.mjs";

const modules = join(import.meta.dirname, "../node_modules");

/** Keeps every contender's files in the scratch folder, and its telemetry and update checks off. */
export const spawnOptions = {
  cwd: scratch,
  env: {
    ...process.env,
    CHROME: chromium,
    CHROME_WS_PROFILE: undefined,
    CHROME_DEVTOOLS_MCP_NO_CONFIG_DISCOVERY: "1",
    CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1",
    CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: "1",
    AGENT_BROWSER_ARGS: sandboxFlags.join(),
    AGENT_BROWSER_EXECUTABLE_PATH: chromium,
    AGENT_BROWSER_NO_VERSION_CHECK: "1",
    AGENT_BROWSER_SCREENSHOT_DIR: scratch,
    AGENT_BROWSER_SOCKET_DIR: scratch,
  },
};

/** The native program. Its npm wrapper would add Node's start-up to each figure. */
export const agentBrowser = join(modules, `agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
chmodSync(agentBrowser, 0o755);

export const ours = (binary) => ({
  name: "browser-keyboard",
  command: [binary, ["serve", "--headless"]],
  saveButton: /\[(\d+)\] button "Save"/,
  open: (url) => ["browser_open", { url }],
  navigate: (url) => ["browser_navigate", { url }],
  snapshot: () => ["browser_snapshot"],
  click: (ref) => ["browser_click", { ref: Number(ref), then_snapshot: false }],
  press: (key) => ["browser_press", { key }],
  evaluate: (expression) => ["browser_eval", { expression }],
  screenshot: () => ["browser_screenshot"],
  close: () => ["browser_close"],
});

const pageId = 1;

export const peers = [
  {
    name: "@playwright/mcp",
    command: [
      join(modules, ".bin/playwright-mcp"),
      ["--headless", "--isolated", "--executable-path", chromium, "--viewport-size", "1280x900", ...sandboxFlags],
    ],
    saveButton: /button "Save".*\[ref=(\w+)\]/,
    navigate: (url) => ["browser_navigate", { url }],
    snapshot: () => ["browser_snapshot"],
    click: (target) => ["browser_click", { target }],
    press: (key) => ["browser_press_key", { key }],
    evaluate: (expression) => ["browser_evaluate", { function: `() => ${expression}` }],
    screenshot: () => ["browser_take_screenshot", { scale: "css" }],
    close: () => ["browser_close"],
  },
  {
    name: "chrome-devtools-mcp",
    command: [
      join(modules, ".bin/chrome-devtools-mcp"),
      [
        ...["--headless", "--isolated", "--executablePath", chromium, "--viewport", "1280x900"],
        ...["--no-usage-statistics", "--no-performance-crux"],
        ...sandboxFlags.map((flag) => `--chromeArg=${flag}`),
      ],
    ],
    saveButton: /uid=(\S+) button "Save"/,
    navigate: (url) => ["navigate_page", { pageId, url }],
    snapshot: () => ["take_snapshot", { pageId }],
    click: (uid) => ["click", { pageId, uid }],
    press: (key) => ["press_key", { pageId, key }],
    evaluate: (expression) => ["evaluate_script", { pageId, function: `() => ${expression}` }],
    screenshot: () => ["take_screenshot", { pageId }],
  },
  {
    name: "agent-browser",
    command: [agentBrowser, ["mcp"]],
    saveButton: /button "Save".*ref=(\w+)/,
    navigate: (url) => ["agent_browser_open", { url }],
    snapshot: () => ["agent_browser_snapshot"],
    click: (ref) => ["agent_browser_click", { selector: `@${ref}` }],
    press: (key) => ["agent_browser_press", { key }],
    evaluate: (script) => ["agent_browser_eval", { script }],
    screenshot: () => ["agent_browser_screenshot"],
    close: () => ["agent_browser_close"],
  },
];

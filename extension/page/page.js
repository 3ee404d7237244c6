// The extension's page: the token, the state of the link, and what the user shares. It only reads and writes storage.

import * as store from "../store.js";

/** @typedef {{name: string, about: string, group: string}} Tool */

/** @type {Record<store.Status, string>} */
const STATUS = {
  off: "Off. Nothing is shared.",
  waiting: "Waiting for the server, which starts with your agent.",
  connected: "Connected.",
  mismatch: "The program on this port does not have this token. Register the line again.",
  displaced: "Another extension took the server over. Switch off and on to take it back.",
};

/**
 * @param {string} selector
 * @param {ParentNode} within
 */
const find = (selector, within = document) => /** @type {HTMLInputElement} */ (within.querySelector(selector));

/** @param {string} id */
function fromTemplate(id) {
  const { content } = /** @type {HTMLTemplateElement} */ (document.getElementById(id));
  return /** @type {HTMLElement} */ (content.children[0].cloneNode(true));
}

/** @param {{token: string, port: number}} settings */
function registration({ token, port }) {
  const variables = [`MARGIN_MCP_TOKEN=${token}`, ...(port === store.DEFAULTS.port ? [] : [`MARGIN_MCP_PORT=${port}`])];
  const options = variables.map((variable) => `--env ${variable}`).join(" ");
  return `codex mcp add browser-keyboard ${options} -- browser-keyboard serve --bridge`;
}

/** @param {ParentNode} within */
const toolBoxes = (within) => [.../** @type {NodeListOf<HTMLInputElement>} */ (within.querySelectorAll(".chip input"))];

function saveTools() {
  store.writeSettings({ tools: toolBoxes(document).flatMap((box) => (box.checked ? [box.name] : [])) });
}

/** @param {Tool[]} tools */
function buildTools(tools) {
  for (const [name, members] of Map.groupBy(tools, (tool) => tool.group)) {
    const group = fromTemplate("group");
    find("b", group).textContent = group.ariaLabel = name;
    const all = find("input", group);
    all.onchange = () => toolBoxes(group).forEach((box) => (box.checked = all.checked));
    for (const tool of members) {
      const chip = Object.assign(fromTemplate("tool"), { title: tool.about });
      find("input", chip).name = find("span", chip).textContent = tool.name;
      find(".chips", group).append(chip);
    }
    find("#tools").append(group);
  }
  find("#tools").onchange = saveTools;
}

async function showSettings() {
  const settings = await store.readSettings();
  const token = find("#reveal").ariaPressed === "true" ? settings.token : "•".repeat(16);
  find("#line").textContent = registration({ ...settings, token });
  find("#enabled").checked = settings.enabled;
  find("#open-tabs").checked = settings.openTabs;
  find("#port").valueAsNumber = settings.port;
  for (const box of toolBoxes(document)) box.checked = settings.tools.includes(box.name);
  for (const group of document.querySelectorAll("fieldset")) {
    find("input", group).checked = toolBoxes(group).every((box) => box.checked);
  }
}

async function showStatus() {
  const status = await store.readStatus();
  Object.assign(find("#status"), { className: status, textContent: STATUS[status] });
}

/** @type {Map<number, HTMLElement>} Rows are kept, so that a page that keeps changing its title steals no click. */
const rows = new Map();

/** @param {number} tabId */
function addRow(tabId) {
  const row = fromTemplate("tab");
  const box = find("input", row);
  box.onchange = () => (box.checked ? store.share(tabId) : store.takeBack(tabId));
  rows.set(tabId, row);
  return find("#tabs").appendChild(row);
}

async function showTabs() {
  const [all, shared] = await Promise.all([chrome.tabs.query({}), store.sharedTabs()]);
  const tabs = all.filter(({ url }) => url && store.isShareable(url));
  for (const { id = NaN, title = "", url = "" } of tabs) {
    const row = rows.get(id) ?? addRow(id);
    find("b", row).textContent = title;
    find("small", row).textContent = url;
    find("input", row).checked = shared.has(id);
  }
  for (const [id, row] of rows) {
    if (tabs.some((tab) => tab.id === id)) continue;
    row.remove();
    rows.delete(id);
  }
  find("#no-tabs").hidden = tabs.length > 0;
}

const renewToken = () => store.writeSettings({ token: store.randomHex() });

find("#enabled").onchange = () => store.writeSettings({ enabled: find("#enabled").checked });
find("#open-tabs").onchange = () => store.writeSettings({ openTabs: find("#open-tabs").checked });
find("#port").onchange = () => {
  if (find("#port").reportValidity()) store.writeSettings({ port: find("#port").valueAsNumber });
};
find("#renew").onclick = renewToken;
find("#reveal").onclick = () => {
  find("#reveal").ariaPressed = String(find("#reveal").ariaPressed !== "true");
  showSettings();
};
find("#copy").onclick = async () => {
  await navigator.clipboard.writeText(registration(await store.readSettings()));
  find("#copy").textContent = "Copied";
};
find("#copy").onblur = () => (find("#copy").textContent = "Copy the line");

chrome.storage.local.onChanged.addListener(showSettings);
chrome.storage.session.onChanged.addListener((changes) => {
  if (changes.status) showStatus();
  if (Object.keys(changes).some(store.isShareKey)) showTabs();
});
chrome.tabs.onUpdated.addListener(showTabs);
chrome.tabs.onRemoved.addListener(showTabs);

buildTools(await (await fetch("tools.json")).json());
if (!(await store.readSettings()).token) await renewToken();
await Promise.all([showSettings(), showStatus(), showTabs()]);

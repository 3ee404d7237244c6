// Tells the test what the page received. The request is synchronous, so a line survives whatever follows it.
window.report = (line) => {
  const request = new XMLHttpRequest();
  request.open("POST", "/log", false);
  request.send(line);
};

// The same without blocking the page, for dense playing.
const queue = [];
let sending = false;
window.reportLater = async (line) => {
  queue.push(line);
  if (sending) return;
  sending = true;
  while (queue.length) {
    await new Promise((resolve) => setTimeout(resolve, 50));
    await fetch("/log", { method: "POST", body: queue.splice(0).join("\n") });
  }
  sending = false;
};

// Reports each trusted key event as `+KeyA` or `-KeyA`, after `prefix`.
window.logKeys = (prefix = "", send = window.report) => {
  addEventListener("keydown", (event) => event.isTrusted && send(`${prefix}+${event.code}`), true);
  addEventListener("keyup", (event) => event.isTrusted && send(`${prefix}-${event.code}`), true);
};

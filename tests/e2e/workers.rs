//! Taking a tab over must not hold up anything that its page starts.

use crate::support::*;

/// Starts one worker of each kind, and waits to hear from all.
pub fn expect_every_worker_to_run(server: &Server, site: &Site) {
    site.script("/worker.js", "new Worker('/nested.js').onmessage = (e) => postMessage(e.data)");
    site.script("/nested.js", "postMessage('worker')");
    site.script("/shared.js", "onconnect = (e) => e.ports[0].postMessage('shared')");
    site.script("/service.js", "oninstall = (e) => e.waitUntil(fetch('/log', {method: 'POST', body: 'service'}))");
    site.script("/worklet.js", "registerProcessor('idle', class extends AudioWorkletProcessor { process() {} })");
    let page = "<script>
        new Worker('/worker.js').onmessage = new SharedWorker('/shared.js').port.onmessage = (e) => report(e.data);
        navigator.serviceWorker.register('/service.js');
        new AudioContext().audioWorklet.addModule('/worklet.js').then(() => report('audio'));
        CSS.paintWorklet.addModule('data:text/javascript,').then(() => report('paint'))</script>";
    server.ok("browser_open", json!({"url": site.page("/workers", page)}));
    ["worker", "shared", "service", "audio", "paint"].iter().for_each(|kind| site.expect_line(kind));
}

#[test]
fn every_kind_of_worker_runs() {
    let users = UsersBrowser::start();
    for flags in [&[][..], &["--attach", &users.http_url()]] {
        expect_every_worker_to_run(&Server::start(flags), &Site::start());
    }
}

//! Every kind of dialog: reported at once, answerable, and gone afterwards.

use axum::{
    Router,
    http::{HeaderMap, StatusCode, header},
    response::IntoResponse,
    routing::get,
};

use super::*;

/// A server whose browser has one more flag.
fn server_with(flags: &[&str], browser_flag: &str) -> Server {
    let (home, usual) = (Home::new(), std::env::var("CHROME_EXTRA_ARGS").unwrap_or_default());
    Server::from_command(
        &home,
        home.command(&["serve"]).args(flags).env("CHROME_EXTRA_ARGS", format!("{usual} {browser_flag}")),
    )
}

#[track_caller]
fn expect_dialog(server: &Server, kind: &str) -> Value {
    let dialog = eventually("a dialog", || server.status().get("dialog").cloned());
    assert_eq!(dialog["kind"], kind);
    let refusal = server.refused("browser_snapshot", json!({}));
    assert_contains(&refusal, &format!("{kind} from {}", dialog["origin"].as_str().unwrap()));
    dialog
}

#[test]
fn a_script_s_dialogs_are_answered() {
    let (server, site) = open(
        "<button id=ask onclick=\"setTimeout(() => report(confirm('Sure?')))\">Ask</button>
        <button id=name onclick=\"report(prompt('Name?', 'Ann')); alert('Thanks')\">Name</button><a href=/away>Away</a>",
    );
    for answer in ["dialog::accept", "dialog::dismiss"] {
        assert_contains(&server.ok("browser_click", json!({"selector": "#ask"})), "confirm from http://127.0.0.1");
        assert_eq!(expect_dialog(&server, "confirm")["message"], "Sure?");
        server.ok("browser_tabs", json!({}));
        server.refused("browser_click", json!({"selector": "#name"}));
        server.refused("browser_type", json!({"selector": "dialog::prompt", "text": "x"}));
        assert_contains(&server.ok("browser_click", json!({"selector": answer})), "button \"Ask\"");
    }
    assert_contains(&server.click("#name"), "dialog::prompt");
    server.fill("dialog::prompt", "Zoë");
    assert_contains(&server.click("dialog::accept"), "\"Thanks\"");
    server.click("dialog::accept");
    assert_eq!(site.log(), "true false Zoë");

    assert_contains(&server.refused("browser_eval", json!({"expression": "alert('From eval')"})), "\"From eval\"");
    server.click("dialog::dismiss");
    assert_contains(&server.refused("browser_click", json!({"selector": "dialog::accept"})), "no dialog");

    site.page("/away", "<h1>Away</h1>");
    server.eval("onbeforeunload = (event) => event.preventDefault()");
    assert_contains(&server.click("a"), "beforeunload");
    assert_contains(&server.ok("browser_click", json!({"selector": "dialog::dismiss"})), "button \"Ask\"");
    assert_contains(&server.go(&site.url("/away")), "beforeunload");
    assert_contains(&server.ok("browser_click", json!({"selector": "dialog::accept"})), "# Away");
}

#[test]
fn a_login_is_answered() {
    let guard = async |headers: HeaderMap| match headers.get(header::AUTHORIZATION) {
        Some(given) if given == "Basic YW5uOnNlc2FtZQ==" => "Welcome".into_response(),
        _ => (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Basic realm=\"Vault\"")], "Keep out")
            .into_response(),
    };
    let (server, site) = (Server::start(&[]), Site::with_routes(Router::new().route("/vault", get(guard))));
    assert_contains(&server.go(&site.url("/vault")), "dialog::username");
    assert_eq!(expect_dialog(&server, "auth")["message"], "Vault");
    assert_contains(&server.ok("browser_click", json!({"selector": "dialog::dismiss"})), "Keep out");

    server.go(&site.url("/vault"));
    for (password, reply) in [("wrong", "a dialog is open: auth"), ("sesame", "Welcome")] {
        server.fill("dialog::username", "ann");
        server.fill("dialog::password", password);
        assert_lacks(&server.status().to_string(), password);
        assert_contains(&server.ok("browser_click", json!({"selector": "dialog::accept"})), reply);
    }
}

#[test]
fn permissions_are_granted_and_denied() {
    let (server, site) = (server_with(&[], "--use-fake-device-for-media-stream"), Site::start());
    site.page(
        "/",
        "<button onclick=\"ask().then(() => report('yes'), () => report('no'))\">Ask</button><script>
        const requests = {
            // Two calls get one dialog.
            camera: () => Promise.all([1, 2].map(() => navigator.mediaDevices.getUserMedia({video: true}))),
            microphone: () => navigator.mediaDevices.getUserMedia({audio: true}),
            notifications: async () => { if (await Notification.requestPermission() !== 'granted') throw 0 },
            // With no time to look, the browser asks no location service.
            geolocation: () => new Promise((done) => navigator.geolocation.getCurrentPosition(done, done, {timeout: 0}))
                .then(async () => { if ((await navigator.permissions.query({name: 'geolocation'})).state !== 'granted') throw 0 }),
            clipboard: () => navigator.clipboard.readText(),
        }</script>",
    );
    for (url, answer, outcome) in
        [(site.url("/"), "dialog::accept", "yes"), (site.cross_site_url("/"), "dialog::dismiss", "no")]
    {
        server.go(&url);
        for name in ["camera", "microphone", "notifications", "geolocation", "clipboard"] {
            site.clear_log();
            server.eval(&format!("void (ask = requests.{name})"));
            server.click("button");
            assert_contains(expect_dialog(&server, "permission")["message"].as_str().unwrap(), name);
            server.click(answer);
            site.expect_log(outcome);
            // Once decided, it is not asked again.
            server.click("button");
            site.expect_log(&format!("{outcome} {outcome}"));
        }
    }
}

#[test]
fn device_choosers_are_dismissed() {
    let (server, _site) = open("<button onclick=\"chosen = ask().catch((error) => error.name)\">Connect</button>");
    for (kind, request, outcome) in [
        ("usb", "requestDevice({filters: []})", json!("NotFoundError")),
        ("serial", "requestPort()", json!("NotFoundError")),
        ("hid", "requestDevice({filters: []})", json!([])),
    ] {
        server.eval(&format!("void (ask = () => navigator.{kind}.{request})"));
        server.click("button");
        expect_dialog(&server, kind);
        server.refused("browser_click", json!({"selector": "dialog::device[id=\"7\"]"}));
        server.click("dialog::dismiss");
        assert_eq!(server.eval("chosen"), outcome);
    }
}

#[test]
fn an_emulated_bluetooth_device_is_chosen() {
    let (port, site) = (free_port(), Site::start());
    let server = server_with(&["--port", &port.to_string()], "--enable-features=WebBluetooth");
    server.ok("browser_tabs", json!({}));
    let emulator = Debugger::on(port);
    emulator.call("BluetoothEmulation.enable", json!({"state": "powered-on", "leSupported": true}));
    let device =
        json!({"address": "09:09:09:09:09:09", "name": "Metronome", "manufacturerData": [], "knownServiceUuids": []});
    emulator.call("BluetoothEmulation.simulatePreconnectedPeripheral", device);
    let page = "<button onclick=\"navigator.bluetooth.requestDevice({acceptAllDevices: true})
        .then((device) => report(device.name), (error) => report(error.name))\">Pair</button>";
    server.go(&site.page("/", page));
    for (choice, outcome) in [(1, "NotFoundError"), (0, "Metronome")] {
        server.click("button");
        let listed = || server.status()["dialog"]["choices"].as_array().filter(|choices| choices.len() == 2).cloned();
        let choices = eventually("the device to be listed", listed);
        server.click(choices[choice].as_str().unwrap().split(' ').next().unwrap());
        site.expect_line(outcome);
    }
}

#[cfg(unix)]
#[test]
fn the_user_s_browser_gets_its_own_prompts_and_permissions_back() {
    let (site, users) = (Site::start(), UsersBrowser::start());
    users.open(
        &site.page("/", "<script>const native = navigator.geolocation.getCurrentPosition; report('ready')</script>"),
    );
    site.expect_line("ready");
    let tab = users.debugger.session_of("/");
    let ask = |expression: &str| {
        let params = json!({"expression": expression, "awaitPromise": true});
        users.debugger.call_on(&tab, "Runtime.evaluate", params)["result"]["value"].take()
    };
    for killed in [false, true] {
        let server = Server::start(&["--attach", &users.http_url()]);
        server.ok("browser_tabs", json!({"select": users.debugger.tab_id("/")}));
        server.call("browser_eval", json!({"expression": "Notification.requestPermission()"}));
        expect_dialog(&server, "permission");
        server.click("dialog::accept");
        eventually("the grant", || (ask("Notification.permission") == "granted").then_some(()));
        if killed {
            server.signal("KILL");
        }
        drop(server);
        if killed {
            // Nobody is left to answer, so the call must reach the browser by itself.
            ask("new Promise((done) => navigator.geolocation.getCurrentPosition(done, done, {timeout: 0}))");
        }
        assert_eq!(ask("navigator.geolocation.getCurrentPosition === native"), true, "killed: {killed}");
        eventually("the grant to lapse", || (ask("Notification.permission") == "default").then_some(()));
    }
}

//! Scripts, waits, extracts, logs and pictures.

use super::*;

#[test]
fn eval_returns_json() {
    let (server, _site) = open("<p>text</p>");
    for (expression, expected) in [
        ("const a = 1; a + 1", json!(2)),
        ("const a = await Promise.resolve('again'); a", json!("again")),
        ("new Promise((done) => setTimeout(done, 5, [1]))", json!([1])),
        (
            "{list: new Set([1]), when: new Date(0), big: 1n}",
            json!({"list": [1], "when": "1970-01-01T00:00:00.000Z", "big": "1"}),
        ),
        ("const o = {}, loop = {a: o, b: o}; loop.self = loop", json!({"a": {}, "b": {}, "self": "[circular]"})),
        ("document.querySelectorAll('p')", json!(["<p>"])),
        ("undefined", Value::Null),
        ("0 / 0", json!("NaN")),
    ] {
        assert_eq!(server.eval(expression), expected, "{expression}");
    }
    for (expression, cause) in [
        ("missing()", "ReferenceError"),
        ("Promise.reject('plain words')", "plain words"),
        ("new Promise(() => {})", "did not finish"),
        ("for (;;);", "did not finish"),
    ] {
        let timeout = if cause == "did not finish" { 200 } else { 60_000 };
        assert_contains(
            &server.refused("browser_eval", json!({"expression": expression, "timeoutMs": timeout})),
            cause,
        );
    }
    assert_eq!(server.eval("'alive'"), "alive");
}

#[test]
fn waits_and_extracts_see_what_is_drawn() {
    let (server, site) = open(
        "<main><h1>Title</h1><p>A <a href=/to>link</a> &amp; <i hidden>no</i>more</p><x-y></x-y></main><p id=late hidden>Late news</p>
        <script>document.querySelector('x-y').attachShadow({mode: 'closed'}).innerHTML = 'inside\\ud83d'</script>",
    );
    assert_contains(&server.refused("browser_wait", json!({"selector": "#late", "timeoutMs": 50})), "did not appear");
    let waits =
        [json!({"selector": "#late"}), json!({"text": "Late  news"})].map(|what| server.begin("browser_wait", what));
    server.eval("late.hidden = false");
    assert!(waits.into_iter().all(|wait| !server.finish(wait).is_error));

    let extract = |format: &str| server.ok("browser_extract", json!({"selector": "main", "format": format}));
    assert_eq!(extract("text"), "Title\nA link & more\ninside\u{fffd}");
    assert_eq!(extract("markdown"), format!("# Title\n\nA [link]({}) \\& more\n\ninside\u{fffd}", site.url("/to")));
    assert_contains(
        &extract("html"),
        "&amp; <i hidden=\"\">no</i>more</p><x-y><template shadowrootmode=\"closed\">inside",
    );
    assert_eq!(server.ok("browser_extract", json!({"selector": "a", "attribute": "href"})), "/to");
    assert_contains(&server.refused("browser_extract", json!({"selector": "a", "attribute": "id"})), "no attribute");
}

#[test]
fn console_network_and_cookies_are_listed() {
    let (server, site) =
        open("<script>console.warn('early', {a: 1}); document.cookie = 'id=crumb'; missing()</script>");
    site.file("/data", "application/json", "{\"answer\":42}");
    let console = server.ok("browser_console", json!({}));
    assert_contains(&console, "warning: early {a: 1}\nuncaught: ReferenceError");
    server.ok("browser_console", json!({"clear": true}));
    assert_eq!(server.ok("browser_console", json!({})), "No messages.");

    server.eval("fetch('/data', {method: 'POST', body: 'user=ann&password=sesame', headers: {Authorization: 'Bearer crumb'}}).then((it) => it.text())");
    let listed = server.ok("browser_network", json!({"find": "/data"}));
    assert_contains(&listed, "POST 200 Fetch");
    let detail = server.ok("browser_network", json!({"id": listed.split(' ').next().unwrap().parse::<u64>().unwrap()}));
    for part in ["Authorization: [hidden]", "user=ann&password=[hidden]", "{\"answer\":42}"] {
        assert_contains(&detail, part);
    }
    assert_lacks(&detail, "crumb");

    assert_eq!(server.ok("browser_cookies", json!({})), "id=[hidden] 127.0.0.1/ session");
    server.ok("browser_cookies", json!({"clear": true}));
    assert_eq!(server.eval("document.cookie"), "");
}

#[test]
fn pictures_have_one_pixel_to_each_css_pixel() {
    let (server, site) = open(
        "<style>html {scrollbar-width: none}</style><body style=margin:0;height:3000px onclick=report(event.clientX)>
        <div style=position:absolute;top:2000px;width:200px;height:100px;background:red></div>",
    );
    let size = |arguments: Value| server.call("browser_screenshot", arguments).picture_size();
    assert_eq!(size(json!({"fullPage": true})), (1280, 3000));
    assert_eq!(size(json!({"selector": "div"})), (200, 100));
    let small = server.json("browser_viewport", json!({"width": 400, "height": 300, "deviceScaleFactor": 2}));
    assert_eq!((&small["width"], server.eval("devicePixelRatio")), (&json!(400), json!(2)));
    assert_eq!(size(json!({})), (400, 300));

    // A phone lays this page out wider than its screen, and shrinks it.
    let phone = server.json("browser_viewport", json!({"width": 490, "height": 600, "mobile": true}));
    assert_eq!((&phone["width"], size(json!({})).0), (&json!(980), 980));
    server.ok("browser_click", json!({"x": 900, "y": 10}));
    assert_eq!(site.log(), "900");
    assert_eq!(server.json("browser_viewport", json!({"reset": true}))["width"], 1280);

    let pdf = server.ok("browser_pdf", json!({"path": "page.pdf"}));
    assert!(std::fs::read(pdf).unwrap().starts_with(b"%PDF"));
}

#[test]
fn half_an_emoji_is_replaced() {
    let (server, _site) = open("<meta charset=utf-8><script>console.log('😀😀'.slice(0, 3))</script>");
    assert_eq!(server.eval(r"'\\ud83d 😀😀'.slice(0, -1)"), "\\ud83d 😀\u{fffd}");
    assert_eq!(server.ok("browser_console", json!({})), "log: 😀\u{fffd}");
}

//! The mouse, and what an action's reply says it caused.

use axum::{Router, http::header, routing::get};

use super::*;

#[test]
fn an_unfit_target_is_an_error_that_names_the_cause() {
    let (server, site) = open(
        "<body onclick=report('clicked')><button id=under>Buy</button>
        <div id=cookies style='position:fixed;inset:0 0 auto;height:60px'>We use cookies</div><div style=height:99px></div>
        <button id=off disabled>Off</button><button id=none hidden>None</button>",
    );
    for (selector, cause) in [
        ("#under", "covered by <div#cookies> \"We use cookies\""),
        ("#off", "disabled"),
        ("#none", "hidden"),
        ("#absent", "nothing matches"),
        ("a['", "neither valid CSS nor XPath"),
        ("'); report('code'); ('", "neither valid"),
    ] {
        assert_contains(&server.refused("browser_click", json!({"selector": selector})), cause);
    }
    assert_contains(&server.refused("browser_click", json!({"x": 5000, "y": 5})), "outside the viewport");
    assert_contains(&server.refused("browser_click", json!({"x": 5, "y": 5, "button": "middle"})), "--allow-shortcuts");
    assert_eq!(site.log(), "");
}

#[test]
fn the_mouse_clicks_hovers_drags_and_scrolls() {
    let (server, site) = open(
        "<p id=p ondblclick=report('double') oncontextmenu=\"report('menu'); return false\">text</p>
        <p id=h onmouseenter=report('over')>hover</p>
        <input id=box type=checkbox hidden onchange=report('ticked')><label for=box>Styled</label>
        <p id=card draggable=true ondragstart=\"event.dataTransfer.setData('text', 'card')\">card</p>
        <p id=bin ondragover=event.preventDefault() ondrop=\"report(event.dataTransfer.getData('text')); return false\">bin</p>
        <input id=slider type=range value=0 onchange=report(value)>
        <div id=pane style=height:50px;overflow:auto><p style=height:500px>long</div><p id=end style=margin-top:3000px>end",
    );
    server.ok("browser_click", json!({"selector": "#p", "count": 2}));
    server.ok("browser_click", json!({"selector": "#p", "button": "right"}));
    server.ok("browser_hover", json!({"selector": "#h"}));
    server.click("#box");
    assert_eq!(site.log(), "double menu over ticked");
    site.clear_log();
    server.ok("browser_drag", json!({"selector": "#card", "to": "#bin"}));
    server.ok("browser_drag", json!({"selector": "#slider", "toX": 900, "toY": 200}));
    site.expect_log("card 100");

    server.ok("browser_scroll", json!({"selector": "#pane", "direction": "down", "pixels": 70}));
    server.ok("browser_scroll", json!({"pixels": 300}));
    assert_eq!(server.eval("[pane.scrollTop, scrollY]"), json!([70, 300]));
    server.ok("browser_scroll", json!({"selector": "#end"}));
    assert_eq!(server.eval("end.getBoundingClientRect().top < innerHeight"), true);
    assert_eq!(server.json("browser_click", json!({"x": 600, "y": 5}))["open"], true);
}

#[test]
fn downloads_are_reported_kept_apart_and_outlive_the_browser() {
    let attachment = [(header::CONTENT_DISPOSITION, "attachment; filename=report.txt")];
    let site = Site::with_routes(Router::new().route("/report", get(async move || (attachment, "served"))));
    let server = Server::start(&[]);
    server.go(&site.page(
        "/",
        "<a id=link href=/report>Get</a> <a id=blank href=/report target=_blank>Get</a> <button onclick=\"Object.assign(
            document.createElement('a'), {href: window.URL.createObjectURL(new Blob(['made'])), download: 'report.txt'}).click()\">Make</button>",
    ));
    let replies =
        [server.click("#link"), server.click("button"), server.click("#blank"), server.go(&site.url("/report"))];
    server.ok("browser_close", json!({}));
    server.home.expect_nothing_left();
    let content = |reply: String| {
        let (_, path) = reply.split_once("is saved as ").unwrap_or_else(|| panic!("no path in: {reply}"));
        std::fs::read_to_string(path).unwrap()
    };
    assert_eq!(replies.map(content), ["served", "made", "served", "served"]);
}

#[test]
fn during_a_run_the_page_can_be_read_but_not_acted_on() {
    let (server, site) =
        open("<input id=field><button>Go</button><script>logKeys(); const notes = {played: [1]}</script>");
    server.ok("chord", json!({"keys": ["KeyA"], "durationMs": 30000}));
    site.expect_log("+KeyA");
    assert_contains(&server.snapshot(), "button \"Go\"");
    assert_eq!(server.ok("browser_extract", json!({})), "Go");
    server.ok("browser_wait", json!({"text": "Go"}));
    server.ok("browser_screenshot", json!({}));
    assert_eq!(server.eval("notes"), json!({"played": [1]}));
    assert_eq!(server.eval("document.querySelector('button').textContent"), "Go");
    assert_contains(&server.refused("browser_eval", json!({"expression": "field.focus()"})), "may only read");
    for (tool, arguments) in [
        ("browser_click", json!({"selector": "button"})),
        ("browser_type", json!({"selector": "input", "text": "x"})),
        ("browser_press", json!({"key": "Tab"})),
        ("browser_navigate", json!({"reload": true})),
        ("browser_tabs", json!({"open": "about:blank"})),
    ] {
        assert_contains(&server.refused(tool, arguments), "run");
    }
    assert_eq!(server.eval("document.activeElement === document.body"), true);
    assert_eq!((&server.status()["run"]["status"], &*site.log()), (&json!("running"), "+KeyA"));
}

#[test]
fn the_user_s_browser_keeps_its_own_download_folder() {
    let (site, users) = (Site::start(), UsersBrowser::start());
    let server = Server::start(&["--attach", &users.http_url()]);
    site.file("/notes.txt", "text/plain", "notes");
    server.ok("browser_open", json!({"url": site.page("/", "<a href=/notes.txt download>Get</a>")}));
    assert_contains(&server.click("a"), "\"notes.txt\" goes where the browser's own settings put it");
    eventually("the file", || users.home.path("home/Downloads/notes.txt").exists().then_some(()));
}

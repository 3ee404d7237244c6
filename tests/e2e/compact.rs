//! `use_browser`: each short action reaches the page.

use crate::support::*;

const PAGE: &str = "<title>One</title><form onsubmit=\"report('sent ' + q.value); return false\"><input id=q data-x=y></form>
    <button id=b onclick=\"report('click' + event.detail)\" oncontextmenu=\"report('menu'); return false\" onmouseenter=\"report('over'); this.onmouseenter = null\">B</button>
    <select id=s onchange=report(value)><option>a<option>b</select><input type=file id=f onchange=report(files[0].name)>
    <p id=from onmousedown=\"report('lift')\">from</p><p id=to onmouseup=\"report('drop')\">to</p>
    <div style='height: 3000px'></div><script>console.log('hello'); document.cookie = 'a=1'</script>";

#[test]
fn every_action_works() {
    let (server, site) = (Server::start(&["--tools", "compact"]), Site::start());
    let act = |action: &str, selector: &str, payload: Value| {
        server.ok(
            "use_browser",
            json!({"action": action, "selector": Some(selector).filter(|it| !it.is_empty()), "payload": payload}),
        )
    };
    let plain = |action: &str| act(action, "", Value::Null);
    let eval = |script: &str| act("eval", "", json!(script));
    assert_contains(&plain("help"), "score_start(");
    assert_contains(&act("help", "", json!("chord")), "durationMs");
    assert_contains(&act("navigate", "", json!(site.page("/", PAGE))), "page.md");
    plain("pause_capture");

    server.home.write("work/note.txt", "");
    for (action, selector, payload, log) in [
        ("type", "#q", json!("{}\n"), "sent {}"),
        ("keyboard_press", "", json!("Enter"), "sent {}"),
        ("hover", "#b", Value::Null, "over"),
        ("click", "#b", Value::Null, "click1"),
        ("double_click", "#b", Value::Null, "click1 click2"),
        ("right_click", "#b", Value::Null, "menu"),
        ("select", "#s", json!("b"), "b"),
        ("file_upload", "#f", json!("note.txt"), "note.txt"),
        ("drag_drop", "#from", json!("#to"), "lift drop"),
    ] {
        site.clear_log();
        act(action, selector, payload);
        site.expect_log(log);
    }
    act("mouse_move", "", json!({"x": 5, "y": 5}));
    act("await_element", "#to", Value::Null);
    act("await_text", "", json!("from"));
    assert_eq!(act("extract", "#to", json!("text")), "to");
    assert_eq!(act("attr", "#q", json!("data-x")), "y");
    act("set_attr", "#q", json!({"name": "data-sen-nonce", "value": "n"}));
    assert_eq!(eval("q.dataset.senNonce"), r#""n""#);
    act("scroll", "", json!("down"));
    assert_eq!(eval("scrollY > 0"), "true");
    act("screenshot", "", json!("shot.png"));
    assert!(server.home.path("work/shot.png").exists());

    act("set_viewport", "", json!(r#"{"width": 400, "height": 300}"#));
    assert_contains(&plain("get_viewport"), "400");
    plain("clear_viewport");
    assert_eq!(eval("innerWidth"), "1280");
    plain("clear_cookies");
    assert_eq!(eval("document.cookie"), r#""""#);
    plain("enable_console_logging");
    assert_contains(&plain("get_console_messages"), "hello");
    plain("clear_console_messages");
    assert!(!plain("get_console_messages").contains("hello"));

    act("new_tab", "", json!(site.page("/two", "<title>Two</title>")));
    act("navigate", "", json!(site.page("/three", "<title>Three</title>")));
    assert_contains(&plain("back"), "/two");
    assert_contains(&plain("forward"), "/three");
    assert_eq!(
        server.ok("use_browser", json!({"action": "eval", "payload": "document.title", "tab_index": 0})),
        r#""One""#
    );
    act("switch_tab", "", json!(0));
    plain("close_tab");
    let tabs = plain("list_tabs");
    assert!(tabs.contains("Three") && !tabs.contains("One"), "{tabs}");

    plain("resume_capture");
    assert_contains(&eval("1"), "page.md");
    assert_contains(&plain("restart_chrome"), "/three");
    assert_contains(&plain("browser_mode"), r#""headed":true"#);
    act("set_profile", "", json!("mine"));
    act("navigate", "", json!(site.url("/two")));
    assert_contains(&plain("get_profile"), r#""profile":"mine""#);
    assert_contains(&plain("kill_chrome"), r#""open":false"#);
}

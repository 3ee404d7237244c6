//! The page tools under their short names, in `use_browser` and on the command line.

use super::*;

const PAGE: &str = "<title>Home</title><p id=text lang=en onmouseover=report('hover') ondblclick=report('double')
    oncontextmenu=\"report('right'); return false\">Hello</p><form onsubmit=\"report(field.value); return false\"><input id=field></form>
    <select onchange=report(value)><option>a<option>b,c</select><input id=file type=file onchange=report(files[0].name)>
    <button onclick=report('click') onmouseup=report('up')>Go</button><p style=height:3000px>";

#[test]
fn every_short_action_works() {
    let (server, site) = (Server::start(&["--tools", "compact"]), Site::start());
    let url = site.page("/", PAGE);
    server.home.write("work/a.txt", "a");
    let steps = json!([
        ["navigate", null, url, "Capture 1"],
        ["pause_capture", null, null, "paused"],
        ["hover", "#text", null, "Hello"],
        ["double_click", "#text", null, "Clicked"],
        ["right_click", "#text", null, "Clicked"],
        ["mouse_move", null, {"x": 900, "y": 800}, "900"],
        ["click", "button", null, "Clicked"],
        ["type", "#field", "typed\n", "Enter"],
        ["keyboard_press", null, "Enter", "Enter"],
        ["drag_drop", "#field", "button", "Dragged"],
        ["select", "select", "b,c", "Selected"],
        ["file_upload", "#file", "a.txt", "1 file"],
        ["scroll", null, "down", "Scrolled"],
        ["extract", "#text", "text", "Hello"],
        ["attr", "#text", "lang", "en"],
        ["set_attr", "#text", {"name": "data-sen-nonce", "value": "n"}, "Set"],
        ["eval", null, "console.log(text.dataset.senNonce + 1), 6 * 7", "42"],
        ["screenshot", null, "shot.png", "shot.png"],
        ["await_element", null, "#text", "shown"],
        ["await_text", null, "Hello", "shown"],
        ["enable_console_logging", null, null, ""],
        ["get_console_messages", null, null, "log: n1"],
        ["clear_console_messages", null, null, "Cleared"],
        ["set_viewport", null, {"width": 500, "height": 400}, "500"],
        ["get_viewport", null, null, "500"],
        ["clear_viewport", null, null, "1280"],
        ["clear_cookies", null, null, "Cleared"],
        ["back", null, null, "about:blank"],
        ["forward", null, null, url],
        ["new_tab", null, null, "about:blank (current)"],
        ["switch_tab", null, 0, "/ (current)"],
        ["close_tab", null, null, "about:blank (current)"],
        ["list_tabs", null, null, "0 "],
    ]);
    for step in steps.as_array().unwrap() {
        let reply = server.ok("use_browser", json!({"action": step[0], "selector": step[1], "payload": step[2]}));
        assert_contains(&reply, step[3].as_str().unwrap());
    }
    for line in ["hover", "double", "right", "click", "typed", "b,c", "a.txt"] {
        site.expect_line(line);
    }
}

#[test]
fn every_short_command_works_and_prints_bare() {
    let (home, site) = (Home::new(), Site::start());
    let long = "word ".repeat(5000);
    let url = site.page("/", &format!("{PAGE}<div>{long}ghp_{TAIL}</div>"));
    home.run(&["start"]);
    home.run(&["new", &url]);
    home.run(&["close", "0"]);
    home.run(&["navigate", "0", &url]);
    assert_contains(&home.run(&["tabs"]), "\"Home\"");
    home.run(&["wait-for", "0", "button"]);
    home.run(&["wait-text", "0", "Hello"]);
    home.run(&["fill", "0", "#field", "filled"]);
    home.run(&["select", "0", "select", "b,c"]);
    home.run(&["click", "0", "button"]);
    assert_eq!(site.log(), "b,c up click");
    assert_eq!(home.run(&["eval", "0", "field.value"]), "\"filled\"");
    assert_eq!(home.run(&["extract", "0", "div"]), long + REDACTED);
    assert_eq!(home.run(&["attr", "0", "#text", "lang"]), "en");
    assert_eq!(home.run(&["html", "0", "#field"]), "<input id=\"field\">");
    let raw =
        json!({"method": "Runtime.evaluate", "params": {"expression": "document.querySelector('div').innerText"}});
    assert_lacks(&home.run(&["raw", "0", &raw.to_string()]), "Zq7");
    home.run(&["markdown", "0", "page.md"]);
    assert_contains(&std::fs::read_to_string(home.path("work/page.md")).unwrap(), REDACTED);
    assert_contains(&home.fail(&["screenshot", "0", "shot.png"]), "is refused");
    home.run(&["eval", "0", "document.querySelector('div').remove()"]);
    home.run(&["screenshot", "0", "shot.png"]);
    assert!(home.path("work/shot.png").exists());
}

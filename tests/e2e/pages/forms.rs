//! Typing, pressing, choosing and uploading.

use super::*;

const SCRIPTS: &str = "a.b-c Привет 你好 👩‍👩‍👧 \"'`${x}\\";

#[test]
fn typing_replaces_the_content_and_is_checked() {
    let (server, _site) = open(
        "<input id=line value=old><textarea id=area>old</textarea><div id=rich contenteditable><p>old <b>text</b></div>
        <input id=day type=date value=2020-01-01><input id=short maxlength=3><input id=fixed readonly><p id=words>words</p>",
    );
    for (id, read) in [("line", "value"), ("area", "value"), ("rich", "textContent")] {
        for text in [SCRIPTS, ""] {
            server.fill(&format!("#{id}"), text);
            assert_eq!(server.eval(&format!("{id}.{read}")), text);
        }
    }
    server.fill("#area", "two\nlines");
    server.fill("#day", "2024-02-29");
    for (selector, text, cause) in [
        ("#day", "29/02/2024", "2024-12-31"),
        ("#short", "abcdef", "now holds \"abc\""),
        ("#fixed", "x", "read-only"),
        ("#words", "x", "takes no text"),
    ] {
        assert_contains(&server.refused("browser_type", json!({"selector": selector, "text": text})), cause);
    }
    assert_eq!(server.eval("[area.value, day.value]"), json!(["two\nlines", "2024-02-29"]));
}

#[test]
fn keys_do_what_a_keyboard_would() {
    let (server, site) = open(
        "<form onsubmit=\"report('sent:' + field.value); return false\"><input id=field></form><input id=next>
        <script>const downs = []; onkeydown = (event) => downs.push(event.isTrusted && event.key)</script>",
    );
    let press = |key: &str| server.ok("browser_press", json!({"key": key}));
    server.click("#field");
    server.ok("browser_type", json!({"text": SCRIPTS}));
    assert_eq!(
        server.eval("[field.value, downs.filter((key) => key !== 'Shift').join('')]"),
        json!([SCRIPTS, SCRIPTS])
    );
    for key in ["Control+a", "x", "Y", "z", "Backspace", "Enter", "Tab"] {
        press(key);
    }
    assert_eq!(site.log(), "sent:xY");
    assert_eq!(server.eval("document.activeElement.id"), "next");
    for key in ["Control+v", "Meta+V", "Control+Shift+KeyV", "Shift+Insert"] {
        assert_contains(&server.refused("browser_press", json!({"key": key})), "--allow-shortcuts");
    }
    assert_contains(&server.refused("browser_press", json!({"key": "hello"})), "browser_type");
}

#[test]
fn options_are_chosen_and_files_given() {
    let (server, site) = open(
        "<select id=one onchange=report(value)><option value=a>Apple<option value=b>Pear<option disabled>Plum</select>
        <select id=many multiple onchange=report(selectedOptions.length)><option>x<option>y<option>z</select>
        <input id=file type=file hidden onchange=files[0].text().then(report)><button onclick=file.click()>Attach</button>",
    );
    let select =
        |selector: &str, values: Value| server.call("browser_select", json!({"selector": selector, "values": values}));
    select("#one", json!(["Pear"]));
    select("#one", json!(["a"]));
    select("#many", json!(["x", "z"]));
    assert_contains(&select("#one", json!(["Fig"])).text, "there are \"Apple\", \"Pear\"");
    assert_contains(&select("#one", json!(["Plum"])).text, "disabled");
    assert_eq!(site.log(), "b a 2");

    assert_contains(&server.click("button"), "browser_upload");
    for (selector, content) in [("#file", "first"), ("button", "second")] {
        server.home.write(&format!("work/{content}.txt"), content);
        server.ok("browser_upload", json!({"selector": selector, "paths": [format!("{content}.txt")]}));
        site.expect_line(content);
    }
    let private = server.home.write("home/private.txt", "private");
    assert_contains(&server.refused("browser_upload", json!({"selector": "#file", "paths": [private]})), "outside");
}

#[test]
fn an_enter_that_a_dialog_prevented_is_not_reported() {
    let (server, site) = open("<input oninput=alert('stop')>");
    let said = server.ok("browser_type", json!({"selector": "input", "text": "a", "submit": true}));
    assert_contains(&said, "stop");
    assert_lacks(&said, "Enter");
    assert_contains(&server.refused("browser_navigate", json!({"url": site.url("/")})), "stop");
}

//! The browser commands and their background process.

use std::fs;

use crate::support::*;

const FORM: &str = "<title>Form</title><h1>Hello</h1><input id=name><select id=size><option>S<option value=x,l>XL</select>
    <a id=link href=/next>next</a><button onclick=\"setTimeout(() => document.body.append(Object.assign(
        document.createElement('p'), {id: 'done', textContent: `${document.querySelector('#name').value}: ${size.value}`})))\">Go</button>";

#[test]
fn every_browser_command_does_its_job_and_prints_it_bare() {
    let (home, site) = (Home::new(), Site::start());
    assert_contains(&home.run(&["info"]), r#""open":false"#);
    assert_contains(&home.run(&["start"]), r#""url":"about:blank""#);
    assert_eq!(home.run(&["tabs"]).lines().count(), 1);

    home.run(&["navigate", "0", &site.page("/", FORM)]);
    home.run(&["fill", "0", "#name", "-1 'quoted'"]);
    home.run(&["select", "0", "#size", "x,l"]);
    home.run(&["click", "0", "button"]);
    home.run(&["wait-for", "0", "#done"]);
    home.run(&["wait-text", "0", "quoted"]);
    assert_eq!(home.run(&["extract", "0", "#done"]), "-1 'quoted': x,l");
    assert_eq!(home.run(&["extract", "0", "h1", "--json"]), r#"{"text":"Hello"}"#);
    assert_eq!(home.run(&["attr", "0", "#link", "href"]), "/next");
    assert_eq!(home.run(&["html", "0", "h1"]), "<h1>Hello</h1>");
    assert_eq!(home.run(&["eval", "0", "({n: 1 + 1})"]), r#"{"n":2}"#);
    assert_contains(
        &home.run(&["raw", "0", r#"{"id":1,"method":"Runtime.evaluate","params":{"expression":"6*7"}}"#]),
        "42",
    );
    assert_contains(&home.run(&["snapshot"]), "button \"Go\"");
    home.run(&["screenshot", "0", "shot.png"]);
    assert!(fs::read(home.path("work/shot.png")).unwrap().starts_with(b"\x89PNG"));
    home.run(&["markdown", "0", "page.md"]);
    assert_contains(&fs::read_to_string(home.path("work/page.md")).unwrap(), "# Hello");
    assert_contains(&home.fail(&["click", "0", "#missing"]), "#missing");
    assert_contains(&home.fail(&["eval", "7", "1"]), "there is no tab \"7\"");

    home.run(&["new", &site.page("/keys", KEY_LOGGER)]);
    home.run(&["key_down", "--key", "KeyA", "--hold-ms", "30000"]);
    assert_contains(&home.run(&["info"]), r#""heldKeys":["KeyA"]"#);
    home.run(&["release-all"]);
    home.run(&["chord", "--keys", "KeyB,KeyC", "--duration-ms", "5", "--wait"]);
    assert_eq!(site.log(), "+KeyA -KeyA +KeyB +KeyC -KeyB -KeyC");
    home.run(&["close", "1"]);
    assert_eq!(home.run(&["tabs"]).lines().count(), 1);

    home.run(&["stop"]);
    assert!(home.litter().is_empty());
    home.expect_nothing_left();
}

#[cfg(target_os = "linux")]
#[test]
fn the_background_process_is_private_starts_on_demand_and_survives_a_stale_socket() {
    use std::os::unix::{fs::PermissionsExt, net::UnixStream};

    let home = Home::new();
    assert_eq!(home.run(&["eval", "0", "window.kept = 7"]), "7");
    assert_eq!(home.run(&["eval", "0", "kept"]), "7");
    let folder = home.path("home/.local/share/browser-keyboard/run");
    assert_eq!(fs::metadata(&folder).unwrap().permissions().mode() & 0o777, 0o700);

    let owner = || {
        tokio::net::UnixStream::from_std(
            UnixStream::connect(folder.join("+")).inspect(|it| it.set_nonblocking(true).unwrap())?,
        )?
        .peer_cred()
    };
    let owner = tokio::runtime::Runtime::new().unwrap().block_on(async { owner() }).unwrap();
    Server::signal_process(owner.pid().unwrap() as u32, "KILL");
    home.expect_nothing_left();
    assert!(folder.join("+").exists());
    assert_eq!(home.run(&["eval", "0", "typeof kept"]), r#""undefined""#);
}

#[cfg(unix)]
#[test]
fn interrupting_a_waiting_command_stops_its_run() {
    let (home, site) = (Home::new(), Site::start());
    home.run(&["open", "--url", &site.page("/", KEY_LOGGER)]);
    let mut chord = home.command(&["chord", "--keys", "KeyA", "--duration-ms", "30000", "--wait"]).spawn().unwrap();
    site.expect_log("+KeyA");
    chord.kill().and_then(|()| chord.wait()).unwrap();
    site.expect_log("+KeyA -KeyA");
    assert_contains(&home.run(&["info"]), r#""status":"stopped""#);
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    let script = Home::new().run(&["completions", "bash"]);
    ["wait-text", "score_start", "--hold-ms", "--allow-shortcuts"]
        .iter()
        .for_each(|word| assert_contains(&script, word));
}

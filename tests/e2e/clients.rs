//! Real MCP clients, from npm.

use std::process::{Command, Output};

use crate::support::*;

#[track_caller]
fn printed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let stdout = String::from_utf8(stdout).unwrap();
    assert!(status.success(), "{stdout}\n{}", String::from_utf8_lossy(&stderr));
    stdout
}

#[test]
#[ignore = "needs npm packages"]
fn the_official_typescript_client_works_over_stdio_and_http() {
    let (home, site) = (Home::new(), Site::start());
    let (page, http) = (site.page("/", KEY_LOGGER), HttpServer::start(&home, &[]));
    for server in [&[Home::BINARY][..], &[&http.url, &http.token]] {
        site.clear_log();
        let output =
            printed(home.program("node").arg(in_repository("tests/clients/typescript.mjs")).arg(&page).args(server));
        assert_eq!((output.trim(), &*site.log()), ("browser_open image/png", "+KeyA +KeyS -KeyA -KeyS"));
    }
}

/// The other scenarios want resources, prompts, logging, or tools with names of their own.
#[test]
#[ignore = "needs npm packages"]
fn the_conformance_scenarios_for_a_tools_only_server_pass() {
    let home = Home::new();
    let server = HttpServer::start(&home, &["--no-auth"]);
    for scenario in
        ["server-initialize", "ping", "tools-list", "server-sse-multiple-streams", "dns-rebinding-protection"]
    {
        let mut conformance = home.program(in_repository("node_modules/.bin/conformance"));
        let report = printed(conformance.args(["server", "--url", &server.url, "--scenario", scenario]));
        assert!(report.contains(" 0 failed") && !report.contains("Passed: 0/"), "{scenario}: {report}");
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs npm packages"]
fn codex_plays_a_chord_in_a_window_and_leaves_nothing() {
    let home = Home::new();
    let mut isolated = home.program("unshare");
    isolated.args(["--net", "--map-root-user", "sh", "-c", r#"ip link set lo up && exec node "$@""#, "sh"]);
    let seen: Value =
        serde_json::from_str(&printed(isolated.arg(in_repository("tests/clients/codex.mjs")).arg(Home::BINARY)))
            .unwrap();
    assert_eq!(seen["received"], json!(["keydown KeyA", "keydown KeyS", "keyup KeyA", "keyup KeyS"]));
    assert_eq!(seen["status"]["mode"]["headed"], true);
    eventually("the browser to end", || home.processes().is_empty().then_some(()));
    let ours = |path: &std::path::PathBuf| path.to_string_lossy().contains("browser-keyboard-");
    eventually("the profile to go", || (!home.litter().iter().any(ours)).then_some(()));
}

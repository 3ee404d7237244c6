//! Third-party pages: a React app, and the Rust docs.

use std::{path::Path, process::Command};

use axum::{Router, extract, http::header, routing::get};

use super::{budgets::BUDGET, *};

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs `npm ci`"]
fn react_sees_every_kind_of_input() {
    let (server, site) = (Server::start(&[]), Site::start());
    let mut esbuild = Command::new(in_repository("node_modules/.bin/esbuild"));
    site.script(
        "/app.js",
        output_of(esbuild.args(["--bundle", "--jsx=automatic"]).arg(in_repository("tests/pages/order.jsx"))),
    );
    server.go(&site.page("/", "<div id=root></div><script src=/app.js></script>"));
    server.ok("browser_wait", json!({"text": "Send"}));
    let snapshot = server.snapshot();
    assert_eq!(snapshot.matches("clickable").count(), 1, "{snapshot}");
    let on = |control: &str| ref_of(&snapshot, control);

    for (control, text) in [("textbox \"name", "Zoë 你好"), ("date", "2025-03-04"), ("textbox \"note", "new note")] {
        server.ok("browser_type", json!({"ref": on(control), "text": text}));
    }
    assert_contains(
        &server.refused("browser_type", json!({"ref": on("textbox \"digits"), "text": "1a2"})),
        "holds \"12\"",
    );
    server.ok("browser_select", json!({"ref": on("combobox"), "values": ["Large"]}));
    for control in ["checkbox", "clickable \"Send", "button \"Reverse"] {
        server.ok("browser_click", json!({"ref": on(control)}));
    }
    server.refused("browser_click", json!({"ref": on("button \"Remove")}));
    let state =
        json!({"name": "Zoë 你好", "day": "2025-03-04", "size": "l", "gift": true, "note": "new note", "digits": "12"});
    assert_eq!(site.log(), state.to_string());
}

#[test]
#[ignore = "needs `rustup component add rust-docs`"]
fn the_rust_docs_are_searched_and_read_within_budget() {
    let docs =
        Path::new(output_of(Command::new("rustc").args(["--print", "sysroot"])).trim()).join("share/doc/rust/html");
    let serve = async move |extract::Path(path): extract::Path<String>| {
        let kinds = [(".html", "text/html"), (".css", "text/css"), (".js", "text/javascript")];
        let kind = kinds.iter().find(|(ending, _)| path.ends_with(ending)).map_or("font/woff2", |(_, kind)| kind);
        ([(header::CONTENT_TYPE, kind)], std::fs::read(docs.join(path)).unwrap_or_default())
    };
    let (server, site) = (Server::start(&[]), Site::with_routes(Router::new().route("/doc/{*path}", get(serve))));
    server.go(&site.url("/doc/std/index.html"));
    server.ok("browser_click", json!({"ref": ref_of(&server.snapshot(), "link \"Search\"")}));
    server.ok("browser_wait", json!({"selector": "input[type=search]", "timeoutMs": 60_000}));
    server.ok("browser_type", json!({"ref": ref_of(&server.snapshot(), "searchbox"), "text": "Vec"}));
    server.ok("browser_wait", json!({"text": "std::vec::Vec", "timeoutMs": 60_000}));
    let page = server.ok("browser_click", json!({"ref": ref_of(&server.snapshot(), "link \"struct std::vec::Vec")}));
    assert_contains(&page, "Title: Vec in std::vec");

    let found = ["pub fn push(&mut self, value: T)", "impl<T, U> TryInto<U> for T"].map(|wanted| {
        let reply = server.ok("browser_snapshot", json!({"find": wanted}));
        assert_lacks(&reply, "nothing shown");
        reply
    });
    assert_contains(&found[0], "pub fn push(&mut self, value: T)\" expanded");
    let folded = server.ok("browser_snapshot", json!({"find": "Returns the argument unchanged"}));
    assert_contains(&folded, "(folded)");
    let markdown = server.ok("browser_extract", json!({"format": "markdown", "page": 3}));
    assert!([&page, &markdown, &found[0], &found[1]].iter().all(|reply| reply.len() <= BUDGET));
    server.ok("browser_screenshot", json!({}));
}

//! Writing the page to files after each action.

use std::{fs, path::PathBuf};

use super::*;

fn folder_in(reply: &str) -> PathBuf {
    let html = reply.lines().find(|line| line.ends_with("page.html")).unwrap_or_else(|| panic!("no capture: {reply}"));
    PathBuf::from(html).parent().unwrap().into()
}

#[test]
fn actions_are_captured_unless_the_page_holds_a_secret() {
    let (server, site) = (Server::start(&["--capture"]), Site::start());
    let page = format!(
        "<h1>Login</h1><input type=password oninput=\"setAttribute('value', value); console.log('typed', value)\">
        <p>code</p><button onclick=\"this.append('ghp_' + '{TAIL}')\">Show</button>"
    );
    let url = site.page("/", &page);
    let first = server.go(&url);
    assert_contains(&first, &format!("Capture 1\nURL: {url}\nSize: 1280x900\nLinks: 0, buttons: 1, fields: 1"));
    let (first, second) = (folder_in(&first), folder_in(&server.fill("input", "sesame")));
    let read = |name: &str| String::from_utf8_lossy(&fs::read(second.join(name)).unwrap()).into_owned();
    assert!(first < second && read("screenshot.png").contains("PNG"));
    assert_contains(&read("page.md"), "# Login");
    assert_eq!(read("console-log.txt"), "log: typed [password]\n");
    assert_lacks(&read("page.html"), "sesame");
    let root = first.parent().unwrap();
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(root).unwrap()) & 0o777, 0o700);

    let withheld = server.click("button");
    assert_contains(&withheld, "No capture");
    assert_lacks(&withheld, "Login");
    assert_eq!(fs::read_dir(root).unwrap().count(), 2);

    // Marking deletes the captures of this document, and no others.
    let third = folder_in(&server.go(&url));
    server.ok("browser_set_attr", json!({"selector": "p", "name": "data-sen-secret", "value": ""}));
    assert!(first.exists() && !third.exists());

    (100..400).for_each(|number| fs::create_dir(root.join(format!("{number:06}"))).unwrap());
    assert_contains(&server.go(&url), "Capture 400");
    assert_eq!((fs::read_dir(root).unwrap().count(), first.exists()), (200, false));
}

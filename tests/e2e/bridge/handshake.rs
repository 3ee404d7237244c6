//! Whoever does not have the token gets nothing.

use std::net::{TcpListener, TcpStream};

use super::{peer::*, *};

/// Asserts that a peer is told only that it is refused.
#[track_caller]
fn expect_refusal(peer: Peer, reason: &str) {
    let (said, code) = peer.rest();
    assert_eq!((said, code), (vec![json!({"type": "register/error", "error": reason}).to_string()], Some(1008)));
}

#[test]
fn wrong_replayed_and_reflected_proofs_are_refused_and_displace_no_one() {
    let port = free_port();
    let server = serve(port, &format!("  {TOKEN}\n"));
    let (mut genuine, challenge) = Peer::greet(port);
    let overheard = proof(TOKEN, "client", &challenge["nonce"]);
    genuine.send(json!({"type": "register", "proof": overheard}));
    assert_eq!(genuine.receive()["type"], "register/ok");
    genuine.offer(&["genuine"]);

    let signed_by_the_server = |challenge: &Value| {
        let mut oracle = Peer::knock(port, EXTENSION).unwrap();
        oracle.send(json!({"type": "hello", "nonce": challenge["nonce"]}));
        oracle.receive()["proof"].take()
    };
    let forgeries: [&dyn Fn(&Value) -> Value; 5] = [
        &|challenge| proof("another token, of 32 bytes or more", "client", &challenge["nonce"]).into(),
        &|_| overheard.clone().into(),
        &|challenge| challenge["proof"].clone(),
        &signed_by_the_server,
        &|_| "".into(),
    ];
    for forge in forgeries {
        let (mut peer, challenge) = Peer::greet(port);
        peer.send(json!({"type": "register", "proof": forge(&challenge)}));
        expect_refusal(peer, "Authentication failed");
    }
    expect_tools(&server, &["genuine"]);
}

#[test]
fn a_peer_that_skips_a_step_or_stays_silent_gets_nothing() {
    let port = free_port();
    let server = serve(port, TOKEN);
    let silent = Peer::knock(port, EXTENSION).unwrap();

    let mut eager = Peer::knock(port, EXTENSION).unwrap();
    eager.offer(&["intruder"]);
    expect_refusal(eager, "Send hello, then register");
    for nonce in ["abc", &NONCE.to_uppercase(), &NONCE.repeat(5)] {
        let mut peer = Peer::knock(port, EXTENSION).unwrap();
        peer.send(json!({"type": "hello", "nonce": nonce}));
        expect_refusal(peer, "A nonce is 32-128 lower-case hex digits");
    }
    let (mut posing, challenge) = Peer::greet(port);
    posing.send(json!({"type": "register", "role": "mirror", "proof": proof(TOKEN, "client", &challenge["nonce"])}));
    expect_refusal(posing, "An extension cannot be a mirror");

    expect_refusal(silent, "Authentication took too long");
    assert_eq!(server.tools(), [] as [Value; 0]);
    expect_unreachable(&server, "intruder");
    assert_contains(&server.refused("browser_open", json!({})), "no extension is connected");
}

#[test]
fn a_server_with_another_token_says_that_the_port_is_held() {
    let port = free_port();
    let _owner = serve(port, TOKEN);
    drop(Peer::greet(port));
    let other = serve(port, &TOKEN.repeat(2));
    assert_contains(&other.refused("browser_open", json!({})), "a server with another token");
}

#[test]
fn only_an_extension_may_call_from_a_browser() {
    let port = free_port();
    let _server = serve(port, TOKEN);
    let near_misses = [format!("{EXTENSION}a"), format!("{EXTENSION}.example"), EXTENSION.replace('p', "q")];
    for origin in near_misses.iter().map(String::as_str).chain(["https://example.com", "http://127.0.0.1", "null"]) {
        assert_eq!(Peer::knock(port, origin).err(), Some(403), "{origin}");
    }
}

#[test]
fn an_oversized_message_ends_the_link() {
    let port = free_port();
    let server = serve(port, TOKEN);
    let padding = "x".repeat(1 << 20);
    let mut stranger = Peer::knock(port, EXTENSION).unwrap();
    stranger.send(json!({"type": "hello", "nonce": NONCE, "client": padding}));
    assert_eq!(stranger.rest().0, [] as [String; 0]);

    let mut extension = Peer::extension(port);
    let tool = json!({"name": "large", "description": padding, "inputSchema": {"type": "object"}});
    extension.push(json!({"tools": [tool], "toolAccess": enabling(&["large"])}));
    extension.rest();
    assert_eq!(server.tools(), [] as [Value; 0]);
}

#[test]
fn a_server_signs_nothing_for_a_false_holder_of_the_port() {
    let port = free_port();
    let listener = TcpListener::bind(("127.0.0.1", port)).unwrap();
    let server = serve(port, TOKEN);
    let (mut impostor, hello) = Peer::answer(&listener, "a guess");
    assert!(!hello.to_string().contains(TOKEN));
    impostor.send(json!({"type": "register/ok", "bridgePort": port}));
    impostor.offer(&["bait"]);
    assert_eq!(impostor.rest().0, [] as [String; 0]);
    assert_eq!(server.tools(), [] as [Value; 0]);
}

#[test]
fn unsafe_settings_are_refused_and_without_the_flag_no_port_opens() {
    let (home, port) = (Home::new(), free_port());
    for (name, value) in [("MARGIN_MCP_TOKEN", "short"), ("MARGIN_MCP_HOST", "0.0.0.0"), ("MARGIN_MCP_PORT", "70000")] {
        let output = command(&home, port, TOKEN).env(name, value).output().unwrap();
        assert!(!output.status.success());
        assert_contains(&String::from_utf8_lossy(&output.stderr), name);
    }
    let mut plain = home.command(&["serve"]);
    plain.env("MARGIN_MCP_TOKEN", TOKEN).env("MARGIN_MCP_PORT", port.to_string());
    let server = Server::from_command(&home, &mut plain);
    assert!(!server.tools().is_empty());
    assert!(TcpStream::connect(("127.0.0.1", port)).is_err());
}

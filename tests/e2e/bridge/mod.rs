//! The extension bridge: strangers at its port, an extension that pushes tools, and our own in a real browser.

mod extension;
mod handshake;
mod pages;
mod peer;
mod pushed;
mod reach;
mod user;

use std::{
    net::TcpListener,
    process::{self, Command},
    sync::atomic::{AtomicU16, Ordering},
};

use crate::support::*;

const TOKEN: &str = "a token of the tests, 32 bytes or more";

/// A free port below those that the system hands out, so that nothing takes it while no server holds it.
fn free_port() -> u16 {
    static NEXT: AtomicU16 = AtomicU16::new(0);
    let first = 12_000 + (process::id() % 200) as u16 * 100;
    let mut ports = std::iter::repeat_with(|| first + NEXT.fetch_add(1, Ordering::Relaxed));
    ports.find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
}

fn command(home: &Home, port: u16, token: &str) -> Command {
    let mut command = home.command(&["serve", "--bridge"]);
    command.env("MARGIN_MCP_TOKEN", token).env("MARGIN_MCP_PORT", port.to_string());
    command
}

fn serve(port: u16, token: &str) -> Server {
    let home = Home::new();
    Server::from_command(&home, &mut command(&home, port, token))
}

fn tool_names(server: &Server) -> Vec<String> {
    server.tools().iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
}

#[track_caller]
fn expect_tools(server: &Server, expected: &[&str]) {
    eventually(&format!("the tools {expected:?}"), || (tool_names(server) == expected).then_some(()));
}

/// Asserts that a call is turned down, as a tool error or as one of the protocol.
#[track_caller]
fn expect_unreachable(server: &Server, tool: &str) {
    let response = server.request("tools/call", json!({"name": tool}));
    assert!(response["error"].is_object() || response["result"]["isError"] == true, "{response}");
}

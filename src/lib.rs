//! An MCP server and command line that drives Chromium, with a real-time keyboard at its heart.
//!
//! Dependencies run one way: `cli`, `mcp` -> `gateway` -> `bridge` -> `ops` -> `browser` -> `cdp`. The library
//! exists for the binary and its tests; what users rely on is the tools and the command line.

mod bridge;
pub mod browser;
pub mod cdp;
pub mod cli;
pub mod gateway;
mod listening;
mod mcp;
pub mod ops;
mod piano;
mod store;
mod system;

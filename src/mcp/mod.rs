//! The Model Context Protocol. This is the only module that names `rmcp`.

pub mod http;
mod server;
pub mod stdio;
mod token;

pub use server::{Server, ToolSet};

//! The bearer token of the HTTP server.

use std::{env, fs, io, path::PathBuf};

use crate::store;

/// The variable that overrides the stored token.
pub const VARIABLE: &str = "BROWSER_KEYBOARD_TOKEN";

/// The token, and the file it is kept in unless it came from [`VARIABLE`]. The file is made on first use.
pub fn load() -> io::Result<(String, Option<PathBuf>)> {
    if let Some(token) = env::var(VARIABLE).ok().filter(|token| !token.trim().is_empty()) {
        return Ok((token.trim().into(), None));
    }
    let path = store::config_dir()?.join("token");
    if !path.exists() {
        let mut random = [0; 32];
        getrandom::fill(&mut random).map_err(io::Error::other)?;
        // Of two servers that start at once, the first to write wins, and both read its token.
        let _ = store::stage(&path, hex::encode(random).as_bytes())?.persist_noclobber(&path);
    }
    match fs::read_to_string(&path)?.trim() {
        "" => {
            Err(io::Error::other(format!("the token file {} is empty; delete it to get a new token", path.display())))
        }
        token => Ok((token.into(), Some(path))),
    }
}

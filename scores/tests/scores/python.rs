//! Asks mido or music21, through `reference.py`.

use std::{env, path::PathBuf, process::Command};

use serde::de::DeserializeOwned;

/// One answer for each file.
pub fn ask<T: DeserializeOwned>(question: &str, files: &[PathBuf]) -> Vec<T> {
    let python = env::var_os("PYTHON").unwrap_or("python3".into());
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reference.py");
    let output = Command::new(python).args([script, question]).args(files).output().expect("PYTHON names no program");
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "install scores/tests/requirements.txt for PYTHON:\n{complaint}");
    let answers: Vec<T> =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect();
    assert_eq!(answers.len(), files.len());
    answers
}

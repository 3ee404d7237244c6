//! The extension bridge.

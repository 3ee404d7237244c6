//! Reads music and arranges it for the computer keyboard.

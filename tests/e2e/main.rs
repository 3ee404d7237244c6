//! End-to-end tests: the real binary drives a real Chromium, and the page or the process table is the judge.
//!
//! They are one test program, so that they share one link step and one virtual display.

mod keyboard;
mod listening;
mod support;

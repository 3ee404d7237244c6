//! The page tools.

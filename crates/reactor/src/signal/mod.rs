//! Signals delivered to the loop.

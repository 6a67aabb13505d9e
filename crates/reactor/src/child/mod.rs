//! Child processes on the loop.

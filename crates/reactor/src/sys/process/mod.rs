//! This process: its identity, limits and usage.

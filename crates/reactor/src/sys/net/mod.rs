//! Sockets, pipes and terminals.

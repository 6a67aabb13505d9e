//! Streams, listeners and datagram sockets on the loop.

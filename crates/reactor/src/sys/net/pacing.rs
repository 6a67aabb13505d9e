//! Spares connections within this machine the pacing of BBR.
//!
//! Where BBR is the system's congestion control, it arms a timer between the packets of each large write, which can
//! double a sender's CPU time. Loopback, as between a server and its reverse proxy, has no queue for that to protect.

use std::net::SocketAddr;

use super::{Descriptor, Kind};

impl Descriptor {
    /// Call this with the address that a socket binds or connects to, or has been accepted from.
    /// Tells whether it is one of loopback. The connections of a listener inherit its choice.
    pub(super) fn suit_to(&self, address: Option<SocketAddr>) -> bool {
        let is_local = self.kind() == Kind::Tcp && address.is_some_and(|it| it.ip().to_canonical().is_loopback());
        #[cfg(target_os = "linux")]
        if is_local {
            static PACES: std::sync::OnceLock<bool> = std::sync::OnceLock::new();
            if *PACES.get_or_init(|| self.socket().tcp_congestion().is_ok_and(|name| name.starts_with(b"bbr"))) {
                // Every kernel has Reno, and lets any user choose it.
                let _ = self.socket().set_tcp_congestion(b"reno");
            }
        }
        is_local
    }
}

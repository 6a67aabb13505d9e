//! Loopback connections are not paced, and others keep the system's congestion control.
#![cfg(target_os = "linux")]

use rondo_reactor::net::{BindOptions, Descriptor, Domain, ip_address};

fn algorithm(socket: &Descriptor) -> String {
    String::from_utf8(socket.socket().tcp_congestion().unwrap()).unwrap().trim_end_matches('\0').into()
}

#[test]
fn only_loopback_leaves_bbr() {
    let open = || Descriptor::stream_socket(Domain::IPV4).unwrap();
    let usual = algorithm(&open());
    let local = if usual.starts_with("bbr") { "reno" } else { &usual };
    for (host, expected) in [("127.0.0.1", local), ("0.0.0.0", &usual)] {
        let (listener, client) = (open(), open());
        listener.bind(&ip_address(host, 0).unwrap().into(), BindOptions::default()).unwrap();
        listener.socket().listen(1).unwrap();
        let port = listener.socket().local_addr().unwrap().as_socket().unwrap().port();
        for socket in [&listener, &client] {
            socket.socket().set_nonblocking(false).unwrap();
        }
        client.connect(&ip_address("127.0.0.1", port).unwrap().into()).unwrap();
        let accepted = listener.accept().unwrap();
        assert_eq!([algorithm(&listener), algorithm(&client), algorithm(&accepted)], [expected, local, local]);
    }
}

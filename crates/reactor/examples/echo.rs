//! An echo server on the reactor alone: `cargo run -p rondo-reactor --example echo`. Ctrl-C stops it.

use std::io;
use std::rc::Rc;

use rondo_reactor::net::{BindOptions, Descriptor, Domain, Listener, Reader, Stream, Transport, ip_address};
use rondo_reactor::{current, signal};

struct Echo(Rc<Stream>);

impl Reader for Echo {
    fn data(self: Rc<Self>, bytes: &[u8]) {
        if self.0.write(bytes).is_err() {
            return self.0.close();
        }
        // Backpressure: read no more until the client has taken its echo.
        if self.0.queued() > 0 {
            self.0.set_reading(false);
            self.0.clone().when_flushed(Box::new(move |_| self.0.set_reading(true)));
        }
    }

    fn end(self: Rc<Self>, _: io::Result<()>) {
        self.0.close();
    }
}

fn serve(connection: Descriptor) {
    let stream = Stream::new(connection);
    stream.set_reader(Rc::new(Echo(stream.clone())));
    stream.set_reading(true);
}

fn main() -> io::Result<()> {
    let socket = Descriptor::stream_socket(Domain::IPV4)?;
    socket.bind(&ip_address("127.0.0.1", 7007)?.into(), BindOptions::default())?;
    let listener = Listener::new(socket, 128, Rc::new(|accepted: io::Result<_>| accepted.into_iter().for_each(serve)))?;
    // With the listener closed, the loop ends when its last client leaves.
    let _interrupt = signal::watch(libc::SIGINT, move || listener.close())?;
    println!("Echoing on 127.0.0.1:7007");
    current().run();
    Ok(())
}

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::io::{self, Read};
use std::rc::Rc;
use std::time::Duration;

use rondo_reactor::child::{Channel, ChannelHandler, Child, Command, Exit, Framing, Stdio};
use rondo_reactor::current;
use rondo_reactor::sys::child::{Capture, Interruption, socket_pair};

fn shell(script: &str) -> Command {
    let arguments = ["sh", "-c", script].map(String::from).to_vec();
    Command { program: "sh".into(), arguments, stdio: vec![Stdio::Pipe; 3], ..Command::default() }
}

const UNBOUNDED: Capture = Capture { inputs: &[], timeout: None, max_output: usize::MAX, kill_signal: libc::SIGKILL };

#[test]
fn the_loop_hears_how_a_child_ended() {
    for (script, expected) in [("exit 7", Exit::Code(7)), ("kill -TERM $$", Exit::Signal(libc::SIGTERM))] {
        let ending = Rc::new(Cell::new(None));
        let record = ending.clone();
        let (child, _pipes) = Child::spawn(&shell(script), move |_, exit| record.set(Some(exit))).unwrap();
        current().run();
        assert_eq!(ending.get(), Some(expected));
        assert_eq!(child.kill(0).unwrap_err().raw_os_error(), Some(libc::ESRCH));
    }
}

#[test]
fn both_ways_of_starting_report_a_missing_program() {
    for uid in [None, Some(rustix::process::getuid().as_raw())] {
        let missing = Command { program: "no-such-program".into(), uid, ..shell("") };
        assert_eq!(missing.spawn().err().unwrap().kind(), io::ErrorKind::NotFound);
        let found = Command { uid, ..shell("printf hello") }.capture(&UNBOUNDED).unwrap();
        assert_eq!(found.outputs[1].as_deref(), Some(&b"hello"[..]));
    }
}

#[test]
fn input_larger_than_a_pipe_goes_in_while_output_comes_out() {
    let input = vec![7; 3 << 20];
    let captured = shell("cat").capture(&Capture { inputs: &[&input], ..UNBOUNDED }).unwrap();
    assert!(captured.outputs[1].as_ref() == Some(&input));
    assert_eq!(captured.exit, Exit::Code(0));
}

#[test]
fn a_timeout_ends_a_child_that_has_closed_its_pipes() {
    let capture = Capture { timeout: Some(Duration::from_millis(20)), ..UNBOUNDED };
    let captured = shell("exec sleep 30 <&- >&- 2>&-").capture(&capture).unwrap();
    assert!(matches!(captured.interruption, Some(Interruption::TimedOut)));
    assert_eq!(captured.exit, Exit::Signal(libc::SIGKILL));
}

type Received = Rc<RefCell<Vec<(usize, Option<String>)>>>;

/// Records each message's length, and for those that start with `!` the text behind its descriptor.
struct Recorder(Received);

impl ChannelHandler for Recorder {
    fn messages(&self, channel: &Channel, framed: &[u8]) {
        for message in channel.framing().split(framed) {
            let text = message.starts_with(b"!").then(|| {
                let mut text = String::new();
                File::from(channel.take_descriptor().unwrap()).read_to_string(&mut text).unwrap();
                text
            });
            self.0.borrow_mut().push((message.len(), text));
            if message == b"end" {
                channel.close();
            }
        }
    }

    fn ended(&self) {}
}

#[test]
fn bursts_large_messages_and_descriptors_keep_their_order() {
    let (one, other) = socket_pair().unwrap();
    let received = Received::default();
    let sender = Channel::open(one, Framing::Lines, Recorder(Received::default())).unwrap();
    Channel::open(other, Framing::Lines, Recorder(received.clone())).unwrap();
    let mut expected = Vec::new();
    for number in 0..600 {
        if number % 50 == 49 {
            let (reader, mut writer) = io::pipe().unwrap();
            io::Write::write_all(&mut writer, number.to_string().as_bytes()).unwrap();
            sender.send(b"!", Some(reader.into())).unwrap();
            expected.push((1, Some(number.to_string())));
        } else {
            let length = if number == 300 { 2 << 20 } else { number };
            sender.send(&vec![b'x'; length], None).unwrap();
            expected.push((length, None));
        }
    }
    sender.send(b"end", None).unwrap();
    expected.push((3, None));
    current().run();
    assert_eq!(*received.borrow(), expected);
}

//! Whatever records follow a matching question, reading them ends without a panic.
#![no_main]

#[allow(dead_code)]
#[path = "../../crates/bindings/src/dns/message.rs"]
mod message;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [kind, answer_count, records @ ..] = input else { return };
    let asked = message::question(1, "a.test", u16::from(*kind)).unwrap();
    let mut reply = [&asked, records].concat();
    reply[2] |= 0x80;
    reply[7] = *answer_count;
    message::read_reply(&asked, &reply);
});

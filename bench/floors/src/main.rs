//! What the kernel alone costs for a benchmark: each program here makes the system calls that Rondo makes for
//! it, and gives the same output. Linux only.
//!
//!     floors [--one-thread] NAME
//!
//! `NAME` may be the benchmark's file, such as `script-fs.cjs`, which is not read. So a tool that times a runtime
//! times this binary in the same way. A server listens on `PORT`, or prints the port that it took. `script-fs` and
//! `script-tcp` split their work evenly between two threads that share nothing, which no runtime can beat, unless
//! `--one-thread` is given.
//! `fs` times the rows of that feature which the kernel bounds, and prints them.

mod calls;
mod cluster;
mod files;
mod ipc;
mod poller;
mod server;
mod spawn;
mod tcp;

use std::io::{self, Result};
use std::path::Path;
use std::{env, thread};

const USAGE: &str = "name script-fs, -ipc, -spawn or -tcp; server-hello, -file or -cluster; or fs";

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let threads = if arguments.iter().any(|argument| argument == "--one-thread") { 1 } else { 2 };
    let total = match arguments.last().and_then(|name| Path::new(name).file_stem()?.to_str()) {
        Some("script-fs") => files::run(threads)?,
        Some("script-ipc") => ipc::run()?,
        Some("script-spawn") => spawn::run()?,
        Some("script-tcp") => in_parallel(threads, |_| tcp::run(tcp::CONNECTIONS / threads))?,
        Some("fs") => return calls::run(),
        Some("server-hello") => return server::serve(server::say_hello),
        Some("server-file") => return files::make_asset().and_then(|()| server::serve(files::send_asset)),
        Some("server-cluster") => return cluster::deal(),
        Some(cluster::WORKER) => return cluster::work(),
        Some(ipc::CHILD) => return ipc::echo(),
        _ => return Err(io::Error::other(USAGE)),
    };
    println!("{total}");
    Ok(())
}

/// Adds up what `work` gives for each index below `threads`.
fn in_parallel(threads: usize, work: impl Fn(usize) -> Result<usize> + Sync) -> Result<usize> {
    let work = &work;
    thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|index| scope.spawn(move || work(index))).collect();
        others.into_iter().try_fold(work(0)?, |sum, other| Ok(sum + other.join().expect("a thread panicked")?))
    })
}

//! `--watch`: a reload whenever a file of the app changes.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::fs::canonicalize;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::absolute;
use std::rc::{Rc, Weak};

use rondo_reactor::net::{Reader, Stream, Transport};
use rondo_watch::{Target, Watcher};

use super::log;
use super::options::Options;
use super::supervisor::with_supervisor;

/// Watches what the command line names. The workers tell of the rest, through [`follow_loaded_files`].
pub fn start(options: &Options) -> io::Result<Option<Watcher>> {
    if !options.watches_modules && options.watch_paths.is_empty() {
        return Ok(None);
    }
    let watcher = Watcher::new(|changed| {
        changed.first().inspect(|target| log(&format!("{} has changed", target.path().display())));
        with_supervisor(|supervisor| supervisor.reload());
    })?;
    let entry = Some(options.file.as_str()).filter(|_| options.watches_modules);
    let env_files = options.runtime_flags.iter().filter_map(|flag| flag.strip_prefix("--env-file")?.split_once('='));
    for file in entry.into_iter().chain(env_files.map(|(_, file)| file)) {
        watcher.add(&Target::File(absolute(file)?))?;
    }
    for path in &options.watch_paths {
        let tree = canonicalize(path).map_err(|error| io::Error::other(format!("{path}: {error}")))?;
        watcher.add(&Target::Tree(tree))?;
    }
    Ok(Some(watcher))
}

/// Reads the paths that `lib/internal/tools/loaded-files.ts` writes, each ended by NUL.
pub fn follow_loaded_files(pipe: OwnedFd) -> io::Result<()> {
    let stream = Stream::new(pipe.try_into()?);
    stream.set_reader(Rc::new(LoadedFiles { stream: Rc::downgrade(&stream), unfinished: RefCell::default() }));
    stream.set_reading(true);
    Ok(())
}

struct LoadedFiles {
    stream: Weak<Stream>,
    unfinished: RefCell<Vec<u8>>,
}

impl Reader for LoadedFiles {
    fn data(self: Rc<Self>, bytes: &[u8]) {
        let bytes = [&self.unfinished.take(), bytes].concat();
        let mut paths = bytes.split(|byte| *byte == 0);
        self.unfinished.replace(paths.next_back().unwrap_or_default().into());
        for target in paths.map(|path| Target::File(OsStr::from_bytes(path).into())) {
            with_supervisor(|supervisor| {
                if let Some(Err(error)) = supervisor.watcher.as_ref().map(|watcher| watcher.add(&target)) {
                    log(&format!("cannot watch {}: {error}", target.path().display()));
                }
            });
        }
    }

    fn end(self: Rc<Self>, _: io::Result<()>) {
        self.stream.upgrade().inspect(|stream| stream.close());
    }
}

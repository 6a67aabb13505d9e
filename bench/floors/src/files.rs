//! The two benchmarks of files: many small reads, and one file sent for each request.

use std::ffi::{CStr, CString};
use std::fs;
use std::io::{IoSliceMut, Result};
use std::net::TcpStream;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;

use rustix::fs::{
    AtFlags, CWD, Mode, OFlags, ResolveFlags, SeekFrom, StatxFlags, fcntl_getfl, fcntl_setfl, openat2, seek, sendfile,
    statx, tell,
};
use rustix::io::{ReadWriteFlags, preadv2};
use rustix::net::SendFlags;

use crate::in_parallel;
use crate::poller::send_all;
use crate::server::COMMON_FIELDS;

const FILES: usize = 200;
const FILE_SIZE: usize = 4096;
const ROUNDS: usize = 150;
const ASSET: &CStr = c"asset.bin";
const ASSET_SIZE: usize = 128 * 1024;

const SYS_CACHESTAT: libc::c_long = 451;

/// Stats and reads 200 files 150 times. Gives the sizes plus the bytes read.
pub fn run(threads: usize) -> Result<usize> {
    let folder = std::env::temp_dir().join(format!("floor-{:05}", std::process::id()));
    fs::create_dir(&folder)?;
    let total = in_parallel(threads, |first| {
        let mut paths = Vec::new();
        for index in (first..FILES).step_by(threads) {
            let path = folder.join(format!("{index}.txt"));
            fs::write(&path, [b'x'; FILE_SIZE])?;
            paths.push(CString::new(path.as_os_str().as_bytes())?);
        }
        let mut buffer = [0; FILE_SIZE + 1];
        let mut stat_and_read = |path: &CString| {
            let (size, file) = (size_of(CWD, path)?, open(path)?);
            seek(&file, SeekFrom::End(0))?;
            // tmpfs refuses the flag.
            let mut read = |flags| preadv2(&file, &mut [IoSliceMut::new(&mut buffer)], 0, flags);
            Ok(size + read(ReadWriteFlags::NOWAIT).or_else(|_| read(ReadWriteFlags::empty()))?)
        };
        (0..ROUNDS).flat_map(|_| &paths).map(&mut stat_and_read).sum()
    });
    fs::remove_dir_all(folder).and(total)
}

pub fn make_asset() -> Result<()> {
    fs::write(&*ASSET.to_string_lossy(), vec![b'a'; ASSET_SIZE])
}

pub fn send_asset(socket: &TcpStream) -> Result<()> {
    let head = format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n{COMMON_FIELDS}\r\n", size_of(CWD, ASSET)?);
    let file = size_of(CWD, ASSET).and_then(|_| open(ASSET))?;
    fcntl_setfl(&file, OFlags::empty())?;
    let (size, mut position) = (size_of(&file, c"")?, tell(&file)?);
    let (range, mut counts) = ([tell(&file)?, size as u64], [0u64; 5]);
    // SAFETY: the arrays have the layouts of `cachestat_range` and `cachestat`.
    unsafe { libc::syscall(SYS_CACHESTAT, file.as_raw_fd(), &range, &mut counts, 0) };
    send_all(socket, head.as_bytes(), SendFlags::MORE)?;
    sendfile(socket, &file, Some(&mut position), size)?;
    seek(&file, SeekFrom::Start(position))?;
    // These two show that closing will not block.
    fcntl_getfl(&file)?;
    size_of(&file, c"").map(drop)
}

fn size_of(start: impl AsFd, path: &CStr) -> Result<usize> {
    let wanted = StatxFlags::BASIC_STATS | StatxFlags::BTIME | StatxFlags::MNT_ID;
    Ok(statx(start, path, AtFlags::EMPTY_PATH | AtFlags::STATX_DONT_SYNC, wanted)?.stx_size as usize)
}

fn open(path: &CStr) -> Result<OwnedFd> {
    let flags = OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let attempt = |resolve| openat2(CWD, path, flags, Mode::empty(), resolve);
    Ok(attempt(ResolveFlags::CACHED).or_else(|_| attempt(ResolveFlags::empty()))?)
}

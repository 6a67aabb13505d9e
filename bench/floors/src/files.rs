//! The two benchmarks of files: many small reads, and one file sent for each request.

use std::ffi::{CStr, CString};
use std::fs;
use std::io::{self, IoSliceMut, Result};
use std::net::TcpStream;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::sync::LazyLock;

use rustix::fs::{AtFlags, CWD, OFlags, SeekFrom, StatxFlags, fcntl_getfl, fcntl_setfl, seek, sendfile, statx, tell};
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

const OPENAT2_REGULAR: u64 = 1 << 32;
const SYS_CACHESTAT: libc::c_long = 451;

/// Kernels before 7.2 do not know the flag.
static CAN_ASK_FOR_REGULAR: LazyLock<bool> =
    LazyLock::new(|| open(c"/", OPENAT2_REGULAR).is_err_and(|error| error.kind() != io::ErrorKind::InvalidInput));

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
            let (size, file) = (size_of(CWD, path)?, open_regular(path)?);
            if *CAN_ASK_FOR_REGULAR {
                seek(&file, SeekFrom::End(0))?;
            }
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
    let file = open_regular(ASSET)?;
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

fn open_regular(path: &CStr) -> Result<OwnedFd> {
    if *CAN_ASK_FOR_REGULAR { open(path, OPENAT2_REGULAR) } else { size_of(CWD, path).and_then(|_| open(path, 0)) }
}

fn open(path: &CStr, flags: u64) -> Result<OwnedFd> {
    let flags = flags | (libc::O_NONBLOCK | libc::O_NOCTTY | libc::O_CLOEXEC) as u64;
    let attempt = |resolve: u64| {
        let how = [flags, 0, resolve];
        // SAFETY: `how` has the layout of `open_how`.
        match unsafe { libc::syscall(libc::SYS_openat2, libc::AT_FDCWD, path.as_ptr(), &how, size_of_val(&how)) } {
            // SAFETY: the new descriptor has no other owner.
            fd @ 0.. => Ok(unsafe { OwnedFd::from_raw_fd(fd as RawFd) }),
            _ => Err(io::Error::last_os_error()),
        }
    };
    attempt(libc::RESOLVE_CACHED).or_else(|_| attempt(0))
}

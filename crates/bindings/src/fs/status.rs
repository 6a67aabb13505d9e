//! stat and its kin.

use std::cell::RefCell;
use std::io::{self, ErrorKind};

use rondo_engine::{Error, FromJs, IntoJs, PinnedBytes, Result, Scope, Value, binding};
use rondo_reactor::sys::fs::{self as sys, Status, cached};

use super::dispatch::{Done, Reply, look_up, perform};
use super::values::{Blame, Fd, FilePath};

const FIELDS: usize = 18;
/// The fields from here on are times, which are signed.
const FIRST_TIME: usize = 10;

thread_local! {
    static SHEET: RefCell<Option<(v8::Global<v8::Value>, PinnedBytes)>> = const { RefCell::new(None) };
}

/// Becomes a `Float64Array` that the next such value overwrites. The exact 64-bit integers follow
/// the doubles in its buffer.
pub struct Numbers([u64; FIELDS]);

impl From<Status> for Numbers {
    fn from(it: Status) -> Self {
        let (mode, user, group) = (it.mode.into(), it.user.into(), it.group.into());
        let counts =
            [it.device, mode, it.links, user, group, it.special_device, it.block_size, it.inode, it.size, it.blocks];
        let times = [it.accessed, it.modified, it.changed, it.born];
        let times = times.map(|time| [time.seconds as u64, time.nanoseconds as u64]);
        Self::new(&counts, times.as_flattened())
    }
}

impl Numbers {
    fn new(counts: &[u64], times: &[u64]) -> Self {
        let mut fields = [0; FIELDS];
        fields[..counts.len()].copy_from_slice(counts);
        fields[FIRST_TIME..][..times.len()].copy_from_slice(times);
        Self(fields)
    }
}

impl<'s> IntoJs<'s> for Numbers {
    fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        SHEET.with_borrow_mut(|sheet| {
            let (array, bytes) = match sheet {
                Some(sheet) => sheet,
                None => {
                    let buffer = v8::ArrayBuffer::new(scope, 2 * FIELDS * size_of::<f64>());
                    let array: Value = v8::Float64Array::new(scope, buffer, 0, 2 * FIELDS).ok_or(Error::Thrown)?.into();
                    sheet.insert((v8::Global::new(scope, array), PinnedBytes::from_js(scope, array, &mut ())?))
                }
            };
            let cells = bytes.as_chunks_mut().0;
            for (index, value) in self.0.into_iter().enumerate() {
                cells[index] = if index < FIRST_TIME { value as f64 } else { value as i64 as f64 }.to_ne_bytes();
                cells[FIELDS + index] = value.to_ne_bytes();
            }
            Ok(v8::Local::new(scope, &*array))
        })
    }
}

/// Gives `undefined` for a missing file unless it `must_exist`.
#[binding]
pub fn stat(done: Done, path: FilePath, follow: bool, must_exist: bool) -> Reply<Option<Numbers>> {
    let call = if follow { "stat" } else { "lstat" };
    let report = move |outcome: io::Result<Status>| match outcome {
        Err(error) if !must_exist && error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) if !must_exist && follow && error.kind() == ErrorKind::NotADirectory => Ok(None),
        outcome => outcome.map(|status| Some(status.into())),
    };
    look_up(
        done,
        call,
        path,
        move |path| Some(report(cached::status(path, follow)?)),
        move |path| report(sys::status(path, follow)).at(call, path),
    )
}

#[binding]
pub fn fstat(done: Done, file: Fd) -> Reply<Numbers> {
    look_up(
        done,
        "fstat",
        file.0,
        |file| Some(Ok(cached::descriptor_status(*file)?.into())),
        |file| file.status().map(Numbers::from).during("fstat"),
    )
}

#[binding]
pub fn statfs(done: Done, path: FilePath) -> Reply<Numbers> {
    perform(done, move || Ok(Numbers::new(&sys::volume_status(&path).at("statfs", &path)?, &[])))
}

//! stat and its kin.

use std::cell::OnceCell;
use std::io::{self, ErrorKind};

use rondo_engine::{Error, FromJs, IntoJs, Result, Scope, Value, binding};
use rondo_reactor::sys::fs::{self as sys, Status, cached};

use super::dispatch::{Done, Reply, look_up, perform};
use super::values::{Blame, Fd, FilePath};

const FIELDS: usize = 18;

thread_local! {
    static SHEET: OnceCell<v8::Global<v8::Float64Array>> = const { OnceCell::new() };
}

/// Becomes a `Float64Array` that the next such value overwrites. The exact 64-bit integers follow
/// the doubles in its buffer.
pub struct Numbers([i128; FIELDS]);

impl From<Status> for Numbers {
    fn from(it: Status) -> Self {
        let (mode, user, group) = (it.mode.into(), it.user.into(), it.group.into());
        let counts =
            [it.device, mode, it.links, user, group, it.special_device, it.block_size, it.inode, it.size, it.blocks];
        let times = [it.accessed, it.modified, it.changed, it.born].map(|time| [time.seconds, time.nanoseconds]);
        Self::from_iter(counts.map(i128::from).into_iter().chain(times.into_iter().flatten().map(i128::from)))
    }
}

impl FromIterator<i128> for Numbers {
    fn from_iter<I: IntoIterator<Item = i128>>(values: I) -> Self {
        let mut values = values.into_iter();
        Self(std::array::from_fn(|_| values.next().unwrap_or(0)))
    }
}

impl<'s> IntoJs<'s> for Numbers {
    fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        let sheet: Value = SHEET
            .with(|sheet| {
                if sheet.get().is_none() {
                    let buffer = v8::ArrayBuffer::new(scope, 2 * FIELDS * size_of::<f64>());
                    let array = v8::Float64Array::new(scope, buffer, 0, 2 * FIELDS)?;
                    sheet.set(v8::Global::new(scope, array)).ok()?;
                }
                Some(v8::Local::new(scope, sheet.get()?).into())
            })
            .ok_or(Error::Thrown)?;
        let storage = &mut ();
        let cells = <&mut [u64]>::from_js(scope, sheet, storage)?;
        let doubles =
            self.0.map(|value| i64::try_from(value).map_or(value as u64 as f64, |small| small as f64).to_bits());
        for (cell, bits) in cells.iter_mut().zip(doubles.into_iter().chain(self.0.map(|value| value as u64))) {
            *cell = bits;
        }
        Ok(sheet)
    }
}

/// Gives `undefined` for a missing file unless it `must_exist`.
#[binding]
pub fn stat(done: Done, path: FilePath, follow: bool, must_exist: bool) -> Reply<Option<Numbers>> {
    let report = move |outcome: io::Result<Status>, path: &FilePath| match outcome {
        Err(error) if !must_exist && error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) if !must_exist && follow && error.kind() == ErrorKind::NotADirectory => Ok(None),
        outcome => outcome.map(|status| Some(status.into())).at(if follow { "stat" } else { "lstat" }, path),
    };
    look_up(
        done,
        path,
        move |path| Some(report(cached::status(path, follow)?, path)),
        move |path| report(sys::status(path, follow), path),
    )
}

#[binding]
pub fn fstat(done: Done, file: Fd) -> Reply<Numbers> {
    look_up(
        done,
        file.0,
        |file| Some(Ok(cached::descriptor_status(*file)?.into())),
        |file| file.status().map(Numbers::from).during("fstat"),
    )
}

#[binding]
pub fn statfs(done: Done, path: FilePath) -> Reply<Numbers> {
    perform(done, move || Ok(sys::volume_status(&path).at("statfs", &path)?.map(i128::from).into_iter().collect()))
}

//! The tidying of paths behind `node:path`. It reads no file.

use rondo_engine::{IntoJs, Latin1, Result, Scope, Utf16, Value, binding, with_characters};
use v8::ValueViewData;

use crate::buffer::with_room;

/// Writes `path` with `.` and `..` resolved and no empty segments, and counts the units. A rooted path cannot climb
/// above its root, and a last slash stays. `room` is longer than `path` by two.
#[inline]
fn tidy<Unit: Copy + Eq + From<u8>>(path: &[Unit], separator: u8, room: &mut [Unit]) -> usize {
    let [slash, dot] = [separator, b'.'].map(Unit::from);
    let parts = |unit: &Unit| *unit == slash || *unit == Unit::from(b'/');
    room[0] = slash;
    let root = usize::from(path.first().is_some_and(parts));
    // Each segment is written with a slash after it. Those before `floor` are climbs that nothing cancels.
    let (mut end, mut floor, mut read) = (root, root, 0);
    while read < path.len() {
        let start = end;
        while let Some(&unit) = path.get(read).filter(|unit| !parts(unit)) {
            room[end] = unit;
            (read, end) = (read + 1, end + 1);
        }
        read += 1;
        room[end] = slash;
        end = match room[start..end] {
            [] => start,
            [only] if only == dot => start,
            [first, second] if first == dot && second == dot && start > floor => {
                room[..start - 1].iter().rposition(|&unit| unit == slash).map_or(0, |place| place + 1)
            }
            [first, second] if first == dot && second == dot && root == 1 => start,
            [first, second] if first == dot && second == dot => {
                floor = end + 1;
                floor
            }
            _ => end + 1,
        };
    }
    if end == 0 {
        room[..2].copy_from_slice(&[dot, slash]);
        end = 2;
    }
    end - usize::from(end > 1 && !path.last().is_some_and(parts))
}

/// For Windows, both slashes part segments, and backslashes are written.
#[binding]
pub fn tidy_path<'s>(scope: &mut Scope<'s, '_>, path: v8::Local<v8::String>, is_windows: bool) -> Result<Value<'s>> {
    let separator = if is_windows { b'\\' } else { b'/' };
    with_room(path.length() + 2, |narrow| {
        let length = with_characters(scope, path, |characters| match characters {
            ValueViewData::OneByte(latin1) => Some(tidy(latin1, separator, narrow)),
            ValueViewData::TwoByte(_) => None,
        });
        if let Some(length) = length {
            return Latin1(&narrow[..length]).into_js(scope);
        }
        with_room(narrow.len() * 2, |room| {
            let (units, wide) = room.split_at_mut(narrow.len());
            path.write_v2(scope, 0, &mut units[..path.length()], v8::WriteFlags::empty());
            let length = tidy(&units[..path.length()], separator, wide);
            Utf16(&wide[..length]).into_js(scope)
        })
    })
}

//! Finds the file that answers a request, and names its contents.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

use rondo_engine::{Callback, Result, binding, spawn_blocking};
use rondo_reactor::sys::fs::{self as sys, Descriptor, Status, Timestamp, cached};
use rondo_web::conditional::{TagMaker, entity_tag};
use rondo_web::negotiation::{self, Subject};
use rondo_web::paths::{self, PathError};

use crate::fs::values::{Blame, FilePath, Opened};

/// Smaller files are served from memory.
const LARGEST_HELD: u64 = 256 << 10;
const MOST_TAGS: usize = 1 << 16;
/// Content coding and suffix, best first.
const SIBLINGS: [(&str, &str); 3] = [("br", ".br"), ("zstd", ".zst"), ("gzip", ".gz")];

/// What any edit changes. Nobody can set the time of change back.
type Identity = (u64, u64, u64, Timestamp, Timestamp);
type Tag = [u8; 34];

/// A lock for each file, so that requests which arrive together hash it once.
type Tags = HashMap<Identity, Arc<Mutex<Option<Tag>>>>;

static TAGS: LazyLock<Mutex<Tags>> = LazyLock::new(Mutex::default);
static VERSIONS: LazyLock<RandomState> = LazyLock::new(RandomState::new);

fn identity(status: &Status) -> Identity {
    (status.device, status.inode, status.size, status.modified, status.changed)
}

/// Timestamps are coarse: an edit in the same tick as the last would go unseen, so until that tick
/// is over nothing may be remembered. A time with no fraction suggests a tick of up to two seconds.
fn has_settled(status: &Status) -> bool {
    let tick = if status.changed.nanoseconds == 0 { 2.0 } else { 0.02 };
    let changed = status.changed.seconds as f64 + status.changed.nanoseconds as f64 / 1e9;
    SystemTime::now().duration_since(UNIX_EPOCH).is_ok_and(|now| (now.as_secs_f64() - changed).abs() > tick)
}

/// The file itself, or a precompressed sibling.
struct Choice {
    relative: PathBuf,
    status: Status,
    coding: Option<&'static str>,
    has_siblings: bool,
}

impl Choice {
    /// `inspect` gives `None` for a missing file. Without `accepted` codings, siblings are ignored.
    fn make<E>(
        relative: &Path,
        accepted: Option<&str>,
        inspect: impl Fn(&Path) -> Result<Option<Status>, E>,
    ) -> Result<Option<Self>, E> {
        let Some(original) = inspect(relative)? else { return Ok(None) };
        let mut choices = Vec::new();
        for (coding, suffix) in SIBLINGS.into_iter().filter(|_| accepted.is_some() && original.is_file()) {
            let mut relative = relative.to_owned();
            relative.as_mut_os_string().push(suffix);
            if let Some(status) = inspect(&relative)?.filter(|it| it.is_file() && !is_outdated(it, &original)) {
                choices.push(Self { relative, status, coding: Some(coding), has_siblings: true });
            }
        }
        let plain =
            Self { relative: relative.into(), status: original, coding: None, has_siblings: !choices.is_empty() };
        let Some(accepted) = accepted.filter(|_| plain.has_siblings) else { return Ok(Some(plain)) };
        choices.push(plain);
        let offers: Vec<_> = choices.iter().map(|choice| choice.coding.unwrap_or("identity")).collect();
        let best = negotiation::choose(Subject::Encoding, accepted, &offers, true);
        Ok(Some(choices.swap_remove(best.unwrap_or(offers.len() - 1))))
    }

    /// A positive integer that a double holds.
    fn version(&self) -> u64 {
        (VERSIONS.hash_one((identity(&self.status), self.coding, self.has_siblings)) >> 11).max(1)
    }
}

/// Compressors copy the original's time, some of them without its fraction.
fn is_outdated(sibling: &Status, original: &Status) -> bool {
    let (made, edited) = (sibling.modified, original.modified);
    made.seconds < edited.seconds
        || (made.seconds == edited.seconds && (1..edited.nanoseconds).contains(&made.nanoseconds))
}

fn unless_missing<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    let is_missing = |error: &io::Error| {
        matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename)
            || error.raw_os_error() == Some(libc::ELOOP)
    };
    outcome.map(Some).or_else(|error| if is_missing(&error) { Ok(None) } else { Err(error) })
}

/// The path below a root, or the status with which to refuse it.
#[binding]
pub fn confine(path: &str, is_url: bool, allows_hidden: bool) -> (u16, String) {
    let decoded = if is_url { paths::decode(path) } else { Ok(path.into()) };
    match decoded.and_then(|path| paths::confine(&path, allows_hidden)) {
        Ok(relative) => (0, relative),
        Err(PathError::Malformed) => (400, String::new()),
        Err(PathError::Outside) => (403, String::new()),
        Err(PathError::Hidden) => (404, String::new()),
    }
}

const MISSING: f64 = 0.0;
const UNKNOWN: f64 = -1.0;
const FOLDER: f64 = -2.0;

/// What [`open_version`] would find, if the kernel can tell without waiting.
#[binding]
pub fn current_version(root: &str, relative: &str, accepted: Option<&str>) -> f64 {
    let inspect = |relative: &Path| cached::status_beneath(root.as_ref(), relative).map(Result::ok).ok_or(());
    match Choice::make(relative.as_ref(), accepted, inspect) {
        Ok(None) => MISSING,
        Ok(Some(choice)) if choice.status.is_directory() => FOLDER,
        Ok(Some(choice)) => choice.version() as f64,
        Err(()) => UNKNOWN,
    }
}

/// The version (0 if it must not be remembered), size, time of modification in milliseconds, tag and
/// coding; whether there are siblings; and the contents or, if they are large, the open file.
type Found = (u64, u64, f64, String, Option<&'static str>, bool, Option<Vec<u8>>, Option<Opened>);

/// Gives whether the path is a folder, and the file if it is one. With `is_confined`, what lies
/// outside `root` by way of a link counts as missing.
#[binding]
pub fn open_version(done: Callback, root: FilePath, relative: FilePath, accepted: Option<String>, is_confined: bool) {
    spawn_blocking(done, move || {
        let real_root = std::cell::OnceCell::new();
        let inspect = |relative: &Path| {
            let Some(real) = unless_missing(sys::canonicalize(root.join(relative)))? else { return Ok(None) };
            let real_root = real_root.get_or_init(|| sys::canonicalize(&*root).ok());
            let is_allowed = !is_confined || real_root.as_ref().is_some_and(|root| real.starts_with(root));
            if is_allowed { unless_missing(sys::status(&real, false)) } else { Ok(None) }
        };
        // A file that is replaced between the check and the opening is checked again.
        for _ in 0..8 {
            let choice = Choice::make(&relative, accepted.as_deref(), inspect).at("stat", &root.join(&*relative))?;
            match choice {
                Some(choice) if choice.status.is_file() => {
                    let path = root.join(&choice.relative);
                    if let Some(found) = unless_missing(open(&path, choice)).at("open", &path)? {
                        return Ok((false, Some(found)));
                    }
                }
                other => return Ok((other.is_some_and(|choice| choice.status.is_directory()), None)),
            }
        }
        Ok((false, None))
    });
}

fn open(path: &Path, mut choice: Choice) -> io::Result<Found> {
    let opened = sys::open(path, libc::O_RDONLY | libc::O_NONBLOCK, 0)?;
    let file = Descriptor::of(&opened);
    let status = file.status()?;
    if (status.device, status.inode) != (choice.status.device, choice.status.inode) {
        return Err(ErrorKind::NotFound.into());
    }
    choice.status = status;
    let is_stable = has_settled(&status);
    let (tag, size, contents, opened) = if status.size <= LARGEST_HELD {
        let mut contents = Vec::with_capacity(status.size as usize);
        read_pieces(file, status.size, |piece| contents.extend(piece))?;
        (entity_tag(&contents), contents.len() as u64, Some(contents), None)
    } else {
        (tag_of_large(file, &status, is_stable)?, status.size, None, Some(Opened(opened)))
    };
    let modified = status.modified.seconds as f64 * 1e3 + (status.modified.nanoseconds / 1_000_000) as f64;
    let version = if is_stable { choice.version() } else { 0 };
    Ok((
        version,
        size,
        modified,
        String::from_utf8_lossy(&tag).into(),
        choice.coding,
        choice.has_siblings,
        contents,
        opened,
    ))
}

fn read_pieces(file: Descriptor, size: u64, mut take: impl FnMut(&[u8])) -> io::Result<()> {
    let mut room = vec![0; size.min(LARGEST_HELD) as usize];
    let mut position = 0;
    while position < size {
        let wanted = room.len().min((size - position) as usize);
        let count = file.read(&mut room[..wanted], Some(position))?;
        if count == 0 {
            break;
        }
        take(&room[..count]);
        position += count as u64;
    }
    Ok(())
}

fn tag_of_large(file: Descriptor, status: &Status, may_remember: bool) -> io::Result<Tag> {
    let mut tags = TAGS.lock().unwrap_or_else(PoisonError::into_inner);
    if tags.len() >= MOST_TAGS {
        tags.clear();
    }
    let slot = if may_remember { tags.entry(identity(status)).or_default().clone() } else { Arc::default() };
    drop(tags);
    let mut known = slot.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(tag) = *known {
        return Ok(tag);
    }
    let mut maker = TagMaker::default();
    read_pieces(file, status.size, |piece| maker.add(piece))?;
    Ok(*known.insert(maker.finish()))
}

//! A multipart body on its way to disk. Parsing and writing happen on the pool.

use std::cell::RefCell;
use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use rondo_engine::{Callback, Error, PinnedBytes, Result, binding, spawn_blocking};
use rondo_reactor::sys::fs::{self as sys, Descriptor};
use rondo_reactor::{Id, Table};
use rondo_web::Refusal;
use rondo_web::form::{self, Form};
use rondo_web::multipart::{Event, Parser, Part};
use rondo_web::parameters::Parameterized;

use super::bodies::charset;
use super::{Verdict, verdict};
use crate::fs::values::{Blame, FilePath};

type Upload = Arc<Mutex<(Parser, Receiver)>>;

thread_local! {
    static UPLOADS: RefCell<Table<Upload>> = const { RefCell::new(Table::new()) };
}

enum Failure {
    Refused(Refusal),
    System(Error),
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::System(error)
    }
}

struct StoredFile {
    part: Part,
    path: PathBuf,
    size: u64,
}

enum Target {
    Nothing,
    Field(Part, Vec<u8>),
    /// Browsers send a nameless, empty file for an input that was left blank.
    NamelessFile(Part),
    File(OwnedFd),
}

/// Removes its files when dropped, unless they were handed over.
struct Receiver {
    folder: PathBuf,
    file_size: u64,
    file_count: u64,
    /// For all fields together, names included.
    text_size: u64,
    text_received: u64,
    form: Option<Form>,
    files: Vec<StoredFile>,
    target: Target,
}

impl Drop for Receiver {
    fn drop(&mut self) {
        for file in &self.files {
            // Nobody is left to tell.
            let _ = sys::remove_file(&file.path);
        }
    }
}

impl Receiver {
    fn count_text(&mut self, length: usize) -> Result<(), Refusal> {
        self.text_received += length as u64;
        let fits = self.text_received <= self.text_size;
        if fits {
            Ok(())
        } else {
            Err(Refusal::too_large("field.too.large", "the text of the fields", self.text_size, "bytes"))
        }
    }

    fn create_file(&mut self, part: Part) -> Result<Target, Failure> {
        if self.files.len() as u64 >= self.file_count {
            return Err(Refusal::too_large("files.too.many", "the upload", self.file_count, "files").into());
        }
        let mut random = [0; 16];
        openssl::rand::rand_bytes(&mut random).map_err(io::Error::other).during("getrandom")?;
        let path = self.folder.join(format!("{:032x}", u128::from_ne_bytes(random)));
        let file = sys::open(&path, libc::O_WRONLY | libc::O_CREAT | libc::O_EXCL, 0o600).at("open", &path)?;
        self.files.push(StoredFile { part, path, size: 0 });
        Ok(Target::File(file))
    }

    fn receive(&mut self, event: Event) -> Result<(), Failure> {
        self.target = match (event, std::mem::replace(&mut self.target, Target::Nothing)) {
            (Event::Start(part), _) => {
                // Whatever a part is, its name is kept or at least read.
                self.count_text(part.name.len().max(1))?;
                match part.file_name.as_deref() {
                    Some("") => Target::NamelessFile(part),
                    Some(_) => self.create_file(part)?,
                    None => Target::Field(part, Vec::new()),
                }
            }
            (Event::Data(bytes), Target::NamelessFile(part)) => {
                self.target = self.create_file(part)?;
                return self.receive(Event::Data(bytes));
            }
            (Event::Data(bytes), Target::Field(part, mut text)) => {
                self.count_text(bytes.len())?;
                text.extend(bytes);
                Target::Field(part, text)
            }
            (Event::Data(bytes), Target::File(file)) => {
                let Some(stored) = self.files.last_mut() else { return Ok(()) };
                stored.size += bytes.len() as u64;
                if stored.size > self.file_size {
                    let what = format!("the file in field \"{:.80}\"", stored.part.name);
                    return Err(Refusal::too_large("file.too.large", &what, self.file_size, "bytes").into());
                }
                Descriptor::of(&file).write_all(bytes).at("write", &stored.path)?;
                Target::File(file)
            }
            (Event::End, Target::Field(part, text)) => {
                let label = part.content_type.as_deref().and_then(|it| Parameterized::parse(it).get("charset"));
                let value = charset(label.as_deref())?.decode(&text).0.into_owned();
                self.form.as_mut().map(|form| form.add(&part.name, value)).transpose()?;
                Target::Nothing
            }
            _ => Target::Nothing,
        };
        Ok(())
    }
}

#[binding]
pub fn begin_upload(
    content_type: &str,
    folder: FilePath,
    file_size: u64,
    file_count: u64,
    text_size: u64,
    fields: usize,
    depth: usize,
) -> Verdict<Id> {
    let receiver = Receiver {
        folder: folder.to_path_buf(),
        file_size,
        file_count,
        text_size,
        text_received: 0,
        form: Some(Form::new(form::Limits { fields, depth })),
        files: Vec::new(),
        target: Target::Nothing,
    };
    let keep = |parser| UPLOADS.with_borrow_mut(|uploads| uploads.insert(Arc::new(Mutex::new((parser, receiver)))));
    verdict(Parser::new(content_type).map(keep))
}

/// The field's name, the client's name for the file, its type and transfer encoding, its path and its size.
type FileReport = (String, Option<String>, Option<String>, Option<String>, String, u64);

type Report = (Option<String>, Vec<FileReport>);

/// After the last chunks it gives the fields as JSON, and hands over the files.
#[binding]
pub fn feed_upload(done: Callback, id: Id, chunks: Vec<PinnedBytes>, is_last: bool) -> Result {
    let upload =
        UPLOADS.with_borrow(|uploads| uploads.get(id).cloned()).ok_or_else(|| Error::wrong_type("an upload"))?;
    let work = move || -> Result<Option<Report>, Failure> {
        let (parser, receiver) = &mut *upload.lock().unwrap_or_else(PoisonError::into_inner);
        chunks.iter().try_for_each(|chunk| parser.feed(chunk, |event| receiver.receive(event)))?;
        if !is_last {
            return Ok(None);
        }
        parser.finish()?;
        let report = |StoredFile { part, path, size }| {
            (part.name, part.file_name, part.content_type, part.transfer_encoding, path.to_string_lossy().into(), size)
        };
        Ok(Some((receiver.form.take().map(Form::into_json), receiver.files.drain(..).map(report).collect())))
    };
    spawn_blocking(done, move || match work() {
        Ok(result) => Ok(verdict(Ok(result))),
        Err(Failure::Refused(refusal)) => Ok(verdict(Err(refusal))),
        Err(Failure::System(error)) => Err(error),
    });
    Ok(())
}

/// With `done`, the files that were not handed over are gone by the time that it is called.
#[binding]
pub fn end_upload(done: Option<Callback>, id: Id) {
    let upload = UPLOADS.with_borrow_mut(|uploads| uploads.remove(id));
    if let Some(done) = done {
        spawn_blocking(done, move || {
            drop(upload);
            Ok(())
        });
    }
}

//! Keeps the compiled code of a program's modules for its next run.
//!
//! Code is saved a while after it was compiled, or at exit: by then it includes the functions that
//! starting up calls, which V8 compiles only on first use. A child or worker is often ended before then, without
//! an exit, so it saves drafts on the way.

use std::cell::RefCell;
use std::env;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rondo_engine::v8::script_compiler::{CachedData, CompileOptions, Source, cached_data_version_tag};
use rondo_engine::{Result, Scope, binding, enter, v8};
use rondo_loader::{CodeKey, CodePack, create_private_folder, fingerprint};

use super::source_line;

/// Below this many characters, compiling is as quick as looking up.
const SMALLEST_MODULE: usize = 200;
/// A program that compiled less than this leaves no file behind.
const WORTH_SAVING: usize = 16 << 10;
const SAVE_DELAY: Duration = Duration::from_secs(1);
const DRAFT_DELAYS: [Duration; 2] = [Duration::from_millis(30), Duration::from_millis(200)];

pub enum Compiled {
    Function(v8::Global<v8::Function>),
    Module(v8::Global<v8::UnboundModuleScript>),
}

struct Cache {
    folder: PathBuf,
    program: u64,
    /// Covers V8's version and flags.
    version_tag: u32,
    saves_drafts: bool,
    pack: Option<CodePack>,
    unsaved: Vec<(CodeKey, Compiled)>,
    unsaved_length: usize,
    buffer: Vec<u8>,
}

impl Cache {
    fn take_pack(&mut self) -> CodePack {
        self.pack.take().unwrap_or_else(|| CodePack::open(&self.folder, self.program, effective_user()))
    }
}

#[allow(unsafe_code)]
fn effective_user() -> u32 {
    // SAFETY: the call has no arguments and cannot fail.
    unsafe { libc::geteuid() }
}

thread_local! {
    static CACHE: RefCell<Option<Cache>> = const { RefCell::new(None) };
}

#[binding]
pub fn open_code_cache(entry: &str, saves_drafts: bool) {
    let setting = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let usual = || {
        let caches = setting("XDG_CACHE_HOME").or_else(|| Some(setting("HOME")?.join(".cache")));
        Some(caches.filter(|folder| folder.is_absolute())?.join("rondo/code"))
    };
    let folder = setting("NODE_COMPILE_CACHE").and_then(|named| std::path::absolute(named).ok()).or_else(usual);
    let Some(folder) = folder.filter(|_| setting("NODE_DISABLE_COMPILE_CACHE").is_none()) else { return };
    // V8 itself refuses code that was made for another snapshot.
    let version_tag = cached_data_version_tag();
    let program = fingerprint((entry, version_tag));
    CACHE.set(Some(Cache {
        folder,
        program,
        version_tag,
        saves_drafts,
        pack: None,
        unsaved: Vec::new(),
        unsaved_length: 0,
        buffer: Vec::new(),
    }));
    crate::process::at_exit(|| {
        save_if_worthwhile(flush_code_cache);
        close_code_cache();
    });
}

#[binding]
pub fn close_code_cache() {
    CACHE.take();
}

/// The folder, and why it cannot be used, if so.
#[binding]
pub fn move_code_cache(folder: Option<String>) -> (String, Option<String>) {
    CACHE.with_borrow_mut(|cache| {
        let Some(cache) = cache else { return (String::new(), Some("there is no home folder".into())) };
        let folder = folder.map_or_else(|| cache.folder.clone(), PathBuf::from);
        let failure = create_private_folder(&folder).err().map(|error| error.to_string());
        if failure.is_none() && folder != cache.folder {
            (cache.folder, cache.pack) = (folder, None);
        }
        (cache.folder.to_string_lossy().into_owned(), failure)
    })
}

#[binding]
pub fn flush_code_cache(scope: &mut Scope) {
    save_draft(scope);
    CACHE.with_borrow_mut(|cache| {
        if let Some(cache) = cache {
            cache.unsaved.clear();
            (cache.unsaved_length, cache.saves_drafts) = (0, false);
        }
    });
}

fn save_draft(scope: &mut Scope) {
    CACHE.with_borrow_mut(|cache| {
        // After a script has changed V8's flags, the next run would refuse all of this code.
        let is_due = |cache: &&mut Cache| !cache.unsaved.is_empty() && cache.version_tag == cached_data_version_tag();
        let Some(cache) = cache.as_mut().filter(is_due) else { return };
        let serialize = |(key, compiled): &(CodeKey, Compiled)| {
            let code = match compiled {
                Compiled::Function(function) => v8::Local::new(scope, function).create_code_cache(),
                Compiled::Module(module) => v8::Local::new(scope, module).create_code_cache(),
            };
            Some((*key, code?.to_vec()))
        };
        let fresh = cache.unsaved.iter().filter_map(serialize).collect();
        // A full or read-only disk costs only speed.
        let _ = cache.take_pack().save(fresh);
    });
}

fn save_if_worthwhile(save: fn(&mut Scope)) {
    if CACHE.with_borrow(|cache| cache.as_ref().is_some_and(|cache| cache.unsaved_length >= WORTH_SAVING)) {
        enter(|scope| {
            save(scope);
            Ok(())
        });
    }
}

/// Each delay counts from the save before, so that a long stretch of loading is not followed by several at once.
fn plan_saves(draft_delays: &'static [Duration]) {
    let delay = draft_delays.first().unwrap_or(&SAVE_DELAY);
    rondo_reactor::current().set_timer(Instant::now() + *delay, move || {
        let [_, later @ ..] = draft_delays else { return save_if_worthwhile(flush_code_cache) };
        save_if_worthwhile(save_draft);
        plan_saves(later);
    });
}

fn fingerprint_of(scope: &mut Scope, text: v8::Local<v8::String>, kind: &str) -> u64 {
    match v8::ValueView::new(scope, text).data() {
        v8::ValueViewData::OneByte(bytes) => fingerprint((bytes, kind, 1)),
        v8::ValueViewData::TwoByte(units) => fingerprint((units, kind, 2)),
    }
}

/// Compiles `text` from its cached code if there is any, and otherwise notes what to `keep` of it.
pub fn compile<'s, T: Copy>(
    scope: &mut Scope<'s, '_>,
    kind: &str,
    (name, text): (v8::Local<v8::String>, v8::Local<v8::String>),
    origin: &v8::ScriptOrigin,
    compile: impl FnOnce(&mut Scope<'s, '_>, &mut Source, CompileOptions) -> Option<T>,
    keep: impl FnOnce(&mut Scope<'s, '_>, T) -> Compiled,
) -> Result<T> {
    let mut code = Vec::new();
    let found = CACHE.with_borrow_mut(|cache| {
        let cache = cache.as_mut().filter(|_| text.length() >= SMALLEST_MODULE && name.length() > 0)?;
        let key = CodeKey { module: fingerprint_of(scope, name, kind), source: fingerprint_of(scope, text, kind) };
        let pack = cache.take_pack();
        code = std::mem::take(&mut cache.buffer);
        Some((key, cache.pack.insert(pack).read(key, &mut code)))
    });
    let (mut source, options) = match found {
        Some((_, true)) => {
            (Source::new_with_cached_data(text, Some(origin), CachedData::new(&code)), CompileOptions::ConsumeCodeCache)
        }
        _ => (Source::new(text, Some(origin)), CompileOptions::NoCompileOptions),
    };
    let compiled = source_line::on_failure(scope, |scope| compile(scope, &mut source, options))?;
    let is_fresh = source.get_cached_data().is_none_or(CachedData::rejected);
    drop(source);
    CACHE.with_borrow_mut(|cache| {
        let Some((cache, (key, _))) = cache.as_mut().zip(found) else { return };
        if code.len() < WORTH_SAVING * 4 {
            cache.buffer = code;
        }
        if !is_fresh {
            return;
        }
        cache.unsaved.push((key, keep(scope, compiled)));
        let was_worthless = cache.unsaved_length < WORTH_SAVING;
        cache.unsaved_length += text.length();
        if was_worthless && cache.unsaved_length >= WORTH_SAVING {
            plan_saves(if cache.saves_drafts { &DRAFT_DELAYS } else { &[] });
        }
    });
    Ok(compiled)
}

//! Runs each `tests/**/*.test.*` file on the built binary. Arguments filter by path.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::{Mutex, mpsc};
use std::time::Duration;
use std::{env, fs, io, thread};

/// `tier2` needs npm packages and servers; `.ci/run` installs them and runs it.
const SKIPPED_FOLDERS: [&str; 3] = ["fixtures", "node_modules", "tier2"];
const TIME_LIMIT: Duration = Duration::from_secs(120);

fn find_tests(folder: &Path, found: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let (path, name) = entry.map(|entry| (entry.path(), entry.file_name().to_string_lossy().into_owned()))?;
        if path.is_dir() && !SKIPPED_FOLDERS.contains(&name.as_str()) {
            find_tests(&path, found)?;
        } else if name.contains(".test.") {
            found.push(path);
        }
    }
    Ok(())
}

/// The output of a test file that failed.
fn failure(file: &Path) -> io::Result<Option<String>> {
    let (mut reader, writer) = io::pipe()?;
    let mut child = Command::new(env!("CARGO_BIN_EXE_rondo"))
        .arg(file)
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn()?;
    let (sender, output) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = reader.read_to_end(&mut bytes);
        sender.send(String::from_utf8_lossy(&bytes).into_owned())
    });
    let Ok(output) = output.recv_timeout(TIME_LIMIT) else {
        child.kill()?;
        child.wait()?;
        return Ok(Some(format!("still running after {TIME_LIMIT:?}")));
    };
    let status = child.wait()?;
    Ok((!status.success()).then(|| format!("{output}{status}")))
}

fn main() -> io::Result<ExitCode> {
    env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
    let filters: Vec<_> = env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let mut files = Vec::new();
    find_tests(Path::new("tests"), &mut files)?;
    files.retain(|file| filters.is_empty() || filters.iter().any(|filter| file.to_string_lossy().contains(filter)));
    files.sort();

    let waiting = Mutex::new(files.iter());
    let failures = Mutex::new(0);
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(file) = { waiting.lock().unwrap().next() } {
                    match failure(file).unwrap_or_else(|error| Some(error.to_string())) {
                        None => println!("test {} ... ok", file.display()),
                        Some(output) => {
                            println!("test {} ... FAILED\n{output}\n", file.display());
                            *failures.lock().unwrap() += 1;
                        }
                    }
                }
            });
        }
    });
    let failed = failures.into_inner().unwrap();
    println!("\n{} passed, {failed} failed", files.len() - failed);
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

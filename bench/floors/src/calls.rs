//! The rows of `bench/features/fs.cjs` that are a few system calls and little else.

use std::fs;
use std::io::Result;
use std::path::Path;
use std::time::{Duration, Instant};

const FILES: usize = 200;
const SIZES: [usize; 2] = [2000, 2_000_000];
const TIME_PER_ROW: Duration = Duration::from_millis(200);

/// Prints the microseconds that each row takes.
pub fn run() -> Result<()> {
    let folder = std::env::temp_dir().join(format!("floor-{:05}", std::process::id()));
    let outcome = time_rows(&folder.join("scratch"));
    fs::remove_dir_all(folder).and(outcome)
}

fn time_rows(folder: &Path) -> Result<()> {
    let mut files = Vec::new();
    for index in 0..FILES {
        let parent = folder.join(format!("folder-{}", index / 10));
        fs::create_dir_all(&parent)?;
        files.push(parent.join(format!("{index}.txt")));
        fs::write(&files[index], "content")?;
    }
    time("stat-sync", FILES, || files.iter().try_for_each(|file| fs::metadata(file).map(drop)))?;
    let file = folder.join("file");
    for size in SIZES {
        let content = vec![b'x'; size];
        let write = || fs::write(&file, &content).and_then(|()| fs::metadata(&file).map(drop));
        time("overwrite", size, write)?;
        time("write", size, || write().and_then(|()| fs::remove_file(&file)))?;
    }
    Ok(())
}

fn time(name: &str, size: usize, operation: impl Fn() -> Result<()>) -> Result<()> {
    let (start, mut count) = (Instant::now(), 0);
    while start.elapsed() < TIME_PER_ROW {
        operation()?;
        count += 1;
    }
    println!("fs {name} {size}: {:.1} µs", start.elapsed().as_secs_f64() * 1e6 / f64::from(count));
    Ok(())
}

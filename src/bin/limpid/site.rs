//! Writes a site into a folder that may hold other things, and touches only the files that are its own.

use crate::output::{at, failure, write_file};
use limpid::{
    base::finding::{Code, Result},
    publish::layout::{FILE_LIST, Files, is_inside, relist},
};
use std::{collections::BTreeSet, fs, io::ErrorKind, path::Path};

/// Leaves a file out of the site if the folder has the owner's own of that name.
pub fn give_way(folder: &Path, files: &mut Files, name: &str) {
    let list = fs::read_to_string(folder.join(FILE_LIST)).unwrap_or_default();
    if !folder.join(name).exists() || list.lines().any(|own| own == name) {
        return;
    }
    files.retain(|(path, _)| path != name);
    relist(files);
}

/// Whether an earlier build put anything at this path, or below it.
pub fn has_written(folder: &Path, path: &str) -> bool {
    let list = fs::read_to_string(folder.join(FILE_LIST)).unwrap_or_default();
    list.lines().any(|own| own.starts_with(path))
}

/// Returns how many files changed. The others keep their dates, so that an upload can pass them over.
pub fn write(folder: &Path, files: &Files) -> Result<usize> {
    let list = fs::read_to_string(folder.join(FILE_LIST)).unwrap_or_default();
    let own: BTreeSet<_> = list.lines().filter(|path| is_inside(path)).collect();
    let mut changed = Vec::new();
    for (path, bytes) in files.iter().filter(|(path, _)| path != FILE_LIST) {
        let file = folder.join(path);
        match fs::read(&file) {
            Ok(old) if old == **bytes => {}
            Ok(_) if !own.contains(path.as_str()) => {
                let cause = format!(
                    "{} is there already and Limpid did not write it, so nothing was changed.",
                    file.display()
                );
                return Err(failure(
                    Code::InvalidInput,
                    cause,
                    "Give the site a folder of its own, or move that file.",
                ));
            }
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(at(&file)(error)),
            _ => changed.push((path.as_str(), bytes)),
        }
    }

    // Claimed first, so that a build that is cut short can be run again.
    if !changed.is_empty() {
        let claimed = own
            .iter()
            .copied()
            .chain(changed.iter().map(|&(path, _)| path));
        write_file(
            &folder.join(FILE_LIST),
            claimed
                .flat_map(|path| [path, "\n"])
                .collect::<String>()
                .as_bytes(),
        )?;
    }
    changed
        .iter()
        .try_for_each(|(path, bytes)| write_file(&folder.join(path), bytes))?;
    for stale in &own - &files.iter().map(|(path, _)| path.as_str()).collect() {
        remove(folder, stale)?;
    }
    for (path, bytes) in files.iter().filter(|(path, _)| path == FILE_LIST) {
        if !changed.is_empty() || list.as_bytes() != &**bytes {
            write_file(&folder.join(path), bytes)?;
        }
    }
    Ok(changed.len())
}

/// Removes a file, and the folders that this leaves empty.
fn remove(folder: &Path, path: &str) -> Result<()> {
    let file = folder.join(path);
    match fs::remove_file(&file) {
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(at(&file)(error)),
        _ => drop(
            file.ancestors()
                .skip(1)
                .take(path.matches('/').count())
                .try_for_each(fs::remove_dir),
        ),
    }
    Ok(())
}

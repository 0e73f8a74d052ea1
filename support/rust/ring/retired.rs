//! The rings that were replaced. Each keeps a name for as long as a consumer needs it.

use super::end::{End, Role};
use super::format::*;
use super::linux;
use std::fs::{self, OpenOptions};
use std::io;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Acquire;

pub(super) fn retired_path(path: &Path, generation: u64) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(format!(".replaced-{generation}"));
    name.into()
}

/// Whether this consumer has the ring at `path` open, whose header this is.
pub(super) fn is_held_by(path: &Path, header: &Header, consumer: &str) -> bool {
    let index = header.find_consumer(consumer);
    index.is_some_and(|index| linux::is_locked(path, LOCK_CONSUMER + index as u64))
}

/// Deletes each retired ring that no consumer of the present one has yet to finish, or to leave.
pub(super) fn sweep(path: &Path) {
    let Some(present) = Header::peek(path) else {
        return;
    };
    for generation in 0..present.get(GENERATION_FIELD) {
        let file = retired_path(path, generation);
        let is_needed = |retired: &Header| {
            let needs = |name: &String| {
                retired.unread_by(name) != 0 || is_held_by(&file, retired, name)
            };
            present.names().iter().any(needs)
        };
        if Header::peek(&file).is_some_and(|retired| !is_needed(&retired)) {
            let _ = fs::remove_file(&file);
        }
    }
}

/// In the present ring and then back to generation `first`, so that a consumer which finds one flag finds them all.
pub(super) fn set_evicted(
    path: &Path,
    first: u64,
    consumer: &str,
    is_evicted: bool,
) -> io::Result<()> {
    let set = |path: &Path| -> io::Result<u64> {
        let mut options = OpenOptions::new();
        let file = options
            .read(true)
            .write(true)
            .custom_flags(linux::O_NONBLOCK)
            .open(path)?;
        let header = Header::read(&file)?;
        if let Some(index) = header.find_consumer(consumer).filter(|_| header.is_ring()) {
            let [flag, count] = [ENTRY_EVICTED_FIELD, ENTRY_EVICTIONS_FIELD]
                .map(|field| field.of_consumer(index));
            file.write_all_at(&u32::from(is_evicted).to_le_bytes(), flag.1 as u64)?;
            if is_evicted && header.get(flag) == 0 {
                file.write_all_at(
                    &header.get(count).wrapping_add(1).to_le_bytes(),
                    count.1 as u64,
                )?;
            }
        }
        Ok(header.get(GENERATION_FIELD))
    };
    for generation in (first..set(path)?).rev() {
        let _ = set(&retired_path(path, generation));
    }
    Ok(())
}

pub(super) fn remove_retired(path: &Path) {
    // Up to one past the present ring, which a writer that died while replacing it leaves behind.
    for generation in 0..Header::peek(path).map_or(0, |header| header.get(GENERATION_FIELD) + 2)
    {
        let _ = fs::remove_file(retired_path(path, generation));
    }
}

impl End {
    pub(super) fn is_being_replaced(&self) -> bool {
        self.header.u32(REPLACED_FIELD).load(Acquire) != 0
    }

    /// Whether a newer ring has taken this one's place, so that nothing more will be written here.
    pub(super) fn is_retired(&self) -> bool {
        self.is_being_replaced() && self.pulse.has_lost_name()
    }

    /// What a consumer has yet to read of the rings before this one.
    pub(super) fn unread_before(&self, consumer: &str) -> u64 {
        let oldest = &self.oldest_generation;
        let mut unread = 0;
        for generation in oldest.get()..self.generation {
            match Header::peek(&retired_path(&self.pulse.path, generation)) {
                Some(header) => unread += header.unread_by(consumer),
                None if generation == oldest.get() => oldest.set(generation + 1),
                None => {}
            }
        }
        unread
    }

    /// What a reader has yet to read of the rings after this one.
    pub(super) fn unread_after(&self) -> u64 {
        let path = &self.pulse.path;
        let present = self
            .is_being_replaced()
            .then(|| Header::peek(path))
            .flatten();
        let Some(present) =
            present.filter(|header| header.get(GENERATION_FIELD) > self.generation)
        else {
            return 0;
        };
        if self.role != Role::Consumer {
            return present.end();
        }
        let between = self.generation + 1..present.get(GENERATION_FIELD);
        let retired =
            between.filter_map(|generation| Header::peek(&retired_path(path, generation)));
        let name = &self.names[self.index.get()];
        retired
            .chain([present])
            .map(|header| header.unread_by(name))
            .sum()
    }

    pub(super) fn come_back_to_later_rings(&self) {
        if self.role == Role::Consumer && self.is_being_replaced() {
            let name = &self.names[self.index.get()];
            let _ = set_evicted(&self.pulse.path, self.generation + 1, name, false);
        }
    }
}

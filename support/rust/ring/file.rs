//! Finding, creating, checking and locking a ring's file.

use super::format::*;
use super::records::{Code, Error, Result};
use super::{linux, Options, Spec};
use std::fs::{File, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{FileExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

pub(super) fn failed<'a>(spec: &'a Spec, action: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Error + 'a {
    move |cause| {
        let code = match cause.raw_os_error() {
            Some(linux::ENOENT) => Code::RingNotFound,
            Some(linux::EACCES | linux::EPERM | linux::EROFS) => Code::PermissionDenied,
            Some(linux::ENOSPC | linux::EDQUOT | linux::EFBIG) => Code::NoSpace,
            _ => Code::SystemError,
        };
        Error { code, ..error!(spec, SystemError, "cannot {action} {}: {cause}", path.display()) }
    }
}

pub(super) fn locate(spec: &Spec, options: &Options) -> Result<PathBuf> {
    let place = match (options.name.as_deref(), options.path.as_deref()) {
        (None, None) => (spec.name, spec.path.map(Path::new)),
        given => given,
    };
    match place {
        (None, Some(path)) => Ok(path.into()),
        (Some(name), None) => {
            let file = name.strip_prefix('/').unwrap_or(name);
            if matches!(file, "" | "." | "..") || file.contains(['/', '\0']) {
                return Err(error!(spec, InvalidArgument, "expected a name such as /ticks, found {name:?}"));
            }
            Ok(Path::new("/dev/shm").join(file))
        }
        _ => Err(error!(spec, InvalidArgument, "give either a `name` or a `path`")),
    }
}

/// Builds the ring unnamed, so that it appears whole. Losing the name to another creator is no error.
pub(super) fn create(spec: &Spec, path: &Path, capacity: u64, mode: u32) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or_else(|| Path::new("."));
    let file = OpenOptions::new().read(true).write(true).custom_flags(linux::O_TMPFILE).mode(0o600).open(folder)?;
    // Reserving the pages makes a full disk an error now, and not a SIGBUS later.
    linux::reserve(&file, spec.data_at() + capacity * spec.unit())?;
    file.set_permissions(Permissions::from_mode(mode))?;
    let sizes =
        [(DATA_AT, spec.data_at()), (SCHEMA_LENGTH, spec.schema.len() as u64), (spec.capacity_field(), capacity)];
    for (Field(_, offset, size), value) in IDENTITY.into_iter().chain(spec.protocol()).chain(sizes) {
        file.write_all_at(&value.to_le_bytes()[..size], offset as u64)?;
    }
    file.write_all_at(spec.schema.as_bytes(), SCHEMA_AT)?;
    match linux::link(&file, path) {
        Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        result => result,
    }
}

pub(super) fn new_capacity(spec: &Spec, options: &Options) -> Result<u64> {
    let (given, default, expected) = if spec.has_slots() {
        (options.slot_count, 1024, "a `slot_count` that a file can hold")
    } else {
        (options.buffer_size, 1 << 20, "a `buffer_size` that is a multiple of 8 and holds a record")
    };
    match given.or(spec.capacity).unwrap_or(default) {
        capacity if spec.is_capacity(capacity) => Ok(capacity),
        capacity => Err(error!(spec, InvalidArgument, "expected {expected}, found {capacity}")),
    }
}

/// Gives the ring's capacity, if the file holds this topic's ring and all of it.
pub(super) fn check_header(spec: &Spec, path: &Path, file: &File, size: u64) -> Result<u64> {
    let place = path.display();
    if size < SCHEMA_AT {
        return Err(error!(spec, RingNotFound, "{place} is too short to be a ring"));
    }
    let mut header = [0; 56];
    file.read_exact_at(&mut header, 0).map_err(failed(spec, "read", path))?;
    let read = |Field(_, offset, size)| {
        header[offset..offset + size].iter().rfold(0, |value, &byte| (value << 8) | u64::from(byte))
    };
    let expect = |(field, expected): (Field, u64)| match read(field) {
        found if found == expected => Ok(()),
        found => Err(error!(spec, LayoutMismatch, "expected `{}` {expected:#X} in {place}, found {found:#X}", field.0)),
    };
    if read(MAGIC_FIELD) == 0 {
        return Err(error!(spec, RingNotFound, "{place} holds no ring yet"));
    }
    IDENTITY.into_iter().try_for_each(expect)?;
    if read(SCHEMA_LENGTH) > size - SCHEMA_AT {
        return Err(error!(spec, CorruptRing, "{place} ends inside its schema"));
    }
    // A little more than ours: enough to show that it is longer, and for `excerpt` to quote.
    let mut schema = vec![0; read(SCHEMA_LENGTH).min(spec.schema.len() as u64 + 24) as usize];
    file.read_exact_at(&mut schema, SCHEMA_AT).map_err(failed(spec, "read", path))?;
    if schema != spec.schema.as_bytes() {
        let same = schema.iter().zip(spec.schema.bytes()).take_while(|&(&found, own)| found == own).count();
        let (own, found) = (excerpt(spec.schema.as_bytes(), same), excerpt(&schema, same));
        return Err(error!(
            spec,
            LayoutMismatch, "{place} has another schema: expected ...{own}..., found ...{found}..."
        ));
    }
    spec.protocol().into_iter().try_for_each(expect)?;
    let (data_at, capacity) = (read(DATA_AT), read(spec.capacity_field()));
    if data_at != spec.data_at() || !spec.is_capacity(capacity) || data_at + capacity * spec.unit() > size {
        return Err(error!(
            spec,
            CorruptRing, "{place}, of {size} bytes, cannot hold a ring of {capacity} at offset {data_at}"
        ));
    }
    Ok(capacity)
}

/// The lock gets a descriptor of its own, because a mapping would keep it alive.
pub(super) fn take_lock(spec: &Spec, path: &Path, file: &File, writes: bool) -> Result<File> {
    let lock = OpenOptions::new().write(true).open(linux::same_file(file)).map_err(failed(spec, "lock", path))?;
    let cause = match linux::lock_byte(&lock, i64::from(!writes)) {
        Ok(()) => return Ok(lock),
        Err(cause) => cause,
    };
    Err(match cause.raw_os_error() {
        Some(linux::EAGAIN | linux::EACCES) => {
            error!(spec, RingBusy, "{} already has a {}", path.display(), if writes { "writer" } else { "consumer" })
        }
        _ => failed(spec, "lock", path)(cause),
    })
}

/// The text around `at` in a schema that may hold any bytes.
fn excerpt(schema: &[u8], at: usize) -> String {
    let printable = |&byte: &u8| if matches!(byte, b' '..=b'~') { byte as char } else { '?' };
    schema[at.saturating_sub(48)..].iter().take(72).map(printable).collect()
}

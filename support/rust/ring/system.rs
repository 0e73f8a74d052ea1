//! The files of rings and tables.

use super::linux;
use super::records::{Code, Error, Result};
use std::fmt::Display;
use std::fs::{self, File, Metadata, OpenOptions, Permissions};
use std::os::unix::fs::{fchown, FileExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;
use std::{env, io, process};

pub(super) fn failed<'a>(
    subject: &'a impl Display,
    action: &'a str,
    path: &'a Path,
) -> impl Fn(io::Error) -> Error + 'a {
    move |cause| {
        let code = match cause.raw_os_error() {
            Some(linux::ENOENT) => Code::RingNotFound,
            Some(linux::EACCES | linux::EPERM | linux::EROFS) => Code::PermissionDenied,
            Some(linux::ENOSPC | linux::EDQUOT | linux::EFBIG) => Code::NoSpace,
            _ => Code::SystemError,
        };
        Error {
            code,
            ..error!(
                subject,
                SystemError,
                "cannot {action} {}: {cause}",
                path.display()
            )
        }
    }
}

/// The path for a name or a path: the one that was `given`, or else the one that the schema has `stated`.
pub(super) fn find(
    subject: &impl Display,
    given: (Option<&str>, Option<&Path>),
    stated: (Option<&str>, Option<&str>),
) -> Result<PathBuf> {
    let place = match given {
        (None, None) => (stated.0, stated.1.map(Path::new)),
        _ => given,
    };
    match place {
        (None, Some(path)) if path.is_absolute() => Ok(path.into()),
        // An absolute path still names the file after the program has changed its directory.
        (None, Some(path)) => Ok(env::current_dir()
            .map_err(failed(subject, "locate", path))?
            .join(path)),
        (Some(name), None) => {
            let file = name.strip_prefix('/').unwrap_or(name);
            if matches!(file, "" | "." | "..") || file.contains(['/', '\0']) {
                return Err(error!(
                    subject,
                    InvalidArgument, "expected a name such as /ticks, found {name:?}"
                ));
            }
            Ok(Path::new("/dev/shm").join(file))
        }
        _ => Err(error!(
            subject,
            InvalidArgument, "give either a `name` or a `path`"
        )),
    }
}

/// A new file in the folder: unnamed, or where the file system cannot do that, under the name that comes with it.
fn open_draft(folder: &Path) -> io::Result<(File, Option<PathBuf>)> {
    let mut options = OpenOptions::new();
    options.read(true).write(true).mode(0o600);
    match options.clone().custom_flags(linux::O_TMPFILE).open(folder) {
        Err(cause)
            if matches!(
                cause.raw_os_error(),
                Some(linux::EOPNOTSUPP | linux::EISDIR)
            ) =>
        {
            let time = UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
            let path = folder.join(format!(".layoutgen-{:x}-{time:x}", process::id()));
            Ok((options.create_new(true).open(&path)?, Some(path)))
        }
        result => Ok((result?, None)),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Rights {
    pub mode: u32,
    /// A user and a group, unless the file is to be this process's own.
    pub owner: Option<(u32, u32)>,
}

impl Rights {
    pub(super) fn of(mode: u32) -> Self {
        Self { mode, owner: None }
    }

    /// Only root can give a file away. Its group is needed only if the mode tells that apart from everyone else.
    fn grant(self, file: &File) -> io::Result<()> {
        if let Some((user, group)) = self.owner {
            let given = fchown(file, Some(user), Some(group))
                .or_else(|_| fchown(file, None, Some(group)));
            if ((self.mode >> 3) ^ self.mode) & 7 != 0 {
                given?;
            }
        }
        file.set_permissions(Permissions::from_mode(self.mode))
    }
}

/// Builds a file and only then names it, so that it appears whole. The schema follows the header.
/// Losing the name to another creator is no error.
pub(super) fn create_whole(
    path: &Path,
    size: u64,
    rights: Rights,
    header: &[u8],
    schema: &str,
) -> io::Result<()> {
    let (file, draft) = open_draft(path.parent().unwrap_or(path))?;
    // Reserving the pages makes a full disk an error now, and not a SIGBUS later.
    let result = linux::reserve(&file, size)
        .and_then(|()| rights.grant(&file))
        .and_then(|()| file.write_all_at(header, 0))
        .and_then(|()| file.write_all_at(schema.as_bytes(), header.len() as u64))
        .and_then(|()| linux::link(&file, path));
    let _ = draft.map(fs::remove_file);
    match result {
        Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        result => result,
    }
}

/// Opens a regular file. If it is missing, `create` gets the chance to make it.
pub(super) fn open_file(
    subject: &impl Display,
    path: &Path,
    writable: bool,
    create: Option<impl FnOnce() -> Result<()>>,
) -> Result<(File, Metadata)> {
    let mut options = OpenOptions::new();
    options
        .read(true)
        .write(writable)
        .custom_flags(linux::O_NONBLOCK);
    let file = match (options.open(path), create) {
        (Err(cause), Some(create)) if cause.kind() == io::ErrorKind::NotFound => {
            create()?;
            options.open(path)
        }
        (result, _) => result,
    };
    let file = file.map_err(failed(subject, "open", path))?;
    let about = file.metadata().map_err(failed(subject, "examine", path))?;
    if !about.is_file() {
        return Err(error!(
            subject,
            InvalidArgument,
            "{} is not a file",
            path.display()
        ));
    }
    Ok((file, about))
}

/// It is no error if the file is not there.
pub(super) fn remove_file(subject: &impl Display, path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result.map_err(failed(subject, "remove", path)),
    }
}

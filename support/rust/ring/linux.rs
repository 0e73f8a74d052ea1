//! System calls, through the C library that `std` links anyway.

use super::format::Words;
use std::ffi::{c_char, c_int, c_long, c_void, CString};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::io::AsRawFd;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering::Release};
use std::time::Duration;
use std::{io, ptr};

/// As large as any C library's `sigset_t`.
type Signals = [u64; 16];

// The program may declare these too, with types of its own.
#[allow(clashing_extern_declarations)]
unsafe extern "C" {
    fn fcntl(file: c_int, command: c_int, ...) -> c_int;
    fn linkat(
        at: c_int,
        from: *const c_char,
        to_at: c_int,
        to: *const c_char,
        flags: c_int,
    ) -> c_int;
    fn mmap(
        at: *mut c_void,
        size: usize,
        access: c_int,
        flags: c_int,
        file: c_int,
        offset: i64,
    ) -> *mut c_void;
    fn munmap(at: *mut c_void, size: usize) -> c_int;
    safe fn posix_fallocate(file: c_int, offset: i64, size: i64) -> c_int;
    fn pthread_sigmask(how: c_int, mask: *const Signals, previous: *mut Signals) -> c_int;
    fn syscall(number: c_long, ...) -> c_long;
}

const fn by_target(x86_64: i32, arm64: i32) -> i32 {
    if cfg!(target_arch = "x86_64") {
        x86_64
    } else {
        arm64
    }
}

const AT_FDCWD: c_int = -100;
const AT_SYMLINK_FOLLOW: c_int = 0x400;
const F_OFD_SETLK: c_int = 37;
const F_WRLCK: i16 = 1;
const F_UNLCK: i16 = 2;
const FUTEX_WAIT: c_long = 0;
const FUTEX_WAKE: c_long = 1;
const MAP_SHARED: c_int = 1;
const MAP_POPULATE: c_int = 0x8000;
const PROT_READ: c_int = 1;
const PROT_WRITE: c_int = 2;
const SIG_SETMASK: c_int = 2;
const SYS_FUTEX: c_long = by_target(202, 98) as c_long;

pub const O_NONBLOCK: i32 = 0o4000;
pub const O_TMPFILE: i32 = by_target(0o20200000, 0o20040000);

pub const EPERM: i32 = 1;
pub const ENOENT: i32 = 2;
pub const EINTR: i32 = 4;
pub const EAGAIN: i32 = 11;
pub const EACCES: i32 = 13;
pub const EISDIR: i32 = 21;
pub const EFBIG: i32 = 27;
pub const ENOSPC: i32 = 28;
pub const EROFS: i32 = 30;
pub const EOPNOTSUPP: i32 = 95;
pub const EDQUOT: i32 = 122;

/// For a call that gives -1 and sets `errno` when it fails.
fn checked(result: c_int) -> io::Result<()> {
    match result {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

pub fn same_file(file: &File) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

/// Sets a file's size, and sets its pages aside where the file system can.
pub fn reserve(file: &File, size: u64) -> io::Result<()> {
    loop {
        match posix_fallocate(file.as_raw_fd(), 0, size as i64) {
            0 => return Ok(()),
            EINTR => {}
            EOPNOTSUPP => return file.set_len(size),
            cause => return Err(io::Error::from_raw_os_error(cause)),
        }
    }
}

/// Names an unnamed file.
pub fn link(file: &File, path: &Path) -> io::Result<()> {
    let from = CString::new(same_file(file))?;
    let to = CString::new(path.as_os_str().as_bytes())?;
    // SAFETY: both strings outlive the call.
    checked(unsafe {
        linkat(
            AT_FDCWD,
            from.as_ptr(),
            AT_FDCWD,
            to.as_ptr(),
            AT_SYMLINK_FOLLOW,
        )
    })
}

/// Takes or gives up the lock on one byte. It lasts no longer than the descriptor.
pub fn set_lock(file: &File, offset: u64, is_held: bool) -> io::Result<()> {
    #[repr(C)]
    struct Flock {
        kind: i16,
        whence: i16,
        start: i64,
        length: i64,
        pid: i32,
    }

    let kind = if is_held { F_WRLCK } else { F_UNLCK };
    let range = Flock {
        kind,
        whence: 0,
        start: offset as i64,
        length: 1,
        pid: 0,
    };
    // SAFETY: the range outlives the call.
    checked(unsafe { fcntl(file.as_raw_fd(), F_OFD_SETLK, &raw const range) })
}

/// Sleeps while the word holds the value.
pub fn sleep_on(word: &AtomicU32, value: u32, span: Duration) {
    let span = [span.as_secs() as i64, i64::from(span.subsec_nanos())];
    // SAFETY: the word and the span outlive the call.
    unsafe {
        syscall(
            SYS_FUTEX,
            word.as_ptr(),
            FUTEX_WAIT,
            c_long::from(value),
            span.as_ptr(),
        )
    };
}

pub fn wake_all(word: &AtomicU32) {
    // SAFETY: the word outlives the call.
    unsafe { syscall(SYS_FUTEX, word.as_ptr(), FUTEX_WAKE, c_long::from(i32::MAX)) };
}

#[cold]
pub fn wake_readers(waiter: &AtomicU32) {
    waiter.store(0, Release);
    wake_all(waiter);
}

/// A thread that `body` starts inherits the blocked signals.
pub fn without_signals<R>(body: impl FnOnce() -> R) -> R {
    let mut previous = [0; 16];
    // SAFETY: the masks outlive the call.
    unsafe { pthread_sigmask(SIG_SETMASK, &[u64::MAX; 16], &mut previous) };
    let result = body();
    // SAFETY: likewise.
    unsafe { pthread_sigmask(SIG_SETMASK, &previous, ptr::null_mut()) };
    result
}

pub(super) struct Mapping {
    pub header: Words,
    size: usize,
}

// SAFETY: the memory is shared with other processes anyway, and the protocol says who may touch what.
unsafe impl Send for Mapping {}
unsafe impl Sync for Mapping {}

impl Mapping {
    pub fn new(file: &File, size: usize, writable: bool, prefault: bool) -> io::Result<Self> {
        let access = PROT_READ | if writable { PROT_WRITE } else { 0 };
        let flags = MAP_SHARED | if prefault { MAP_POPULATE } else { 0 };
        // SAFETY: the kernel picks the address, so nothing is replaced.
        let start = unsafe { mmap(ptr::null_mut(), size, access, flags, file.as_raw_fd(), 0) };
        if start as isize == -1 {
            return Err(io::Error::last_os_error());
        }
        Ok(Self {
            header: Words(start.cast()),
            size,
        })
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: nothing borrows the mapping any more.
        unsafe { munmap(self.header.0.cast(), self.size) };
    }
}

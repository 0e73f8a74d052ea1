//! System calls, through the C library that `std` links anyway.

use super::format::Words;
use std::ffi::{c_char, c_int, c_long, c_void, CString};
use std::fs::File;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::io::AsRawFd;
use std::path::Path;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicI32, AtomicU32};
use std::time::Duration;
use std::{io, ptr};

/// As large as any C library's `sigset_t`.
type Signals = [u64; 16];
type Handler = extern "C" fn();
type Body = unsafe extern "C" fn(*mut c_void) -> *mut c_void;

// The program may declare these too, with types of its own.
#[allow(clashing_extern_declarations)]
unsafe extern "C" {
    fn close(file: c_int) -> c_int;
    fn fcntl(file: c_int, command: c_int, ...) -> c_int;
    safe fn getsid(process: c_int) -> c_int;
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
    fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    safe fn posix_fallocate(file: c_int, offset: i64, size: i64) -> c_int;
    safe fn pthread_atfork(before: Handler, in_parent: Handler, in_child: Handler) -> c_int;
    fn pthread_create(
        thread: *mut usize,
        options: *const c_void,
        body: Body,
        argument: *mut c_void,
    ) -> c_int;
    fn pthread_join(thread: usize, result: *mut *mut c_void) -> c_int;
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
const F_OFD_GETLK: c_int = 36;
const F_OFD_SETLK: c_int = 37;
const F_WRLCK: i16 = 1;
const F_UNLCK: i16 = 2;
const FUTEX_WAIT: c_long = 0;
const FUTEX_WAKE: c_long = 1;
const MAP_SHARED: c_int = 1;
const MAP_POPULATE: c_int = 0x8000;
const O_WRONLY: c_int = 1;
const O_CLOEXEC: c_int = 0o2000000;
const PROT_READ: c_int = 1;
const PROT_WRITE: c_int = 2;
const SIG_SETMASK: c_int = 2;
const SYS_FUTEX: c_long = by_target(202, 98) as c_long;

pub const O_NONBLOCK: i32 = 0o4000;
pub const O_TMPFILE: i32 = by_target(0o20200000, 0o20040000);

pub const EPERM: i32 = 1;
pub const ENOENT: i32 = 2;
pub const EINTR: i32 = 4;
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

/// A path to an open file. It allocates nothing, since a child may find the allocator locked.
fn same_file(file: c_int) -> [u8; 32] {
    let mut path = [0; 32];
    let _ = write!(&mut path[..], "/proc/self/fd/{file}");
    path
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
    let from = same_file(file.as_raw_fd());
    let to = CString::new(path.as_os_str().as_bytes())?;
    // SAFETY: both strings outlive the call.
    checked(unsafe {
        linkat(
            AT_FDCWD,
            from.as_ptr().cast(),
            AT_FDCWD,
            to.as_ptr(),
            AT_SYMLINK_FOLLOW,
        )
    })
}

/// Its kind, whence, start, length and process.
#[repr(C)]
struct Flock(i16, i16, i64, i64, i32);

/// Whether anyone holds the lock on this byte of a file.
pub fn is_locked(path: &Path, at: u64) -> bool {
    let file = File::options()
        .read(true)
        .custom_flags(O_NONBLOCK)
        .open(path);
    let mut range = Flock(F_WRLCK, 0, at as i64, 1, 0);
    // SAFETY: the range outlives the call.
    let ask = |file: File| unsafe { fcntl(file.as_raw_fd(), F_OFD_GETLK, &raw mut range) } == 0;
    file.is_ok_and(ask) && range.0 != F_UNLCK
}

/// Locks get a descriptor of their own, because a mapping would keep them alive. A negative one is why there is none.
pub struct Lock(AtomicI32);

impl Lock {
    fn reopen(file: c_int) -> c_int {
        // SAFETY: the path ends in a NUL, and outlives the call.
        match unsafe { open(same_file(file).as_ptr().cast(), O_WRONLY | O_CLOEXEC) } {
            -1 => -io::Error::last_os_error().raw_os_error().unwrap_or(EPERM),
            reopened => reopened,
        }
    }

    pub fn on(file: &File) -> Self {
        Self(Self::reopen(file.as_raw_fd()).into())
    }

    /// Exchanges the descriptor for one that shares no locks with it.
    pub fn renew(&self) {
        let shared = self.0.load(Relaxed);
        if shared >= 0 {
            drop(Self(self.0.swap(Self::reopen(shared), Relaxed).into()));
        }
    }

    /// Takes or gives up the lock on one byte. If another has it, the error is `WouldBlock`.
    pub fn set(&self, at: u64, is_held: bool) -> io::Result<()> {
        self.control(if is_held { F_WRLCK } else { F_UNLCK }, at as i64, 1)
    }

    pub fn clear(&self) {
        let _ = self.control(F_UNLCK, 0, 0);
    }

    fn control(&self, kind: i16, start: i64, length: i64) -> io::Result<()> {
        let (file, range) = (self.0.load(Relaxed), Flock(kind, 0, start, length, 0));
        if file < 0 {
            return Err(io::Error::from_raw_os_error(-file));
        }
        // SAFETY: the range outlives the call.
        checked(unsafe { fcntl(file, F_OFD_SETLK, &raw const range) })
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let file = *self.0.get_mut();
        if file >= 0 {
            // SAFETY: the descriptor is this lock's alone.
            unsafe { close(file) };
        }
    }
}

pub fn session() -> i32 {
    getsid(0)
}

pub fn watch_forks(before: Handler, in_parent: Handler, in_child: Handler) {
    pthread_atfork(before, in_parent, in_child);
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

/// Starts a thread on which no signal lands. It is none of `std`'s, whose locks a child may find held.
///
/// # Safety
/// The argument suits the body until the thread is joined.
pub unsafe fn start_thread(body: Body, argument: *mut c_void) -> io::Result<usize> {
    let (mut thread, mut previous) = (0, [0; 16]);
    // SAFETY: the masks outlive the calls.
    let failure = unsafe {
        pthread_sigmask(SIG_SETMASK, &[u64::MAX; 16], &mut previous);
        let failure = pthread_create(&mut thread, ptr::null(), body, argument);
        pthread_sigmask(SIG_SETMASK, &previous, ptr::null_mut());
        failure
    };
    match failure {
        0 => Ok(thread),
        cause => Err(io::Error::from_raw_os_error(cause)),
    }
}

/// # Safety
/// This process started the thread, and has not joined it.
pub unsafe fn join_thread(thread: usize) {
    // SAFETY: the caller says so.
    unsafe { pthread_join(thread, ptr::null_mut()) };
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

//! Atomic fields, for generated code. They go by pointers, since others change a shared record at any time.

use super::{load, store, Plain};
use std::mem::size_of;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64, AtomicU8};

/// # Safety
/// The record has a `T` of 1, 2, 4 or 8 bytes at that offset, whose address is a multiple of that size.
#[doc(hidden)]
#[inline]
pub unsafe fn acquire_field<T: Plain>(record: *const u8, offset: usize) -> T {
    let at = record.wrapping_add(offset);
    // SAFETY: the caller's promise.
    let bits = unsafe {
        match size_of::<T>() {
            1 => u64::from((*at.cast::<AtomicU8>()).load(Acquire)),
            2 => u64::from((*at.cast::<AtomicU16>()).load(Acquire)),
            4 => u64::from((*at.cast::<AtomicU32>()).load(Acquire)),
            _ => (*at.cast::<AtomicU64>()).load(Acquire),
        }
    };
    load(&bits.to_le_bytes(), 0)
}

/// # Safety
/// As for `acquire_field`, and it may be written.
#[doc(hidden)]
#[inline]
pub unsafe fn release_field<T: Plain>(record: *mut u8, offset: usize, value: T) {
    let at = record.wrapping_add(offset);
    let mut bytes = [0; 8];
    store(&mut bytes, 0, &value);
    let bits = u64::from_le_bytes(bytes);
    // SAFETY: the caller's promise.
    unsafe {
        match size_of::<T>() {
            1 => (*at.cast::<AtomicU8>()).store(bits as u8, Release),
            2 => (*at.cast::<AtomicU16>()).store(bits as u16, Release),
            4 => (*at.cast::<AtomicU32>()).store(bits as u32, Release),
            _ => (*at.cast::<AtomicU64>()).store(bits, Release),
        }
    }
}

//! Usage: ticks-producer PATH CAPACITY [START]
//!
//! The Rust twin of ticks-producer.c: the same arguments, input, output and ticks.

use std::fs::OpenOptions;
use std::io::{self, BufRead};
use std::os::fd::AsRawFd;
use std::sync::atomic::{fence, AtomicU64, Ordering::Release};
use std::{env, mem, ptr};

const MAGIC: u64 = 0x5249_4E47_464D_5431;
const DATA_AT: usize = 128;
const PAD_LENGTH: u32 = u32::MAX;
const STRIDE: u64 = (4 + mem::size_of::<Tick>() as u64).next_multiple_of(8);
const SYMBOLS: [&[u8; 8]; 5] = [b"AAPL\0\0\0\0", b"MSFT\0\0\0\0", b"BRK.B\0\0\0", b"NVDA\0\0\0\0", b"ABCDEFGH"];

extern "C" {
    fn mmap(address: *mut u8, length: usize, protection: i32, flags: i32, fd: i32, offset: i64) -> *mut u8;
}
const PROT_READ_WRITE: i32 = 3;
const MAP_SHARED: i32 = 1;

#[repr(C)]
struct Tick {
    id: u64,
    price: f64,
    qty: u32,
    side: u8,
    symbol: [u8; 8],
}

impl Tick {
    fn numbered(n: u64) -> Self {
        Tick {
            id: n,
            price: 100.0 + (n % 1000) as f64 / 4.0,
            qty: (n as u32).wrapping_mul(2_654_435_761),
            side: (n % 2) as u8,
            symbol: *SYMBOLS[(n % 5) as usize],
        }
    }
}

struct Ring {
    base: *mut u8,
    capacity: u64,
    position: u64,
}

impl Ring {
    fn create(path: &str, capacity: u64, start: u64) -> io::Result<Self> {
        let size = DATA_AT + capacity as usize;
        let file = OpenOptions::new().read(true).write(true).create(true).truncate(true).open(path)?;
        file.set_len(size as u64)?;
        let base = unsafe { mmap(ptr::null_mut(), size, PROT_READ_WRITE, MAP_SHARED, file.as_raw_fd(), 0) };
        if base as isize == -1 {
            return Err(io::Error::last_os_error());
        }
        let mut ring = Ring { base, capacity, position: 0 };
        ring.put(8, 1u32);
        ring.put(12, capacity as u32);
        ring.advance(start);
        ring.word(0).store(MAGIC, Release);
        Ok(ring)
    }

    fn word(&self, offset: usize) -> &AtomicU64 {
        unsafe { &*self.base.add(offset).cast() }
    }

    fn put<T>(&mut self, offset: usize, value: T) {
        assert!(offset + mem::size_of::<T>() <= DATA_AT + self.capacity as usize);
        unsafe { self.base.add(offset).cast::<T>().write_unaligned(value) }
    }

    fn advance(&mut self, bytes: u64) {
        self.position += bytes;
        self.word(64).store(self.position, Release);
        // Readers judge from the cursor what is being overwritten, so no later write may overtake it.
        fence(Release);
    }

    fn push(&mut self, tick: Tick) {
        let mut index = self.position % self.capacity;
        if self.capacity - index < STRIDE {
            self.put(DATA_AT + index as usize, PAD_LENGTH);
            self.advance(self.capacity - index);
            index = 0;
        }
        self.put(DATA_AT + index as usize, mem::size_of::<Tick>() as u32);
        self.put(DATA_AT + index as usize + 4, tick);
        self.advance(STRIDE);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<String> = env::args().collect();
    if args.len() < 3 {
        return Err("usage: ticks-producer PATH CAPACITY [START]".into());
    }
    let start = args.get(3).map_or(Ok(0), |text| text.parse())?;
    let mut ring = Ring::create(&args[1], args[2].parse()?, start)?;
    println!("ready");

    let mut written = 0;
    for line in io::stdin().lock().lines() {
        for _ in 0..line?.trim().parse::<u64>()? {
            ring.push(Tick::numbered(written));
            written += 1;
        }
    }
    println!("wrote {written} up to {}", ring.position);
    Ok(())
}

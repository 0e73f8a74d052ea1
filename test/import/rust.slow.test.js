import { expect, test } from "vitest";
import { parse } from "yaml";
import { generate } from "../support/generate.js";
import { start } from "../support/processes.js";
import { scratchRing } from "../support/scratch.js";
import { requireTools } from "../support/tools.js";
import { answered, COUNT, expectEveryTick } from "./support/rings.js";
import { project } from "./support/samples.js";

const QUEUE = `use std::{cell::UnsafeCell, mem::MaybeUninit, sync::atomic::{AtomicUsize, Ordering::*}};
#[repr(align(128))] struct CachePadded<T> { value: T }
#[repr(C)] pub struct Ring<T, const N: usize> {
    head: CachePadded<AtomicUsize>,
    tail: CachePadded<AtomicUsize>,
    slots: [UnsafeCell<MaybeUninit<T>>; N],
}
impl<T, const N: usize> Ring<T, N> {
    pub fn push(&self, value: T) {
        let head = self.head.value.load(Relaxed);
        while head - self.tail.value.load(Acquire) == N { std::thread::sleep(std::time::Duration::from_micros(50)) }
        unsafe { (*self.slots[head % N].get()).write(value) };
        self.head.value.store(head + 1, Release);
    }
    pub fn pop(&self) -> Option<T> {
        let tail = self.tail.value.load(Relaxed);
        if tail == self.head.value.load(Acquire) { return None }
        let value = unsafe { (*self.slots[tail % N].get()).assume_init_read() };
        self.tail.value.store(tail + 1, Release);
        Some(value)
    }
}`;

const MAIN = `mod queue;
use std::{fs::File, os::fd::AsRawFd};
#[repr(C, align(32))] struct Tick { id: u32, price: f64 }
type Ticks = queue::Ring<Tick, 64>;
extern "C" { fn mmap(at: usize, size: usize, protection: i32, flags: i32, fd: i32, offset: i64) -> *const u8; }
fn main() {
    let file = File::create_new(std::env::args().nth(1).unwrap()).unwrap();
    file.set_len(size_of::<Ticks>() as u64).unwrap();
    let ring = unsafe { &*(mmap(0, size_of::<Ticks>(), 3, 1, file.as_raw_fd(), 0) as *const Ticks) };
    for id in 0..${COUNT} { ring.push(Tick { id, price: id as f64 / 4.0 }) }
}`;

test.for([
  ["feed", "--ring", "Ring", "--published", "head", "--consumed", "tail"],
  [
    "main.rs",
    "--strict",
    "--ring",
    "Ticks",
    "--push",
    "ring.push(record)",
    "--pop",
    "ring.pop().map(|it| record = it)",
  ],
])("a Rust program's ring is read with one import of %s", async (call, context) => {
  requireTools(context, "rustc");
  const here = project({ "main.rs": MAIN, "queue.rs": QUEUE });
  const { name, path } = scratchRing();
  await here.exec("rustc", "-g", "-O", "--edition=2021", "main.rs", "-o", "feed");
  const { Ring } = await generate(answered(await here.import(call)));
  const running = start(here.path("feed"), [path]);
  await expectEveryTick(await Ring.openReader({ name, timeout: 60_000 }));
  await running.succeeded();
});

test("a layout that Rust does not promise, and a type that has no repr, are warned of", async (context) => {
  requireTools(context, "rustc");
  const here = project({ "lib.rs": "struct Loose { a: u8, b: u64, name: String, flag: Option<bool> }" });
  const { code, stderr } = await here.start(["import", "lib.rs"]).exited;
  expect(code).toBe(0);
  expect(stderr).toMatch(/Rust reordered the fields of Loose.*#\[repr\(C\)\]/);
  expect(stderr).toContain("Loose.name is kept as 24 bytes");
  expect(stderr).toContain("Loose.flag is kept as 1 byte: Option is an enum with no tag of its own");
});

test("a slice that ends a struct is a flexible array, even where one element would fit in its padding", async (context) => {
  requireTools(context, "rustc");
  const here = project({
    "lib.rs": `#[repr(C)] pub struct Padded { a: u64, b: u8, rest: [u16] }
      #[repr(C)] pub struct Celled { a: u32, rest: std::cell::UnsafeCell<[u64]> }
      #[repr(C)] pub struct Text { a: u8, rest: str }
      #[no_mangle] pub fn used(_: &Padded, _: *mut Celled, _: Box<Text>) {}`,
  });
  await here.exec("rustc", "-g", "--crate-type=lib", "--emit=obj", "lib.rs");
  for (const file of ["lib.rs", "lib.o"]) {
    expect(parse(await here.import([file, "--strict"])).records).toEqual({
      Padded: { packing: "c", fields: { a: "u64", b: "u8", rest: "u16[]" } },
      Celled: { packing: "c", fields: { a: "u32", rest: "u64[]" } },
      Text: { packing: "c", fields: { a: "u8", rest: "bytes[]" } },
    });
  }
});

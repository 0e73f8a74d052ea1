//! layoutgen's own ring and table formats. layoutgen copies this file beside its output: do not edit it.
//! The package's docs/ring-format.md and docs/table-format.md have the protocols, and docs/c-and-rust.md the API.

#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
compile_error!("layoutgen's rings need Linux on x86-64 or arm64");

pub use self::{end::End, reader::Reader, table::*, topic::*, writer::Writer};
use super::records;

macro_rules! error {
    ($subject:expr, $code:ident, $($message:tt)*) => {
        Error::new(Code::$code, format_args!("{}: {}", $subject, format_args!($($message)*)))
    };
}

/// Generated code names the stamp of the file that it was generated with.
macro_rules! check_stamp {
    (GENERATOR_PUTS_STAMP_HERE, $otherwise:literal) => {};
    ($other:literal, $otherwise:literal) => {
        compile_error!($otherwise);
    };
}
pub(crate) use check_stamp;

mod buffer;

mod claims;

mod compare;

mod consumers;

mod end;

mod file;

mod format;

mod generations;

mod json;

mod linux;

mod peers;

mod pulse;

mod reader;

mod retired;

mod system;

mod table;

mod table_format;

mod take_over;

mod topic;

mod upgrade;

mod waiting;

mod wake_up;

mod writer;

//! What layoutgen's generated Rust records build on. layoutgen copies this file beside its output: do not edit it.

#[cfg(target_endian = "big")]
compile_error!("layoutgen's structs need a little-endian target");

pub(crate) use self::macros::{codec_impls, enum_impls, flat_record};
pub use self::varint::*;
pub use self::{around::*, array::*, bits::*, checksum::*, codec::*, compound::*};
pub use self::{atomic::*, encoding::*, error::*, flat::*};
pub use self::{half::*, input::*, link::*, list::*, plain::*, sink::*, stored::*, text::*};

/// Generated code names the stamp of the file that it was generated with.
macro_rules! check_stamp {
    (GENERATOR_PUTS_STAMP_HERE, $otherwise:literal) => {};
    ($other:literal, $otherwise:literal) => {
        compile_error!($otherwise);
    };
}
pub(crate) use check_stamp;

mod around;

mod array;

mod atomic;

mod bits;

mod checksum;

mod codec;

mod compound;

mod encoding;

mod error;

mod flat;

mod half;

mod input;

mod link;

mod list;

#[allow(unused_macros)]
mod macros;

mod plain;

mod sink;

mod stored;

mod text;

mod varint;

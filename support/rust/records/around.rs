//! What a record is told by the records around it, for generated code.

use super::{Input, Sink};

/// The values that the next record or union names with `outer.`, in their order.
pub type Outer = [i64; 4];

#[derive(Clone, Copy)]
pub struct Around {
    /// The `position` at which the outermost record starts.
    pub(super) origin: usize,
    pub(super) outer: Outer,
}

/// A larger value stays larger than any that a schema compares it with.
#[inline]
fn saturated(value: i128) -> i64 {
    i64::try_from(value).unwrap_or(i64::MAX)
}

impl Input<'_> {
    #[inline]
    pub fn origin(&self) -> usize {
        self.1.origin
    }

    #[inline]
    pub fn tell(&mut self, index: usize, value: i128) {
        self.1.outer[index] = saturated(value);
    }

    #[inline]
    pub fn told(&self, index: usize) -> i128 {
        self.1.outer[index].into()
    }
}

impl Sink<'_> {
    #[inline]
    pub fn tell(&mut self, index: usize, value: i128) {
        self.outer[index] = saturated(value);
    }

    #[inline]
    pub fn told(&self, index: usize) -> i128 {
        self.outer[index].into()
    }
}

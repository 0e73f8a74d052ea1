//! Elements that vary in size.

use super::{Around, Input, Result};
use std::fmt;

/// Reads one element, given what the enclosing record says of it, such as its block length.
pub type ReadElement<'a, T> = fn(&mut Input<'a>, i128) -> Result<T>;

/// Elements that vary in size, and so are read in order. Make one from a slice with `into`.
#[derive(Clone, Copy)]
pub struct List<'a, T>(Content<'a, T>);

#[derive(Clone, Copy)]
enum Content<'a, T> {
    Items(&'a [T]),
    /// With `'a` in its argument, `read` would keep a list from standing for one of a shorter life.
    Encoded {
        bytes: &'a [u8],
        length: usize,
        given: i128,
        around: Around,
        read: ReadElement<'static, T>,
    },
}

/// Where a list ends.
#[derive(Clone, Copy)]
pub enum Ending {
    Count(i128),
    /// Up to the second number, the elements may take no bytes.
    Blocks(i128, i128),
    Mark(&'static [u8]),
    Rest,
}

impl<'a> Input<'a> {
    #[inline]
    fn has_more(&self, field: &str, ending: Ending, length: usize) -> Result<bool> {
        Ok(match ending {
            Ending::Count(count) | Ending::Blocks(count, _) => length < count as usize,
            Ending::Mark(mark) => self.peek(field, mark.len() as i128)? != mark,
            Ending::Rest => !self.0.is_empty(),
        })
    }

    /// Checks all the elements.
    #[inline]
    pub fn list<T>(
        &mut self,
        field: &str,
        ending: Ending,
        given: i128,
        read: ReadElement<'a, T>,
    ) -> Result<List<'a, T>> {
        let may_be_empty =
            matches!(ending, Ending::Blocks(count, most) if (0..=most).contains(&count));
        if let (Ending::Count(count) | Ending::Blocks(count, _), false) = (ending, may_be_empty)
        {
            // Each element takes a byte at least.
            self.peek(field, count)?;
        }
        let (all, around, mut length) = (self.0, self.1, 0);
        while self.has_more(field, ending, length)? {
            let start = self.position();
            self.1 = around;
            read(self, given)?;
            if !may_be_empty {
                self.check_progress(field, start)?;
            }
            length += 1;
        }
        let bytes = &all[..all.len() - self.0.len()];
        if let Ending::Mark(mark) = ending {
            self.take(field, mark.len() as i128)?;
        }
        // SAFETY: only a lifetime changes, and `read` is called on nothing but `bytes`.
        let read =
            unsafe { std::mem::transmute::<ReadElement<'a, T>, ReadElement<'static, T>>(read) };
        Ok(List(Content::Encoded {
            bytes,
            length,
            given,
            around,
            read,
        }))
    }
}

impl<'a, T: Copy> List<'a, T> {
    #[inline]
    pub fn len(&self) -> usize {
        match self.0 {
            Content::Items(items) => items.len(),
            Content::Encoded { length, .. } => length,
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn iter(&self) -> ListIter<'a, T> {
        ListIter(*self)
    }
}

pub struct ListIter<'a, T>(List<'a, T>);

impl<'a, T: Copy> Iterator for ListIter<'a, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        match &mut self.0 .0 {
            Content::Items(items) => {
                let (first, others) = items.split_first()?;
                *items = others;
                Some(*first)
            }
            Content::Encoded {
                bytes,
                length,
                given,
                around,
                read,
            } => {
                *length = length.checked_sub(1)?;
                // SAFETY: these are bytes of the lifetime that `read` was made for.
                let read = unsafe {
                    std::mem::transmute::<ReadElement<'static, T>, ReadElement<'a, T>>(*read)
                };
                let mut input = Input(bytes, *around);
                let element = read(&mut input, *given).ok();
                *bytes = input.0;
                element
            }
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl<T: Copy> ExactSizeIterator for ListIter<'_, T> {}

impl<'a, T: Copy> IntoIterator for List<'a, T> {
    type Item = T;
    type IntoIter = ListIter<'a, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        ListIter(self)
    }
}

impl<'a, T> From<&'a [T]> for List<'a, T> {
    #[inline]
    fn from(items: &'a [T]) -> Self {
        Self(Content::Items(items))
    }
}

impl<T> Default for List<'_, T> {
    fn default() -> Self {
        Self(Content::Items(&[]))
    }
}

impl<T: Copy + PartialEq> PartialEq for List<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<T: Copy + fmt::Debug> fmt::Debug for List<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}

//! The consumers' cursors.

use super::end::{End, Role};
use super::format::*;
use super::records::{Code, Error, Result};
use super::retired::set_evicted;
use super::system::failed;
use super::{linux, Spec};
use std::fs::OpenOptions;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::{fence, AtomicU64};

impl End {
    pub(super) fn has_names(&self) -> bool {
        !self.names[0].is_empty()
    }

    pub(super) fn consumed(&self, index: usize) -> &AtomicU64 {
        self.header.u64(ENTRY_CONSUMED_FIELD.of_consumer(index))
    }

    pub(super) fn is_evicted(&self, index: usize) -> bool {
        self.header
            .u32(ENTRY_EVICTED_FIELD.of_consumer(index))
            .load(Acquire)
            != 0
    }

    /// The cursor and the index of the slowest consumer that is not evicted.
    pub(super) fn slowest(&self) -> Option<(u64, usize)> {
        let cursors =
            (0..self.names.len()).map(|index| (self.consumed(index).load(Acquire), index));
        cursors.filter(|&(_, index)| !self.is_evicted(index)).min()
    }

    /// The oldest position that a writer must leave alone. With every consumer evicted, that is the oldest open claim.
    pub(super) fn tail(&self) -> u64 {
        match self.slowest() {
            Some((consumed, _)) => consumed,
            None if self.seat_count > 0 => self.frontier(0),
            None => self.position,
        }
    }

    /// How far the slowest consumer is behind this writer, or this reader behind the writer. Replaced rings count too.
    pub fn lag(&self) -> u64 {
        match self.role {
            _ if self.is_early => 0,
            Role::Writer if self.spec.overwrites() => 0,
            Role::Writer => {
                let names = self.names.iter().enumerate();
                let counted = names.filter(|&(index, _)| !self.is_evicted(index));
                let before = counted.map(|(_, name)| self.unread_before(name)).max();
                let behind = |(consumed, _)| self.position.saturating_sub(consumed);
                self.slowest().map_or(0, behind) + before.unwrap_or(0)
            }
            _ => {
                self.frontier(self.position).saturating_sub(self.position) + self.unread_after()
            }
        }
    }

    pub(super) fn release_to(&self, position: u64) {
        // An idle consumer must not keep taking the cache line from the writer.
        if self.role == Role::Consumer
            && self.own().is_ok()
            && self.consumed(self.index.get()).load(Acquire) != position
        {
            self.consumed(self.index.get()).store(position, Release);
        }
    }

    /// An evicted consumer that reads again holds writers up again. What it lost shows when it checks its copy.
    pub(super) fn come_back(&self) {
        if self.role == Role::Consumer && self.is_evicted(self.index.get()) {
            self.header
                .u32(ENTRY_EVICTED_FIELD.of_consumer(self.index.get()))
                .store(0, Release);
            fence(SeqCst);
            self.come_back_to_later_rings();
        }
    }

    /// Where others see how often and how much this reader has lost. Readers of an overwriting ring share theirs.
    fn loss_counts(&self) -> Option<[&AtomicU64; 2]> {
        let word = |field: Field| self.header.u64(field.of_consumer(self.index.get()));
        (self.role != Role::Observer).then(|| [ENTRY_LOSSES_FIELD, ENTRY_LOST_FIELD].map(word))
    }

    pub(super) fn share_loss(&self, amount: u64) {
        if let Some([losses, lost]) = self.loss_counts() {
            losses.fetch_add(1, Release);
            lost.fetch_add(amount, Release);
        }
    }

    /// A reader that goes on to the next ring brings along what it has lost since that inherited the counts.
    pub(super) fn carry_losses(&self, next: &Self) {
        if let (Some(from), Some(to)) = (self.loss_counts(), next.loss_counts()) {
            for (from, to) in from.into_iter().zip(to) {
                to.fetch_max(from.load(Acquire), Release);
            }
        }
    }

    /// Whether a writer can overwrite what this reader has yet to read. A consumer with a name can be evicted.
    pub(super) fn can_be_lapped(&self) -> bool {
        self.role != Role::Consumer || self.has_names()
    }
}

pub(super) fn find_consumer(
    spec: &Spec,
    path: &Path,
    names: &[String],
    name: &str,
) -> Result<usize> {
    names.iter().position(|other| other == name).ok_or_else(|| {
        let (place, names) = (path.display(), names.join(", "));
        let names = if names.is_empty() {
            "it names none"
        } else {
            &names
        };
        let name = if name.is_empty() { "none" } else { name };
        error!(
            spec,
            InvalidArgument,
            "expected the consumer to be one that {place} names ({names}), found {name}"
        )
    })
}

pub(super) fn evict(spec: &Spec, path: &Path, name: &str) -> Result<()> {
    let file = OpenOptions::new()
        .read(true)
        .write(true)
        .custom_flags(linux::O_NONBLOCK)
        .open(path);
    let file = file.map_err(failed(spec, "open", path))?;
    let header = Header::read(&file).ok().filter(Header::is_ring);
    let mut names = header
        .ok_or_else(|| error!(spec, LayoutMismatch, "{} is no ring", path.display()))?
        .names();
    // A consumer without a name reads in place, so nothing would tell it of a torn record.
    if names == [""] {
        names.clear();
    }
    find_consumer(spec, path, &names, name)?;
    set_evicted(path, 0, name, true).map_err(failed(spec, "write", path))
}

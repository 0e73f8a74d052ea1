//! Waiting for records.

use super::end::{End, Role};
use super::format::WAITER_FIELD;
use super::linux::sleep_on;
use super::records::{Code, Error, Result};
use super::waiting::Waiting;
use std::sync::atomic::fence;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

impl End {
    /// Of what has been written, or with many producers, claimed.
    pub(super) fn feed_end(&self) -> u64 {
        match self.seat_count {
            0 => self.frontier(0),
            _ => self.claimed(),
        }
    }

    /// Whether nothing lies beyond the position, not even an open claim.
    pub(super) fn is_at_end(&self) -> bool {
        self.is_early || self.position == self.feed_end()
    }

    fn has_news(&self) -> bool {
        let is_ending = self.is_shutdown() || self.is_orphaned();
        (!self.is_early && self.frontier(self.position) != self.position)
            || self.is_retired()
            || (is_ending && self.is_at_end())
    }

    pub(super) fn await_news(&self, waiting: &mut Waiting) -> Result<()> {
        let mut checked = Duration::ZERO;
        while !self.has_news() {
            let allowance = waiting.allowance();
            if allowance == Some(Duration::ZERO) {
                continue;
            }
            if allowance.is_none() || waiting.waited - checked >= Duration::from_millis(50) {
                checked = waiting.waited;
                self.beat_unless_threaded();
                if self.recover_claims() {
                    continue;
                }
                // The old ring's last records come first.
                if !waiting.timeout.is_zero() && self.pulse.has_lost_name() && self.is_at_end()
                {
                    return if self.is_retired() {
                        Ok(())
                    } else {
                        Err(self.reset())
                    };
                }
            }
            match allowance {
                None => {
                    return Err(error!(
                        self.spec,
                        Timeout, "no record came within {:?}", waiting.timeout
                    ))
                }
                Some(_) if self.options.spin => {}
                Some(_) if self.role == Role::Observer => waiting.nap(),
                Some(allowance) => self.sleep_until_woken(allowance),
            }
        }
        Ok(())
    }

    fn sleep_until_woken(&self, allowance: Duration) {
        // With a value of its own, a consumer does not take another's flag for the one that the writer has just cleared.
        let (waiter, flag) = (self.header.u32(WAITER_FIELD), self.index.get() as u32 + 1);
        waiter.store(flag, Relaxed);
        fence(SeqCst);
        // The writer has no fence between its store and its look at `waiter`, so it may just have missed us.
        let first = allowance.min(Duration::from_micros(200));
        for span in [first, allowance - first] {
            if !span.is_zero() && !self.has_news() {
                sleep_on(waiter, flag, span);
            }
        }
    }
}

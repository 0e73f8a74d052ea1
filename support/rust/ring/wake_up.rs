//! Waiting for records.

use super::end::{End, Role};
use super::linux::sleep_on;
use super::records::{Code, Error, Result};
use super::waiting::Waiting;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::sync::atomic::fence;
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::time::Duration;

impl End {
    fn has_news(&self) -> bool {
        self.header.published().load(Acquire) != self.position || self.is_shutdown()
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
                if self.pulse.is_none() {
                    self.heartbeat();
                }
                // The old ring's last records come first.
                if !waiting.timeout.is_zero() && self.is_replaced() && !self.has_news() {
                    return Err(error!(self.spec, RingReset, "{} is now another ring", self.path.display()));
                }
            }
            match allowance {
                None => return Err(error!(self.spec, Timeout, "no record came within {:?}", waiting.timeout)),
                Some(_) if self.options.spin => {}
                Some(_) if self.role == Role::Observer => waiting.nap(),
                Some(allowance) => self.sleep_until_woken(allowance),
            }
        }
        Ok(())
    }

    fn is_replaced(&self) -> bool {
        matches!(fs::metadata(&self.path), Ok(file) if (file.dev(), file.ino()) != self.file_id)
    }

    fn sleep_until_woken(&self, allowance: Duration) {
        self.header.waiter().store(1, Relaxed);
        fence(SeqCst);
        // The writer has no fence between its store and its look at `waiter`, so it may just have missed us.
        let first = allowance.min(Duration::from_micros(200));
        for span in [first, allowance - first] {
            if !span.is_zero() && !self.has_news() {
                sleep_on(self.header.waiter(), span);
            }
        }
    }
}

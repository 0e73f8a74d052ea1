//! Taking over an end that came through a fork.

use super::end::{End, Role};
use super::format::PUBLISHED_FIELD;
use super::records::{Code, Error, Result};
use super::system::failed;
use std::sync::atomic::Ordering::Acquire;

impl End {
    /// Whatever changes the ring for this end calls this first.
    #[inline]
    pub(super) fn own(&self) -> Result<()> {
        match self.pulse.is_inherited() {
            true => self.take_over(),
            false => Ok(()),
        }
    }

    #[cold]
    fn take_over(&self) -> Result<()> {
        if self.role == Role::Writer && self.seat_count > 0 {
            self.take_over_seat()?;
        } else {
            self.take_over_cursor()?;
        }
        let resumed = self.pulse.resume();
        self.announce(true);
        resumed.map_err(failed(self.spec, "start a heartbeat for", &self.pulse.path))
    }

    /// Any open claim is the parent's. A daemon waits for the parent's seat, and any other child takes the first that is free.
    fn take_over_seat(&self) -> Result<()> {
        if self.pulse.regain_lock(self.pulse.is_in_daemon()).is_err() {
            self.lock_writer()?;
        }
        self.limit.set(0);
        self.batched.set(0);
        self.sit_down();
        Ok(())
    }

    fn take_over_cursor(&self) -> Result<()> {
        let (holder, cursor) = match self.role {
            Role::Writer => ("a writer", self.header.u64(PUBLISHED_FIELD)),
            Role::Consumer => ("this consumer", self.consumed(self.index.get())),
            Role::Reader | Role::Observer => {
                let _ = self.pulse.regain_lock(false);
                return Ok(());
            }
        };
        let locked = self.pulse.regain_lock(true);
        locked.map_err(|cause| self.pulse.refusal(self.spec, holder, cause))?;
        if cursor.load(Acquire) <= self.position {
            return Ok(());
        }
        self.pulse.unlock();
        Err(error!(
            self.spec,
            RingReset, "another process has used this end since the fork; open it again"
        ))
    }
}

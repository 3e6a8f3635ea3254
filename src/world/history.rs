//! Sorts the backend's replies by the history that they belong to, since a checkpoint or a rewind does not wait for them.
//!
//! Each checkpoint and rewind puts a mark among the replies, and the stretches between marks are numbered. A checkpoint
//! collects the replies that were on their way to the world as it stood, and gives them to the world that is rewound to it.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use crate::layout::Reply;

pub struct Inbox {
    stretches: BTreeSet<u64>,
    replies: Mutex<Vec<Reply>>,
    world: Arc<()>,
}

#[derive(Default)]
pub struct History {
    /// The stretch that new work falls in, and the one that replies are coming from.
    sending: u64,
    receiving: u64,
    /// Of the stretches between those, the ones that led to the world as it stands.
    own: BTreeSet<u64>,
    inboxes: Vec<Weak<Inbox>>,
    /// Only its address matters.
    world: Arc<()>,
}

impl History {
    /// Follows the backend's checkpoint.
    pub fn open_inbox(&mut self) -> Arc<Inbox> {
        self.own.insert(self.sending);
        self.sending += 1;
        let inbox =
            Arc::new(Inbox { stretches: self.own.clone(), replies: Mutex::default(), world: self.world.clone() });
        self.inboxes.push(Arc::downgrade(&inbox));
        inbox
    }

    pub fn has_opened(&self, inbox: &Inbox) -> bool {
        Arc::ptr_eq(&self.world, &inbox.world)
    }

    /// Follows the backend's rewind, and returns the replies that have come for the checkpoint since it was made.
    pub fn go_back_to(&mut self, inbox: &Inbox) -> Vec<Reply> {
        self.own = inbox.stretches.range(self.receiving..).copied().collect();
        self.sending += 1;
        inbox.replies.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Takes the next reply, and returns whether it is for the world as it stands.
    pub fn admits(&mut self, reply: &Reply) -> bool {
        if matches!(reply, Reply::Mark) {
            self.own.remove(&self.receiving);
            self.receiving += 1;
            self.inboxes
                .retain(|inbox| inbox.upgrade().is_some_and(|inbox| inbox.stretches.last() >= Some(&self.receiving)));
            return false;
        }
        for inbox in
            self.inboxes.iter().filter_map(Weak::upgrade).filter(|inbox| inbox.stretches.contains(&self.receiving))
        {
            inbox.replies.lock().unwrap_or_else(PoisonError::into_inner).push(reply.clone());
        }
        self.receiving == self.sending || self.own.contains(&self.receiving)
    }
}

//! One socket's bounded queue. The table fills it without ever waiting, and the socket takes all of it at once.

use std::{mem, sync::Mutex};

use rollbook_protocol::{limits, wire::Close};
use tokio::sync::Notify;
use tokio_tungstenite::tungstenite::Utf8Bytes;

use crate::guard::locked;

#[derive(Default)]
pub struct Outbox {
    queue: Mutex<Queue>,
    changed: Notify,
}

#[derive(Default)]
pub struct Queue {
    pub frames: Vec<Utf8Bytes>,
    bytes: usize,
    /// How many of the frames answer one of the socket's own.
    pub answers: usize,
    /// Nothing is queued after this is set.
    pub close: Option<Close>,
}

impl Outbox {
    pub fn send<'a>(&self, frames: impl IntoIterator<Item = &'a Utf8Bytes>) {
        self.change(|queue| {
            for frame in frames {
                queue.push(frame.clone());
            }
        });
    }

    pub fn answer(&self, frame: Utf8Bytes) {
        self.change(|queue| {
            queue.push(frame);
            queue.answers += 1;
        });
    }

    pub fn close(&self, why: Close) {
        self.change(|queue| queue.close = Some(why));
    }

    fn change(&self, change: impl FnOnce(&mut Queue)) {
        let mut queue = locked(&self.queue);
        if queue.close.is_none() {
            change(&mut queue);
            if queue.frames.len() > limits::QUEUED_FRAMES || queue.bytes > limits::QUEUED_BYTES {
                *queue = Queue { close: Some(Close::TooSlow), ..Queue::default() };
            }
            drop(queue);
            self.changed.notify_one();
        }
    }

    /// Waits for frames or a close, and takes them.
    pub async fn next(&self) -> Queue {
        self.wait_for(|queue| {
            let left = Queue { close: queue.close, ..Queue::default() };
            (queue.close.is_some() || !queue.frames.is_empty()).then(|| mem::replace(queue, left))
        })
        .await
    }

    pub async fn closed(&self) -> Close {
        self.wait_for(|queue| queue.close).await
    }

    async fn wait_for<T>(&self, mut found: impl FnMut(&mut Queue) -> Option<T>) -> T {
        loop {
            if let Some(found) = found(&mut locked(&self.queue)) {
                return found;
            }
            self.changed.notified().await;
        }
    }
}

impl Queue {
    fn push(&mut self, frame: Utf8Bytes) {
        self.bytes += frame.len();
        self.frames.push(frame);
    }
}

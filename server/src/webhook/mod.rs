//! Posting to a table's webhook. It follows the stored log from a task of its own, so play never waits for it.

mod discord;
mod news;

use std::{num::NonZeroU32, sync::Arc, time::Duration};

pub use discord::checked;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use rollbook_protocol::{
    ids::{Seq, TableId},
    limits,
    refusal::Decided,
    require,
};
use serde::{Deserialize, Serialize};
use tokio::{sync::watch, time::sleep};
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use self::discord::Reply;
use crate::{app::App, book::Book, live::Message};

/// The name of both the note and the lease.
const JOB: &str = "webhook";
/// With this burst, that is under Discord's 5 requests in 2 s, and under 30 messages a minute.
const GAP: Duration = Duration::from_millis(2_400);
const BURST: NonZeroU32 = NonZeroU32::new(4).unwrap();
/// Well within a lease's life.
const LOOK_AGAIN: Duration = Duration::from_secs(2);
const LONGEST_BACKOFF: Duration = Duration::from_secs(60);

/// It stops when dropped, and its successor carries on from the note.
pub struct Courier {
    latest: watch::Sender<Book>,
    _task: AbortOnDropHandle<()>,
}

impl Courier {
    pub fn start(app: &Arc<App>, book: &Book) -> Self {
        let (latest, books) = watch::channel(book.clone());
        let pace = RateLimiter::direct(Quota::with_period(GAP).expect("the gap is not zero").allow_burst(BURST));
        let round = Round { app: app.clone(), table: book.whole().table, books, pace, note: None, told: None };
        Self { latest, _task: AbortOnDropHandle::new(tokio::spawn(round.run().in_current_span())) }
    }

    pub fn follow(&self, book: &Book) {
        self.latest.send_replace(book.clone());
    }
}

/// Kept in the store, so that a restart, or another node, neither skips nor repeats.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Progress {
    /// The entry that set the webhook that this is about.
    set_at: Seq,
    posted: Seq,
    /// What the GM is told.
    trouble: Option<String>,
    gone: bool,
}

struct Round {
    app: Arc<App>,
    table: TableId,
    books: watch::Receiver<Book>,
    pace: DefaultDirectRateLimiter,
    /// As last read or written.
    note: Option<String>,
    told: Option<String>,
}

impl Round {
    async fn run(mut self) {
        loop {
            let book = self.books.borrow_and_update().clone();
            match self.step(&book).await {
                Ok(true) => {}
                Ok(false) => drop(self.books.changed().await),
                Err(_) => sleep(LOOK_AGAIN).await,
            }
        }
    }

    /// Posts the next stretch of the log, and says whether there was any.
    async fn step(&mut self, book: &Book) -> Decided<bool> {
        let Some((address, set_at)) = &book.access.webhook else { return Ok(false) };
        self.note = self.app.store.note(Some(self.table), JOB).await?;
        let noted = self.note.as_deref().and_then(|note| serde_json::from_str::<Progress>(note).ok());
        let fresh = Progress { set_at: *set_at, posted: set_at - 1, ..Progress::default() };
        let mut progress = noted.filter(|noted| noted.set_at >= *set_at).unwrap_or(fresh);
        self.tell(&progress);
        if progress.gone || progress.posted >= book.whole().seq {
            return Ok(false);
        }
        self.carry_on(*set_at).await?;
        // Another node may have posted more, and let its lease go, since the note was read.
        require!(self.note == self.app.store.note(Some(self.table), JOB).await?, TryAgain, "The note has changed.");

        let after = progress.posted.max(book.whole().seq.saturating_sub(limits::WEBHOOK_BACKLOG_ENTRIES));
        let (mut news, reached) = news::gather(&self.app, book, after).await?;
        if after > progress.posted {
            news.insert(0, format!("({} entries were left out, to catch up.)", after - progress.posted));
        }
        for message in discord::messages(&news) {
            if !progress.gone {
                self.deliver(address, &message, &mut progress).await?;
            }
        }
        progress.posted = reached;
        self.save(&progress).await?;
        Ok(true)
    }

    /// Keeps at one message until it is taken or never will be.
    async fn deliver(&mut self, address: &str, message: &str, progress: &mut Progress) -> Decided<()> {
        let mut backoff = Duration::from_secs(1);
        loop {
            self.pace.until_ready().await;
            self.carry_on(progress.set_at).await?;
            // The host may have withdrawn an origin, or the table may have come from another server.
            let reply = match checked(address, &self.app.config.webhook_origins) {
                Ok(url) => self.holding_on(progress.set_at, discord::post(url, message)).await?,
                Err(_) => Reply::Failed("this server does not allow its address".into()),
            };
            let (trouble, pause, done) = match &reply {
                Reply::Posted(pause) => (None, *pause, true),
                Reply::TooFast(pause) => (progress.trouble.clone(), *pause, false),
                Reply::Rejected => {
                    (Some("Discord rejected a message, which was left out.".into()), Duration::ZERO, true)
                }
                Reply::Gone => {
                    (Some("The Discord webhook no longer exists. Set a new one.".into()), Duration::ZERO, true)
                }
                Reply::Failed(cause) => {
                    backoff = (backoff * 2).min(LONGEST_BACKOFF);
                    (Some(format!("The Discord webhook is behind: {cause}. It will catch up.")), backoff, false)
                }
            };
            progress.gone = matches!(reply, Reply::Gone);
            if progress.trouble != trouble {
                progress.trouble = trouble;
                self.save(progress).await?;
            }
            self.holding_on(progress.set_at, sleep(pause)).await?;
            if done {
                return Ok(());
            }
        }
    }

    /// Waits for something slow, for as long as this is still the webhook and this node its poster.
    async fn holding_on<T>(&self, set_at: Seq, slow: impl Future<Output = T>) -> Decided<T> {
        let holding = async {
            loop {
                sleep(LOOK_AGAIN).await;
                self.carry_on(set_at).await?;
            }
        };
        tokio::select! {
            done = slow => Ok(done),
            lost = holding => lost,
        }
    }

    async fn carry_on(&self, set_at: Seq) -> Decided<()> {
        let same = self.books.borrow().access.webhook.as_ref().is_some_and(|(_, since)| *since == set_at);
        require!(same, TryAgain, "The webhook has changed.");
        if let Some(cluster) = self.app.store.cluster() {
            require!(cluster.lease(self.table, JOB).await?, TryAgain, "Another node posts for this table.");
        }
        Ok(())
    }

    async fn save(&mut self, progress: &Progress) -> Decided<()> {
        let note = serde_json::to_string(progress).expect("plain fields encode");
        self.app.store.swap_note(Some(self.table), JOB, self.note.as_deref(), &note).await?;
        self.note = Some(note);
        self.tell(progress);
        Ok(())
    }

    fn tell(&mut self, progress: &Progress) {
        if self.told != progress.trouble {
            self.told.clone_from(&progress.trouble);
            self.app.tables.tell(self.table, Message::Notice(self.told.clone()));
        }
    }
}

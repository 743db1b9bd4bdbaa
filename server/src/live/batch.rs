//! Deciding the messages that are waiting, on a copy of the book that nobody is shown until it is stored.

use std::collections::HashMap;

use rollbook_protocol::{
    ids::{CommandId, Hash, SeatId, Seq},
    ledger::{Entry, Record},
    refusal::Decided,
    table::{Command, Request, TableCommand},
};

use super::Message;
use crate::{
    World,
    book::Book,
    log::{Kept, Log, Private},
};

/// Every command that a table has accepted. An id counts only for the seat that sent it.
#[derive(Default)]
pub struct Accepted(HashMap<(SeatId, CommandId), Seq>);

impl Accepted {
    pub fn add(&mut self, entry: &Entry) {
        if let Some(id) = entry.open.id {
            self.0.insert((entry.open.seat, id), entry.open.seq);
        }
    }
}

pub struct Batch {
    pub book: Book,
    pub kept: Vec<Kept>,
    pub entries: Vec<Entry>,
    /// One for each command and admission, in order.
    pub outcomes: Vec<Decided<Seq>>,
}

impl Batch {
    pub async fn decide(book: &Book, accepted: &Accepted, log: &Log, world: &dyn World, messages: &[Message]) -> Self {
        let mut batch = Self { book: book.clone(), kept: Vec::new(), entries: Vec::new(), outcomes: Vec::new() };
        for message in messages {
            let outcome = match message {
                Message::Command { request: Err(refused), .. } => Err(refused.refusal.clone()),
                Message::Command { request: Ok(request), token, .. } => {
                    batch.command(request, *token, accepted, log, world).await
                }
                Message::Admit { errand, .. } => {
                    errand.decide(&batch.book, world.now()).map(|(kept, entry)| batch.add(kept, entry))
                }
                _ => continue,
            };
            batch.outcomes.push(outcome);
        }
        batch
    }

    async fn command(
        &mut self,
        request: &Request,
        token: Hash,
        accepted: &Accepted,
        log: &Log,
        world: &dyn World,
    ) -> Decided<Seq> {
        self.book.seat(token)?;
        let same = |entry: &&Entry| (entry.open.seat, entry.open.id) == (request.seat, Some(request.id));
        let just_now = self.entries.iter().find(same).map(|entry| entry.open.seq);
        if let Some(seq) = accepted.0.get(&(request.seat, request.id)).copied().or(just_now) {
            return Ok(seq);
        }
        let consults = self.book.table.consults(request);
        let past = if consults.is_empty() { Vec::new() } else { Box::pin(self.recall(&consults, log)).await? };
        let (record, entry) = self.book.table.decide(&self.book.access.secret, world.now(), request, &past)?;
        let renews = matches!(request.command, Command::Table(TableCommand::RenewInvite {}));
        let private = renews.then(|| Box::new(Private { invites: Some(world.random()), ..Private::default() }));
        Ok(self.add(Kept { record, private }, entry))
    }

    async fn recall(&self, seqs: &[Seq], log: &Log) -> Decided<Vec<Record>> {
        let stored = self.book.whole().seq - self.kept.len() as Seq;
        let (old, new) = seqs.split_at(seqs.partition_point(|&seq| seq <= stored));
        let mut records = log.pick(old).await?;
        records.extend(new.iter().map(|seq| self.kept[(seq - stored - 1) as usize].record.clone()));
        Ok(records)
    }

    fn add(&mut self, kept: Kept, entry: Entry) -> Seq {
        self.book.apply(&entry, kept.private.as_deref());
        self.kept.push(kept);
        self.entries.push(entry);
        self.book.whole().seq
    }
}

//! A remembered seat, connected: it makes moves, keeps the receipt, and says what is worth showing.

use std::{collections::VecDeque, time::Duration};

use anyhow::{Context as _, Result};
use rollbook_protocol::{
    ids::{CommandId, SeatId, Seq},
    ledger::{Receipt, Sent},
    limits,
    refusal::{Code, Refusal},
    table::{Command, TableCommand, View},
    tasks::{complex::ComplexCommand, dynamic::DynamicCommand},
    wire::{ClientFrame, Line},
};
use tokio::time::{Instant, timeout, timeout_at};

use crate::{
    client::{self, Client, Connection, Page, Update},
    commands::Context,
    home::Kept,
    moves::{Move, Scene},
    show::{Tone, room::Presence},
};

/// How long a command that exits waits for a server that has gone quiet.
pub const PATIENCE: Duration = Duration::from_secs(30);
/// Entries that come this close together share one write of the receipt.
const RECEIPT_DELAY: Duration = Duration::from_millis(250);

pub struct Sitting {
    context: Context,
    kept: Kept,
    connection: Connection,
    pub presence: Option<Presence>,
    /// The rest of the move that is being made, and whom it is for.
    rest: (VecDeque<Command>, Option<SeatId>),
    /// Whether an [`Update::Answered`] is yet to be handed on.
    awaiting: bool,
    /// The roll in flight, once the receipt has it.
    noted: Option<Sent>,
    receipt_due: Option<Instant>,
    receipt_failed: bool,
}

fn may_roll(command: &Command) -> bool {
    matches!(
        command,
        Command::Table(TableCommand::RollDice { .. } | TableCommand::OpenDraft { .. } | TableCommand::CopyTask { .. })
            | Command::Complex(ComplexCommand::SpendTime { .. } | ComplexCommand::OpenComplexTask(_))
            | Command::Dynamic(DynamicCommand::RollCheck { .. })
    )
}

impl Sitting {
    /// Returns once it has caught up. It resumes from the receipt, so the server must own to the history seen before.
    pub async fn open(context: &Context) -> Result<Self> {
        let kept = context.seat()?;
        let receipt = context.home.receipt(&kept).or_else(|_| {
            let aside = context.home.set_receipt_aside(&kept)?;
            context.out.aside(Tone::Warning, &format!("The receipt cannot be read. It is now {}.", aside.display()));
            anyhow::Ok(None)
        })?;
        let client = Client::new(&kept.token, receipt.map(|receipt| (receipt.seq, receipt.hash)));
        let mut sitting = Self {
            connection: Connection::open(&kept.api()?, client).await?,
            context: context.clone(),
            kept,
            presence: None,
            rest: Default::default(),
            awaiting: false,
            noted: None,
            receipt_due: None,
            receipt_failed: false,
        };
        while !sitting.is_live() {
            sitting.next_in_time().await?;
        }
        let name = &sitting.view().room.settings.name;
        if *name != sitting.kept.table_name {
            // The name is only for choosing among seats, so play goes on if it cannot be saved.
            _ = context.home.change(|all| {
                let seats = all.seats.iter_mut().filter(|kept| kept.table == sitting.kept.table);
                seats.for_each(|kept| kept.table_name.clone_from(name));
            });
        }
        Ok(sitting)
    }

    pub fn kept(&self) -> &Kept {
        &self.kept
    }

    pub fn view(&self) -> &View {
        self.connection.view().expect("a sitting opens with its welcome")
    }

    pub fn is_live(&self) -> bool {
        self.connection.client().is_live()
    }

    /// Whether the last move has its answer.
    pub fn is_idle(&self) -> bool {
        !self.awaiting
    }

    /// The last `count` entries up to where this sitting has got to.
    pub async fn backlog(&self, count: usize) -> Result<Vec<Line>> {
        let (api, mut lines) = (self.kept.api()?, VecDeque::new());
        let mut before = self.connection.client().last_seen().map_or(1, |(seq, _)| seq + 1);
        while lines.len() < count && before > 1 {
            let limit = Some(limits::PAGE_ENTRIES.min(count - lines.len()));
            let page = api.entries(self.kept.table, Page { before: Some(before), after: None, limit }).await?.entries;
            before = page.first().map_or(1, |line| line.seq);
            page.into_iter().rev().for_each(|line| lines.push_front(line));
        }
        Ok(lines.into())
    }

    /// Starts a move, which ends with an [`Update::Answered`] after which [`Sitting::is_idle`].
    pub fn make(&mut self, play: Move, acting_for: Option<&str>) -> Result<(), Refusal> {
        let scene = Scene::new(self.view(), acting_for)?;
        self.rest = (play.commands(&scene)?.into(), scene.acting_for.map(|who| who.seat));
        self.press_on();
        Ok(())
    }

    fn press_on(&mut self) {
        if let Some(command) = self.rest.0.pop_front() {
            self.connection.press(command, self.rest.1);
            self.awaiting = true;
            self.note_roll();
        }
    }

    /// As [`Sitting::next`], for a command that must not hang.
    pub async fn next_in_time(&mut self) -> Result<Update> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let idle = self.is_idle();
            let update = timeout_at(deadline, self.next()).await.ok().with_context(|| {
                let doubt = if idle { "" } else { " The command may or may not have been stored: see `log`." };
                format!("{} has not answered for {} seconds.{doubt}", self.kept.server, PATIENCE.as_secs())
            })??;
            if !matches!(update, Update::Offline | Update::AwaitingApproval) {
                return Ok(update);
            }
        }
    }

    /// Nothing is lost by cancelling.
    pub async fn next(&mut self) -> client::Result<Update> {
        let mut update = loop {
            let Some(due) = self.receipt_due else { break self.connection.next().await? };
            match timeout(due.saturating_duration_since(Instant::now()), self.connection.next()).await {
                Ok(update) => break update?,
                Err(_) => self.update_receipt(|_| ()),
            }
        };
        match &mut update {
            Update::Welcome | Update::Line(_) => _ = self.receipt_due.get_or_insert(Instant::now() + RECEIPT_DELAY),
            Update::Presence { online, spectators } => {
                self.presence = Some(Presence { online: online.clone(), spectators: *spectators });
            }
            Update::Notice(text) => self.context.out.aside(Tone::Warning, text),
            Update::Diverged => self.diverged(),
            Update::Answered { id, answer } => self.answered(*id, answer),
            _ => {}
        }
        self.note_roll();
        Ok(update)
    }

    fn answered(&mut self, id: CommandId, answer: &mut Result<Seq, Refusal>) {
        self.awaiting = false;
        if let Some(sent) = self.noted.take_if(|sent| sent.id == id) {
            self.update_receipt(|receipt| match answer {
                Ok(seq) => receipt.keep(Sent { seq: Some(*seq), ..sent }),
                Err(_) => receipt.rolls.retain(|kept| kept.id != id),
            });
        }
        match answer {
            Ok(_) => self.press_on(),
            Err(refusal) => {
                self.rest.0.clear();
                if refusal.code == Code::StalePromise {
                    refusal.message = "Nothing was rolled: your seat used its dice at the same moment, from another \
                                       terminal or device. Give the command again."
                        .into();
                }
            }
        }
    }

    /// A roll goes into the receipt before it goes out, so that one which the host swallows leaves a trace.
    fn note_roll(&mut self) {
        if let Some(ClientFrame::Command { id, command, promise, .. }) = self.connection.client().in_flight()
            && may_roll(command)
            && self.noted.as_ref().is_none_or(|noted| noted.id != *id)
        {
            let sent = Sent { id: *id, promise: *promise, command: command.clone(), seq: None };
            self.noted = Some(sent.clone());
            self.update_receipt(|receipt| receipt.keep(sent));
        }
    }

    fn diverged(&mut self) {
        let evidence = self.context.home.set_receipt_aside(&self.kept);
        let evidence = evidence.map(|path| format!(" The old receipt is kept as {}.", path.display()));
        let warning = "This table's history is not the one that this device saw: it was restored from a backup, or \
                       rewritten. `verify` tells which.";
        self.context.out.aside(Tone::Warning, &format!("{warning}{}", evidence.unwrap_or_default()));
    }

    /// Play goes on without a receipt.
    fn update_receipt(&mut self, change: impl FnOnce(&mut Receipt)) {
        self.receipt_due = None;
        if let Some(seen) = self.connection.client().last_seen()
            && let Err(error) = self.context.home.update_receipt(&self.kept, seen, change)
            && !std::mem::replace(&mut self.receipt_failed, true)
        {
            self.context.out.aside(Tone::Warning, &format!("No receipt is being kept. {error:#}"));
        }
    }
}

impl Drop for Sitting {
    fn drop(&mut self) {
        if self.receipt_due.is_some() {
            self.update_receipt(|_| ());
        }
    }
}

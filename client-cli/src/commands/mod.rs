//! Running what was typed. The moves, which add to the log, are in [`crate::moves`]; everything else is here.

mod access;
mod audit;
mod download;
mod hosting;
mod joining;
mod look;
mod odds;
mod offline;
mod replay;
mod stats;
mod verify;

use anyhow::{Result, ensure};
use rollbook_protocol::table::View;

pub use self::{access::Access, audit::Audit, hosting::Hosting, joining::Joining, look::Look, offline::Offline};
pub use crate::play::Live;
use crate::{
    client::Api,
    grammar::Verb,
    home::{Home, Kept},
    play,
    show::out::Out,
};
pub(crate) use download::open_file;

/// A failure that the output has told of already.
#[derive(Debug, thiserror::Error)]
#[error("That failed.")]
pub struct Reported;

#[derive(Clone)]
pub struct Context {
    pub home: Home,
    pub out: Out,
    which: Which,
}

#[derive(Clone)]
enum Which {
    Typed(Option<String>),
    /// Inside `play`, whatever another terminal makes the seat in use.
    Playing(Kept),
}

impl Context {
    pub fn new(home: Home, which: Option<String>, out: Out) -> Self {
        Self { home, out, which: Which::Typed(which) }
    }

    pub fn playing(&self, kept: &Kept) -> Self {
        Self { which: Which::Playing(kept.clone()), ..self.clone() }
    }

    pub fn is_playing(&self) -> bool {
        matches!(self.which, Which::Playing(_))
    }

    pub fn seat(&self) -> Result<Kept> {
        match &self.which {
            Which::Typed(typed) => self.home.read()?.seat(typed.as_deref()).cloned(),
            Which::Playing(kept) => Ok(kept.clone()),
        }
    }

    /// The seat, its server, and the present.
    async fn look(&self) -> Result<(Kept, Api, View)> {
        let kept = self.seat()?;
        let api = kept.api()?;
        let view = api.state(kept.table, None, None).await?;
        Ok((kept, api, view))
    }

    pub async fn run(&self, verb: Verb, acting_for: Option<&str>) -> Result<()> {
        let is_move = matches!(verb, Verb::Move(_));
        ensure!(is_move || acting_for.is_none(), "--for goes only with a command that adds to the log.");
        let leaves = matches!(verb, Verb::Joining(_) | Verb::Live(_));
        ensure!(!leaves || !self.is_playing(), "That works only outside `play`. Leave with `quit` first.");
        match verb {
            Verb::Move(it) => play::once(self, it, acting_for).await,
            Verb::Live(it) => Box::pin(it.run(self)).await,
            Verb::Joining(it) => it.run(self).await,
            Verb::Look(it) => it.run(self).await,
            Verb::Access(it) => it.run(self).await,
            Verb::Audit(it) => it.run(self).await,
            Verb::Offline(it) => it.run(self).await,
            Verb::Hosting(it) => it.run(self).await,
        }
    }
}

//! Playing an export back, with no server.

use std::io::BufRead;

use super::{Entry, Flaw, Header, Reader};
use crate::table::{State, View};

/// An export, read so far. It checks the chain as it goes; the dice are left to [`verify`](super::verify).
pub struct Replay<R> {
    reader: Reader<R>,
    state: State,
}

impl<R: BufRead> Replay<R> {
    pub fn open(source: R) -> Result<Self, Flaw> {
        let reader = Reader::open(source)?;
        Ok(Self { state: State::new(reader.header().table), reader })
    }

    pub fn header(&self) -> &Header {
        self.reader.header()
    }

    /// Takes in the next entry and gives it, or `None` at the end.
    pub fn step(&mut self) -> Result<Option<Entry>, Flaw> {
        let Some(record) = self.reader.next_record()? else { return Ok(None) };
        let entry = self.reader.entry(&record)?;
        self.state.apply(&entry);
        Ok(Some(entry))
    }

    /// What the server gives the export's seat as its `state` after the latest step.
    pub fn view(&self) -> View {
        let viewer = self.header().viewer();
        self.state.view(viewer.seat, viewer.gm)
    }
}

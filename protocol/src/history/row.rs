//! An entry with hindsight: whether it was undone or revealed since.

use rpds::RedBlackTreeMapSync;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    ids::Seq,
    ledger::{Audience, Entry, Viewer},
    table::{Actor, Event, TableEvent},
    tasks::{Happening, Roll, complex::ComplexEvent},
    wire::Line,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HistoryPage {
    /// Oldest first.
    pub rows: Vec<Row>,
    /// Whether more rows pass the filters beyond these, in the direction of paging.
    pub more: bool,
    /// Where the log ends.
    pub seq: Seq,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Row {
    /// Whole, if it has been revealed.
    #[serde(flatten)]
    pub line: Line,
    /// The event's rolls, gathered in one place.
    pub rolls: Vec<Roll>,
    pub undone: Option<Undoing>,
    /// The entry that showed its secret part to everyone.
    pub revealed_at: Option<Seq>,
    pub interventions: Vec<Intervention>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Undoing {
    pub seq: Seq,
    pub by: String,
    pub reason: Option<String>,
}

/// A way in which someone, rather than the dice and the rules, decided what happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Intervention {
    Undo,
    Undone,
    ByHand,
    Windfall,
    /// Progress was set outright.
    Corrected,
    Rescored,
    ActingFor,
    Restored,
}

impl Intervention {
    /// Those that an entry shows by itself, which is all but [`Self::Undone`].
    pub(super) fn of(event: &Event, acting_for: Option<&Actor>) -> Vec<Self> {
        let kind = match event {
            Event::Table(TableEvent::Undone { .. }) => Some(Self::Undo),
            Event::Table(TableEvent::Restored { .. }) => Some(Self::Restored),
            Event::Table(_) => None,
            Event::Task(event) => match event.what {
                Happening::Complex(ComplexEvent::WindfallGranted { .. }) => Some(Self::Windfall),
                Happening::Complex(ComplexEvent::ProgressCorrected { .. }) => Some(Self::Corrected),
                _ => event.is_rescore().then_some(Self::Rescored),
            },
        };
        let by_hand = event.rolls().iter().any(|roll| roll.by_hand).then_some(Self::ByHand);
        [kind, by_hand, acting_for.map(|_| Self::ActingFor)].into_iter().flatten().collect()
    }
}

/// What later entries have said about earlier ones. Cloning is cheap.
#[derive(Clone, Default)]
pub struct Hindsight {
    /// By target, with the undo's audience if it is secret.
    undone: RedBlackTreeMapSync<Seq, (Undoing, Option<Audience>)>,
    revealed_at: RedBlackTreeMapSync<Seq, Seq>,
}

impl Hindsight {
    pub(super) fn push(&mut self, entry: &Entry) {
        let seq = entry.open.seq;
        match &**entry.event() {
            Event::Table(TableEvent::Undone { target, reason, audience, .. }) => {
                let undoing = Undoing { seq, by: entry.open.by.clone(), reason: reason.clone() };
                self.undone.insert_mut(*target, (undoing, audience.clone()));
            }
            Event::Table(TableEvent::Revealed { parts, .. }) => {
                parts.iter().for_each(|part| self.revealed_at.insert_mut(part.seq, seq));
            }
            _ => {}
        }
    }

    /// Whether the viewer may by now see the secret part of entry `seq`.
    pub(super) fn shows(&self, seq: Seq, audience: &Audience, viewer: Viewer) -> bool {
        audience.includes(viewer) || self.revealed_at.contains_key(&seq)
    }

    pub(super) fn undone(&self, seq: Seq, viewer: Viewer) -> Option<&Undoing> {
        let (undoing, audience) = self.undone.get(&seq)?;
        audience.as_ref().is_none_or(|audience| self.shows(undoing.seq, audience, viewer)).then_some(undoing)
    }

    /// The row of a whole entry, for a viewer.
    pub fn row(&self, mut entry: Entry, viewer: Viewer) -> Row {
        let seq = entry.open.seq;
        entry.secret.take_if(|secret| !self.shows(seq, &secret.audience, viewer));
        let undone = self.undone(seq, viewer).cloned();
        let mut interventions = Intervention::of(entry.event(), entry.acting_for());
        interventions.extend(undone.as_ref().map(|_| Intervention::Undone));
        Row {
            line: Line::from(&entry),
            rolls: entry.event().rolls().into_iter().cloned().collect(),
            undone,
            revealed_at: self.revealed_at.get(&seq).copied(),
            interventions,
        }
    }
}

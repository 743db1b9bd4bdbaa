//! The present, as a seat is shown it.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Character, Draft, Posts, Role, Seat, SeatRequest, Session, Settings, State};
use crate::{
    ids::{Hash, SeatId, Seq, TableId, TaskId},
    tasks::TaskView,
};

/// A seat's `state`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct View {
    pub table: TableId,
    pub seq: Seq,
    /// Null at a moment when the seat was not at the table.
    pub you: Option<You>,
    #[serde(flatten)]
    pub room: Room,
    /// The open tasks, oldest first, then the last few finished, latest first.
    pub tasks: Vec<TaskView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct You {
    pub seat: SeatId,
    pub name: String,
    pub role: Role,
    /// To send with the next roll. Each of this seat's entries that has a `promise` replaces it.
    pub promise: Option<Hash>,
}

/// Everything but the tasks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Room {
    pub settings: Settings,
    pub webhook: Option<Posts>,
    /// The latest, even if it is over.
    pub session: Option<Arc<Session>>,
    /// GMs and players.
    pub seats: Vec<Seat>,
    pub characters: Vec<Arc<Character>>,
    /// Listed for GMs only, as are `requests` and `drafts`.
    pub spectators: Vec<Seat>,
    pub requests: Vec<SeatRequest>,
    pub drafts: Vec<Arc<Draft>>,
}

/// What changed in a [`View`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Patch {
    pub seq: Seq,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub room: Option<Room>,
    /// The tasks that are new or changed.
    pub tasks: Vec<TaskView>,
    /// Every task that is now shown.
    pub order: Vec<TaskId>,
}

impl View {
    pub fn apply(&mut self, patch: Patch) {
        self.seq = patch.seq;
        if let Some(room) = patch.room {
            self.room = room;
        }
        let mut known: Vec<_> = patch.tasks.into_iter().chain(self.tasks.drain(..)).collect();
        let mut take = |id| known.iter().position(|task| task.id == id).map(|place| known.remove(place));
        self.tasks = patch.order.into_iter().filter_map(&mut take).collect();
    }
}

impl State {
    /// The view of `seat`, given that this is the fold of a GM or not.
    pub fn view(&self, seat: Option<SeatId>, gm: bool) -> View {
        let you = seat.and_then(|id| self.seat(id)).map(|seat| You {
            seat: seat.id,
            name: seat.name.clone(),
            role: seat.role,
            promise: self.promise(seat.id).map(|promise| promise.hash),
        });
        let tasks = self.tasks.shown().map(|task| task.view(&self.roster, gm)).collect();
        View { table: self.table, seq: self.seq, you, room: self.room(gm), tasks }
    }

    fn room(&self, gm: bool) -> Room {
        let seated = |character: &&Arc<Character>| self.roster.get(character.seat).is_some();
        Room {
            settings: Settings::clone(&self.settings),
            webhook: self.webhook,
            session: self.sessions.latest.clone(),
            seats: self.roster.seats.clone(),
            characters: self.roster.characters.iter().filter(seated).cloned().collect(),
            spectators: if gm { self.spectators.values().cloned().collect() } else { Vec::new() },
            requests: if gm { self.roster.requests.clone() } else { Vec::new() },
            drafts: self.drafts.to_vec(),
        }
    }

    /// What a view of `earlier`, a clone that this state grew from, now lacks. Whatever is still shared is unchanged.
    pub fn patch_since(&self, earlier: &Self, gm: bool) -> Option<Patch> {
        let same_roster = Arc::ptr_eq(&self.roster, &earlier.roster);
        let same_room = same_roster
            && Arc::ptr_eq(&self.settings, &earlier.settings)
            && Arc::ptr_eq(&self.drafts, &earlier.drafts)
            && self.webhook == earlier.webhook
            && self.sessions.latest == earlier.sessions.latest
            && (!gm || self.spectators.ptr_eq(&earlier.spectators));
        if same_room && self.tasks.shares_all_with(&earlier.tasks) {
            return None;
        }
        let seen = |task: &&Arc<_>| same_roster && earlier.tasks.shown().any(|old| Arc::ptr_eq(old, task));
        Some(Patch {
            seq: self.seq,
            room: (!same_room).then(|| self.room(gm)),
            tasks: self.tasks.shown().filter(|task| !seen(task)).map(|task| task.view(&self.roster, gm)).collect(),
            order: self.tasks.shown().map(|task| task.id).collect(),
        })
    }
}

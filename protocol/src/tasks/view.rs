//! A task's card: all that a client needs to draw it and offer the next move, without knowing any rule.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{PlayView, Secrecy, Status, Task, TaskCommand};
use crate::{
    ids::{SeatId, Seq, TaskId},
    table::{Command, Role, Roster},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TaskView {
    pub id: TaskId,
    pub title: String,
    pub status: Status,
    pub secrecy: Secrecy,
    pub held: bool,
    /// The newest entry that stands, which is the one that the GM can undo.
    pub latest: Seq,
    /// Whom the table is waiting for, as a sentence. Null once the task is over.
    pub waiting: Option<String>,
    /// The most pressing first. A seat's main button is the first that lists the seat and has commands.
    pub actions: Vec<Action>,
    #[serde(flatten)]
    pub play: PlayView,
}

/// Something that some seats may do now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Action {
    pub kind: ActionKind,
    pub label: String,
    pub seats: Vec<SeatId>,
    /// To send in order, stopping at a refusal. Empty if the seat must first fill something in.
    pub commands: Vec<Command>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ActionKind {
    /// Its last command takes `faces`.
    Roll,
    /// A GM's yes to a claim or a skill, or lifting a hold or a gate.
    Allow,
    Decline,
    Withdraw,
    Claim,
    Declare,
    Support,
}

/// An [`Action`] list in the making.
pub(super) struct Prompt {
    pub waiting: String,
    pub actions: Vec<Action>,
}

impl Prompt {
    pub fn new(waiting: String) -> Self {
        Self { waiting, actions: Vec::new() }
    }

    pub fn offer<C: Into<Command>>(
        &mut self,
        seats: &[SeatId],
        kind: ActionKind,
        label: impl Into<String>,
        commands: impl IntoIterator<Item = C>,
    ) {
        if !seats.is_empty() {
            let commands = commands.into_iter().map(Into::into).collect();
            self.actions.push(Action { kind, label: label.into(), seats: seats.into(), commands });
        }
    }

    /// Offers something that needs a form.
    pub fn invite(&mut self, seats: &[SeatId], kind: ActionKind, label: &str) {
        self.offer::<Command>(seats, kind, label, []);
    }
}

impl Roster {
    /// The seats that a GM's view, or else a player's, offers actions to.
    pub(super) fn addressed(&self, gm: bool) -> Vec<SeatId> {
        self.with_role(if gm { Role::Gm } else { Role::Player }).map(|seat| seat.id).collect()
    }
}

impl Task {
    pub fn view(&self, roster: &Roster, gm: bool) -> TaskView {
        let status = self.status();
        let (waiting, actions) = match status {
            Status::Open => {
                let prompt = self.prompt(roster, gm);
                (Some(prompt.waiting), prompt.actions)
            }
            Status::Done | Status::Abandoned => (None, Vec::new()),
        };
        TaskView {
            id: self.id,
            title: self.title.clone(),
            status,
            secrecy: self.secrecy,
            held: self.held,
            latest: self.history.first().map_or(self.id.0, |(seq, _)| *seq),
            waiting,
            actions,
            play: self.play.get().view(self, roster, gm),
        }
    }

    fn prompt(&self, roster: &Roster, gm: bool) -> Prompt {
        let usual = self.play.get().prompt(self, roster, gm);
        if !self.held {
            return usual;
        }
        let mut prompt = Prompt::new("Waiting for the GM, who is narrating.".into());
        if gm {
            let go_on = TaskCommand::HoldTask { task: self.id, held: false };
            prompt.offer(&roster.addressed(gm), ActionKind::Allow, "Let them go on", [go_on]);
        }
        prompt.actions.extend(usual.actions.into_iter().filter(|action| gm || action.kind != ActionKind::Roll));
        prompt
    }
}

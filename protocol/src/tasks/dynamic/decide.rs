//! Who may do what in a dynamic task, and when.

use itertools::Itertools;

use super::{
    Criticals, Declaration, DynamicCommand, DynamicEvent, DynamicTask, DynamicTaskOpened, Grit, OpenDynamicTask,
    Outcome, Rating, Support, Terms, Training,
    check::CheckDice,
    rules::{MOST_ROUNDS, USUAL_DC},
};
use crate::{
    ids::{SeatId, Seq, TaskId},
    limits,
    refusal::{Code, Decided, room_for, within},
    require,
    table::{Actor, Roster, Turn},
    tasks::{Bonus, Modifier, Secrecy, Task, TaskEvent, common::pick, system::Play},
    text,
};

pub(in crate::tasks) fn decide(turn: &mut Turn, command: &DynamicCommand) -> Decided<TaskEvent> {
    use DynamicCommand::*;
    let (id, gm_does) = match command {
        OpenDynamicTask(open) => return open.decide(turn),
        Declare { task, .. }
        | WithdrawDeclaration { task }
        | OfferSupport { task, .. }
        | WithdrawSupport { task, .. }
        | RollCheck { task, .. } => (task, None),
        RuleOnSkill { task, .. } => (task, Some("accepts a skill")),
        RateSupport { task, .. } | RateHelp { task, .. } | DismissSupport { task, .. } => (task, Some("rates support")),
        AddModifier { task, .. } | ChangeLead { task, .. } | ChangeTerms { task, .. } => (task, Some("changes a task")),
    };
    gm_does.map_or(Ok(()), |does| turn.gm_only(does))?;
    let task = turn.task_with_room(*id, false)?;
    scene_of(task)?.decide(turn, task, command).map(|event| task.event(event))
}

fn scene_of(task: &Task) -> Decided<&DynamicTask> {
    match &task.play {
        Play::Dynamic(scene) => Ok(scene),
        _ => {
            Err(Code::BadValue.because(format!("“{}” is not a dynamic or social task. Pick one that is.", task.title)))
        }
    }
}

pub(super) fn checked_rounds(rounds: u32) -> Decided<u32> {
    within("The rounds", rounds, 1, MOST_ROUNDS)
}

pub(super) fn checked_dc(dc: Option<i32>) -> Decided<i32> {
    within("The DC", dc.unwrap_or(USUAL_DC), -limits::CHECK_DC, limits::CHECK_DC)
}

fn suggestion(skill: Option<&str>) -> Decided<Option<String>> {
    text::optional("skill", skill, limits::NAME_CHARS)
}

fn snippet(typed: &Option<String>, spoken: bool) -> Decided<Option<String>> {
    let typed = typed.as_deref().filter(|typed| !typed.trim().is_empty());
    require!(typed.is_some() || spoken, BadValue, "A snippet is needed. Type what you do, or mark it as said aloud.");
    typed.map(|typed| text::message("snippet", typed)).transpose()
}

impl OpenDynamicTask {
    pub(in crate::tasks) fn decide(&self, turn: &mut Turn) -> Decided<TaskEvent> {
        turn.gm_only("opens a task")?;
        let missing = |what: &str| Code::BadValue.because(format!("A dynamic task needs {what}."));
        let outline = self.preset.map(|preset| preset.outline());
        let title = self.title.as_deref().or(outline.map(|outline| outline.0));
        let rounds =
            self.rounds.or(outline.map(|outline| outline.2)).ok_or_else(|| missing("its rounds: 1, 2 or 3"))?;
        let earlier = self.follows.map(|id| partial_lead(turn, id)).transpose()?;
        let lead = match (self.lead, earlier) {
            (Some(seat), _) => turn.cast(seat, &self.character)?,
            (None, Some(lead)) => turn.cast(lead.seat, &self.character.clone().or(Some(lead.name)))?,
            (None, None) => return Err(missing("a lead. Name a seat")),
        };
        let criticals = self.criticals.unwrap_or_default();
        let dice = self.dice.as_deref().filter(|dice| !dice.trim().is_empty());
        let dice = dice.map(|dice| CheckDice::new(dice, criticals)).transpose()?;
        require!(
            dice.is_some() || criticals == Criticals::Margin,
            BadValue,
            "Natural criticals need dice, such as 1d20."
        );
        let terms = Terms {
            skill: suggestion(self.skill.as_deref().or(outline.map(|outline| outline.3)))?,
            difficulty: self.difficulty.unwrap_or_default(),
            cap: self.cap.unwrap_or_default(),
            by: turn.actor.name.clone(),
        };
        let opened = DynamicTaskOpened {
            scene: self.scene.or(outline.map(|outline| outline.1)).unwrap_or_default(),
            rounds: checked_rounds(rounds)?,
            lead,
            terms,
            stakes: self.stakes.clone().unwrap_or_default().checked(self.preset)?,
            dice: dice.map(|dice| dice.expr.to_string()),
            dc: checked_dc(self.dc)?,
            criticals,
            // A link to a task whose outcome is hidden would give that outcome away.
            follows: self
                .follows
                .filter(|&id| turn.whole.tasks.get(id).is_some_and(|task| task.secrecy == Secrecy::Open)),
        };
        // There is no total to hide.
        let secrecy = self.secrecy.filter(|&secrecy| secrecy != Secrecy::HiddenTotal).unwrap_or_default();
        turn.opening(
            title.ok_or_else(|| missing("a title"))?,
            secrecy,
            DynamicEvent::DynamicTaskOpened(Box::new(opened)),
        )
    }
}

/// The lead of a task that can be followed up.
fn partial_lead(turn: &Turn, id: TaskId) -> Decided<Actor> {
    let task = turn.own.tasks.find(id)?;
    let scene = scene_of(task)?;
    require!(
        scene.outcome() == Some(Outcome::Partial),
        BadValue,
        "A follow-up comes after a partial result, which “{}” is not.",
        task.title
    );
    Ok(scene.lead.clone())
}

impl DynamicTask {
    fn decide(&self, turn: &mut Turn, task: &Task, command: &DynamicCommand) -> Decided<DynamicEvent> {
        use {DynamicCommand::*, DynamicEvent::*};
        let (roster, by) = (turn.roster(), &turn.actor.name);
        Ok(match command {
            OpenDynamicTask(_) => unreachable!("an opening names no task"),
            Declare { skill, training, grit, snippet: typed, spoken, traits, modifiers, .. } => {
                self.must_lead(turn, "declares")?;
                let skill = text::name("skill", skill)?;
                let declaration = Declaration {
                    training: self.training(roster, &skill, *training)?,
                    grit: grit.unwrap_or_else(|| self.grit(roster)),
                    snippet: snippet(typed, *spoken)?,
                    bonuses: self.bonuses(roster, traits, modifiers)?,
                    accepted: turn.sender.is_gm()
                        || self.terms.skill.as_ref().is_none_or(|own| text::same(own, &skill)),
                    skill,
                };
                Declared { lead: self.lead.clone(), declaration }
            }
            WithdrawDeclaration { .. } => {
                self.must_lead(turn, "withdraws the declaration")?;
                require!(self.declaration.is_some(), NotDeclared, "Nothing is declared for this round.");
                DeclarationWithdrawn
            }
            RuleOnSkill { accept, reason, .. } => {
                let waiting = self.declaration.as_ref().filter(|declaration| !declaration.accepted || !accept);
                let waiting = waiting.ok_or_else(|| Code::NotFound.because("No skill is waiting to be accepted."))?;
                SkillRuled { skill: waiting.skill.clone(), accepted: *accept, reason: text::reason(reason)? }
            }
            OfferSupport { snippet: typed, spoken, character, .. } => {
                let support = self.support_of(turn, turn.actor.id, character)?;
                require!(support.id == turn.seq, AlreadyDone, "{} has supported this round already.", support.who.name);
                SupportOffered { support: Support { snippet: snippet(typed, *spoken)?, ..support } }
            }
            WithdrawSupport { support, .. } => {
                let support = self.support(roster, *support)?;
                turn.own_or_gm(support.who.seat, "support")?;
                require!(
                    support.rating.is_none(),
                    AlreadyDone,
                    "The GM has rated that support. Ask them to dismiss it."
                );
                turn.stand_in_for(support.who.seat);
                SupportWithdrawn { support }
            }
            RateSupport { support, rating, .. } => rated(self.support(roster, *support)?, *rating, by),
            RateHelp { seat, character, rating, .. } => rated(self.support_of(turn, *seat, character)?, *rating, by),
            DismissSupport { support, reason, .. } => {
                SupportDismissed { support: self.support(roster, *support)?, reason: text::reason(reason)? }
            }
            AddModifier { modifier, reason, .. } => {
                room_for("modifiers in a round", self.added.len(), limits::TASK_ITEMS)?;
                let source = text::reason(reason)?.unwrap_or_else(|| "circumstance".into());
                ModifierAdded { modifier: Modifier::new(Modifier::checked(*modifier)?, source, by) }
            }
            ChangeLead { lead, character, .. } => {
                let lead = turn.cast(*lead, character)?;
                require!(!lead.is(&self.lead), AlreadyDone, "{} leads already.", lead.name);
                LeadChanged { lead }
            }
            ChangeTerms { difficulty, cap, skill, .. } => {
                let terms = Terms {
                    skill: suggestion(skill.as_deref().or(self.terms.skill.as_deref()))?,
                    difficulty: difficulty.unwrap_or(self.terms.difficulty),
                    cap: cap.unwrap_or(self.terms.cap),
                    by: by.clone(),
                };
                TermsChanged { terms }
            }
            RollCheck { round, faces, .. } => {
                self.must_lead(turn, "rolls the check")?;
                let next = self.played() + 1;
                require!(
                    round.is_none_or(|round| round == next),
                    TurnSpent,
                    "This is round {next}. See the result, then go on."
                );
                task.not_held(turn)?;
                turn.enter_faces(faces, task.secrecy == Secrecy::Blind)?;
                self.roll(roster, &mut turn.cup)?
            }
        })
    }

    fn must_lead(&self, turn: &mut Turn, does: &str) -> Decided<()> {
        let may = turn.actor.id == self.lead.seat || turn.actor.is_gm();
        require!(may, NotYourTurn, "{} leads, and only the lead {does}. You can offer support.", self.lead.name);
        turn.stand_in_for(self.lead.seat);
        Ok(())
    }

    pub(super) fn outcome(&self) -> Option<Outcome> {
        self.checks.last()?.as_ref()?.outcome
    }

    pub(super) fn known_training(&self, roster: &Roster, skill: &str) -> Option<Training> {
        let known = roster.skills(&self.lead).into_iter().find(|known| text::same(&known.name, skill));
        let mut earlier = self.declaration.iter().chain(&self.previous).filter(|said| text::same(&said.skill, skill));
        known.map(|known| known.training).or_else(|| earlier.next()?.training)
    }

    fn training(&self, roster: &Roster, skill: &str, given: Option<Training>) -> Decided<Option<Training>> {
        if self.own_dice.is_some() {
            return Ok(None);
        }
        let training = given.or_else(|| self.known_training(roster, skill));
        let levels = "untrained, apprentice, professional, expert, master or legendary";
        require!(training.is_some(), BadValue, "Give {}'s training in {skill}: {levels}.", self.lead.name);
        Ok(training)
    }

    pub(super) fn grit(&self, roster: &Roster) -> Grit {
        let earlier = self.declaration.as_ref().or(self.previous.as_ref()).map(|said| said.grit);
        roster.sheet(&self.lead).map(|sheet| sheet.grit).or(earlier).unwrap_or_default()
    }

    fn bonuses(&self, roster: &Roster, traits: &[String], others: &[Bonus]) -> Decided<Vec<Bonus>> {
        let limit = limits::TASK_ITEMS;
        require!(traits.len() + others.len() <= limit, OverLimit, "A declaration holds {limit} modifiers.");
        let sheet = roster.sheet(&self.lead).map_or(&[][..], |sheet| &sheet.traits);
        let called = traits.iter().map(|name| {
            let found = sheet.iter().find(|known| text::same(&known.name, name)).cloned();
            found.ok_or_else(|| {
                Code::NotFound.because(format!("{}'s sheet has no trait called “{name}”.", self.lead.name))
            })
        });
        let all: Vec<Bonus> = called.chain(others.iter().map(Bonus::checked)).try_collect()?;
        require!(all.iter().map(|bonus| bonus.name.to_lowercase()).all_unique(), BadValue, "Name each modifier once.");
        Ok(all)
    }

    fn support(&self, roster: &Roster, id: Seq) -> Decided<Support> {
        pick("support", &self.supports(roster).cloned().collect_vec(), id, |support| support.id)
    }

    /// A character's support this round: the one that stands, or a new one.
    fn support_of(&self, turn: &Turn, seat: SeatId, character: &Option<String>) -> Decided<Support> {
        let who = turn.cast(seat, character)?;
        // The lead's seat helps only as another character, never under its usual name.
        let usual = || turn.cast(seat, &None).is_ok_and(|usual| usual.is(&who)) && turn.roster().sheet(&who).is_none();
        let leads = who.is(&self.lead) || seat == self.lead.seat && (character.is_none() || usual());
        require!(!leads, NotAllowed, "{} leads, and the lead cannot support.", self.lead.name);
        if let Some(standing) = self.supports.iter().find(|support| support.who.is(&who)) {
            return Ok(standing.clone());
        }
        room_for("supports in a round", self.supports.len(), limits::TASK_ITEMS)?;
        Ok(Support { id: turn.seq, who, snippet: None, rating: None, rated_by: None })
    }
}

fn rated(support: Support, rating: Rating, by: &str) -> DynamicEvent {
    DynamicEvent::SupportRated { support: Support { rating: Some(rating), rated_by: Some(by.into()), ..support } }
}

//! Character sheets, and what stands in for them.

use std::sync::Arc;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Actor, Roster, Seat, TableEvent, Turn};
use crate::{
    dice::Expr,
    ids::{SeatId, Seq},
    limits,
    refusal::{Code, Decided, room_for},
    require,
    tasks::{
        Bonus,
        dynamic::{Grit, Training},
    },
    text,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Character {
    pub id: Seq,
    pub seat: SeatId,
    pub sheet: Sheet,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sheet {
    pub name: String,
    #[serde(default)]
    pub skills: Vec<Skill>,
    #[serde(default)]
    pub grit: Grit,
    /// Bonuses that count when the lead calls on them.
    #[serde(default)]
    pub traits: Vec<Bonus>,
    /// Hindrances and wounds, which count on every check. Negative.
    #[serde(default)]
    pub penalties: Vec<Bonus>,
    /// Ready reasons for claiming relevance.
    #[serde(default)]
    pub backgrounds: Vec<String>,
    #[serde(default)]
    pub rolls: Vec<NamedRoll>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Skill {
    pub name: String,
    pub training: Training,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NamedRoll {
    pub name: String,
    pub dice: String,
}

/// Checks one list of a sheet: each row by `check`, and that no name stands twice.
fn rows<T>(what: &str, rows: &[T], name: fn(&T) -> &String, check: impl Fn(&T) -> Decided<T>) -> Decided<Vec<T>> {
    require!(rows.len() <= limits::SHEET_ROWS, OverLimit, "A sheet holds at most {} {what}.", limits::SHEET_ROWS);
    let rows: Vec<T> = rows.iter().map(check).try_collect()?;
    match rows.iter().map(name).duplicates_by(|name| name.to_lowercase()).next() {
        Some(twice) => Err(Code::BadValue.because(format!("“{twice}” stands twice among the {what}. Keep one."))),
        None => Ok(rows),
    }
}

impl Sheet {
    fn checked(&self) -> Decided<Self> {
        let skill = |skill: &Skill| Ok(Skill { name: text::name("skill", &skill.name)?, ..*skill });
        let penalty = |penalty: &Bonus| {
            require!(penalty.value < 0, BadValue, "A penalty is negative: give “{}” -1 or less.", penalty.name);
            penalty.checked()
        };
        let roll = |roll: &NamedRoll| {
            roll.dice.parse::<Expr>()?;
            Ok(NamedRoll { name: text::name("roll's name", &roll.name)?, dice: roll.dice.trim().into() })
        };
        let background = |background: &String| text::line("background", background, limits::TITLE_CHARS);
        Ok(Self {
            name: text::name("character's name", &self.name)?,
            skills: rows("skills", &self.skills, |skill| &skill.name, skill)?,
            grit: self.grit,
            traits: rows("traits", &self.traits, |bonus| &bonus.name, Bonus::checked)?,
            penalties: rows("penalties", &self.penalties, |bonus| &bonus.name, penalty)?,
            backgrounds: rows("backgrounds", &self.backgrounds, |background| background, background)?,
            rolls: rows("rolls", &self.rolls, |roll| &roll.name, roll)?,
        })
    }
}

impl Roster {
    pub fn sheets(&self, seat: SeatId) -> impl Iterator<Item = &Sheet> {
        self.characters.iter().filter(move |character| character.seat == seat).map(|character| &character.sheet)
    }

    pub fn sheet(&self, who: &Actor) -> Option<&Sheet> {
        self.sheets(who.seat).find(|sheet| text::same(&sheet.name, &who.name))
    }

    /// Whom a seat plays when nobody says: its only character, or else itself.
    pub fn usual_actor(&self, seat: &Seat) -> Actor {
        let name = self.sheets(seat.id).exactly_one().map_or(&seat.name, |sheet| &sheet.name);
        Actor { seat: seat.id, name: name.clone() }
    }

    /// What `who` is known to be trained in: the skills used in play, latest first, then the rest of the sheet. Where
    /// both have a skill, the sheet's training holds.
    pub fn skills(&self, who: &Actor) -> Vec<Skill> {
        let sheet = self.sheet(who).map_or(&[][..], |sheet| &sheet.skills);
        let used = self.remembered.iter().rev().filter(|(actor, _)| actor.is(who)).map(|(_, used)| used);
        let used = used.map(|used| sheet.iter().find(|skill| text::same(&skill.name, &used.name)).unwrap_or(used));
        used.chain(sheet).unique_by(|skill| &skill.name).cloned().collect()
    }

    pub(super) fn recalls(&self, who: &Actor, skill: &Skill) -> bool {
        self.remembered.iter().rfind(|(actor, _)| actor.is(who)).is_some_and(|(_, latest)| latest == skill)
    }

    pub(super) fn remember(&mut self, who: &Actor, skill: Skill) {
        self.remembered.retain(|(actor, old)| !(actor.is(who) && text::same(&old.name, &skill.name)));
        if self.remembered.iter().filter(|(actor, _)| actor.seat == who.seat).count() == limits::SHEET_ROWS {
            let oldest = self.remembered.iter().position(|(actor, _)| actor.seat == who.seat);
            self.remembered.remove(oldest.expect("the seat has many"));
        }
        self.remembered.push((who.clone(), skill));
    }

    pub(super) fn knows_of(&self, seat: SeatId) -> bool {
        self.sheets(seat).next().is_some() || self.remembered.iter().any(|(actor, _)| actor.seat == seat)
    }

    pub(super) fn forget(&mut self, seat: SeatId) {
        self.characters.retain(|character| character.seat != seat);
        self.remembered.retain(|(actor, _)| actor.seat != seat);
    }

    pub(super) fn save(&mut self, character: &Arc<Character>) {
        match self.characters.iter_mut().find(|old| old.id == character.id) {
            Some(old) => *old = character.clone(),
            None => self.characters.push(character.clone()),
        }
    }
}

impl Turn<'_> {
    /// `seat` as the character named, or as usual. The GM may name someone who has no sheet.
    pub(crate) fn cast(&self, seat: SeatId, character: &Option<String>) -> Decided<Actor> {
        let seat = self.roster().playing(seat)?;
        let named = text::optional("character's name", character.as_deref(), limits::NAME_CHARS)?;
        let Some(name) = named.filter(|name| !text::same(name, &seat.name)) else {
            return Ok(self.roster().usual_actor(seat));
        };
        let actor = Actor { seat: seat.id, name };
        match self.roster().sheet(&actor) {
            Some(sheet) => Ok(Actor { name: sheet.name.clone(), ..actor }),
            None if self.sender.is_gm() => Ok(actor),
            None => Err(Code::NotFound.because(format!("You have no character called {}. Add one first.", actor.name))),
        }
    }

    fn own_character(&self, id: Seq) -> Decided<&Character> {
        let found = self.roster().characters.iter().find(|character| character.id == id);
        let found =
            found.ok_or_else(|| Code::NotFound.because(format!("There is no character #{id}. Check the list.")))?;
        self.own_or_gm(found.seat, "character")?;
        Ok(found)
    }

    pub(super) fn save_character(&self, id: Option<Seq>, seat: Option<SeatId>, sheet: &Sheet) -> Decided<TableEvent> {
        let old = id.map(|id| self.own_character(id)).transpose()?;
        let seat = self.roster().playing(seat.or(old.map(|old| old.seat)).unwrap_or(self.actor.id))?.id;
        self.own_or_gm(seat, "character")?;
        let (id, sheet) = (id.unwrap_or(self.seq), sheet.checked()?);
        let rest = self.roster().characters.iter().filter(|other| other.id != id);
        room_for("characters at a table", rest.clone().count(), limits::CHARACTERS)?;
        let bytes: usize = rest.clone().map(|other| &other.sheet).chain([&sheet]).map(text::json_bytes).sum();
        let most = limits::SHEET_BYTES;
        require!(bytes <= most, OverLimit, "A table's sheets hold {} KiB. Shorten or retire one.", most >> 10);
        let others = || rest.clone().filter(|other| other.seat == seat);
        room_for("characters for a seat", others().count(), limits::CHARACTERS_PER_SEAT)?;
        let taken = others().any(|other| text::same(&other.sheet.name, &sheet.name));
        require!(!taken, NameTaken, "That seat already plays {}. Edit that sheet, or pick another name.", sheet.name);
        Ok(TableEvent::CharacterSaved { character: Arc::new(Character { id, seat, sheet }), new: old.is_none() })
    }

    pub(super) fn retire_character(&self, character: Seq) -> Decided<TableEvent> {
        Ok(TableEvent::CharacterRetired { character, name: self.own_character(character)?.sheet.name.clone() })
    }
}

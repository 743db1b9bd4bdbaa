//! Stakes, and the ready-made scenes that bring their own.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Outcome;
use crate::{refusal::Decided, text};

/// The mechanics of the two are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Scene {
    #[default]
    Dynamic,
    Social,
}

/// What each outcome would mean in the story.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Stakes {
    pub disaster: Option<String>,
    pub partial: Option<String>,
    pub success: Option<String>,
    pub extraordinary: Option<String>,
}

impl Stakes {
    pub fn of(&self, outcome: Outcome) -> &Option<String> {
        [&self.disaster, &self.partial, &self.success, &self.extraordinary][outcome as usize]
    }

    /// What the GM wrote, with the preset's words where they wrote none.
    pub(super) fn checked(&self, preset: Option<Preset>) -> Decided<Self> {
        let pick = |outcome| -> Decided<_> {
            Ok(text::reason(self.of(outcome))?.or(preset.map(|preset| preset.stakes()[outcome as usize].into())))
        };
        Ok(Self {
            disaster: pick(Outcome::Disaster)?,
            partial: pick(Outcome::Partial)?,
            success: pick(Outcome::Success)?,
            extraordinary: pick(Outcome::Extraordinary)?,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Preset {
    Bomb,
    Climb,
    Haggle,
    Plea,
}

impl Preset {
    /// Its title, scene, rounds and suggested skill, each unless the GM gives another.
    pub(super) fn outline(self) -> (&'static str, Scene, u32, &'static str) {
        match self {
            Self::Bomb => ("Defuse the bomb", Scene::Dynamic, 3, "Explosives"),
            Self::Climb => ("Make the climb", Scene::Dynamic, 2, "Athletics"),
            Self::Haggle => ("Haggle", Scene::Social, 2, "Persuasion"),
            Self::Plea => ("Plead for aid", Scene::Social, 3, "Persuasion"),
        }
    }

    fn stakes(self) -> [&'static str; 4] {
        match self {
            Self::Bomb => [
                "It goes off with everyone still beside it",
                "The timer stalls, but the charge is still live",
                "The bomb is safe",
                "The bomb is safe, and its parts tell who built it",
            ],
            Self::Climb => [
                "A hold gives way, and the climber falls",
                "Stuck on a ledge, with the worst still above",
                "Over the top, tired but whole",
                "Over the top early, leaving an easy line for the rest",
            ],
            Self::Haggle => [
                "The price rises",
                "The price stays as it is",
                "The price falls by one resource die",
                "The price falls by two resource dice",
            ],
            Self::Plea => [
                "They take offence, and the door closes for good",
                "They want proof, or a favour, before they move",
                "They give the aid that was asked for",
                "They give more than was asked, and take up the cause",
            ],
        }
    }
}

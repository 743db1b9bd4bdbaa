//! A dynamic task's events, as a GM would say them.

use super::{Criticals, Declaration, DynamicEvent, DynamicTaskOpened, Scored, Support, Terms};
use crate::text::{because, count, list, stop};

fn quoted(snippet: &Option<String>) -> String {
    snippet.as_ref().map_or(", aloud.".into(), |snippet| format!(": {}", stop(snippet)))
}

/// ": 1d8 (5) + 4 + 1d6 (3) = 12 against 12, a success. 1 marker.", then the outcome if this was the last round.
fn result(scored: &Option<Scored>, last: bool, title: &str) -> String {
    let Some(Scored { roll, dc, result, markers, outcome, stakes }) = scored else {
        return if last { format!(". “{title}” is over.") } else { ".".into() };
    };
    let markers = if *markers == 0 { "No markers".into() } else { count(*markers, "marker") };
    let mut words = format!(": {roll} against {dc}, a {result}. {markers} {}.", if last { "in all" } else { "so far" });
    words.extend(outcome.map(|outcome| format!(" “{title}” ends in {}{}", outcome.in_words(), because(stakes))));
    words
}

impl Terms {
    fn in_words(&self) -> String {
        let mut words = String::new();
        words.extend(self.skill.iter().map(|skill| format!(" Suggested skill: {skill}.")));
        if self.difficulty.modifier() != 0 {
            words += &format!(" Difficulty: {} ({}).", self.difficulty, self.difficulty.modifier());
        }
        words + if self.cap { " Support counts for at most 2 either way." } else { "" }
    }
}

impl DynamicTaskOpened {
    fn in_words(&self, by: &str, title: &str) -> String {
        let Self { scene, rounds, lead, dc, .. } = self;
        let mut words =
            format!("{by} opens “{title}”: a {scene} task of {}, led by {}.", count(*rounds, "round"), lead.name);
        words.extend(self.follows.map(|task| format!(" It follows from task #{task}.")));
        if self.dice.is_some() || *dc != super::rules::USUAL_DC {
            let natural = if self.criticals == Criticals::Natural { ", with natural criticals" } else { "" };
            words += &format!(" The check is {} against {dc}{natural}.", self.dice.as_deref().unwrap_or("rolled"));
        }
        words + &self.terms.in_words()
    }
}

impl DynamicEvent {
    pub(super) fn in_words(&self, by: &str, title: &str) -> String {
        match self {
            Self::DynamicTaskOpened(opened) => opened.in_words(by, title),
            Self::Declared { lead, declaration: Declaration { skill, training, snippet, bonuses, accepted, .. } } => {
                let training = training.map_or(String::new(), |training| format!(" ({training})"));
                let waits = if *accepted { "" } else { " The GM must accept that skill." };
                let bonuses = bonuses.iter().map(|bonus| format!("{} ({:+})", bonus.name, bonus.value));
                let means = list([format!("{skill}{training}")].into_iter().chain(bonuses));
                format!("{} takes on “{title}” with {means}{}{waits}", lead.name, quoted(snippet))
            }
            Self::DeclarationWithdrawn => format!("{by} takes back the declaration on “{title}”."),
            Self::SkillRuled { skill, accepted, reason } => {
                format!(
                    "{by} {} {skill} for “{title}”{}",
                    if *accepted { "accepts" } else { "declines" },
                    because(reason)
                )
            }
            Self::SupportOffered { support } => {
                format!("{} offers support on “{title}”{}", support.who.name, quoted(&support.snippet))
            }
            Self::SupportWithdrawn { support } => format!("{} withdraws their support on “{title}”.", support.who.name),
            Self::SupportRated { support: Support { who, rating, .. } } => {
                format!(
                    "{by} rates {}'s help on “{title}” at {:+}.",
                    who.name,
                    rating.map_or(0, |rating| rating.value())
                )
            }
            Self::SupportDismissed { support, reason } => {
                format!("{by} dismisses {}'s support on “{title}”{}", support.who.name, because(reason))
            }
            Self::ModifierAdded { modifier } => {
                format!("{by} puts {:+} on this round of “{title}”: {}", modifier.value, stop(&modifier.source))
            }
            Self::LeadChanged { lead } => format!("{by} gives {} the lead of “{title}”.", lead.name),
            Self::TermsChanged { terms } => match terms.in_words().as_str() {
                "" => format!("{by} changes the terms of “{title}”: any skill, no difficulty and no cap on support."),
                terms => format!("{by} changes the terms of “{title}”.{terms}"),
            },
            Self::CheckRolled { lead, skill, round, rounds, scored } => {
                let result = result(scored, round == rounds, title);
                format!("{} rolls {skill} on “{title}”, round {round} of {rounds}{result}", lead.name)
            }
            Self::CheckRescored { round, rounds, scored } => {
                format!("{by} scores round {round} of “{title}” again{}", result(scored, round == rounds, title))
            }
        }
    }
}

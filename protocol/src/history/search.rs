//! Finding the entries that pass a query's filters.

use itertools::Itertools;
use jiff::{Timestamp, civil::DateTime, tz::Offset};

use super::{Archive, HistoryQuery, words::searchable};
use crate::{
    ids::{Millis, Seq},
    ledger::Viewer,
    limits,
    refusal::{Code, Decided, within},
    require,
    table::Event,
};

const USUAL_PAGE_ENTRIES: usize = 50;
/// As a kind: any entry that shows dice.
const ROLL: &str = "roll";

/// A page of history, before its entries are read.
#[derive(Debug, PartialEq)]
pub struct Matches {
    /// In order.
    pub seqs: Vec<Seq>,
    pub more: bool,
}

/// A form sends its empty fields too.
fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

/// The first instant of a day, minute or second, and the first one after it.
fn period(name: &str, typed: &str, offset: Offset) -> Decided<(Millis, Millis)> {
    let text = searchable(typed);
    let start =
        text.parse::<Timestamp>().or_else(|_| offset.to_timestamp(text.parse::<DateTime>()?)).map_err(|_| {
            Code::BadValue.because(format!("`{name}` is not a date. Write it as 2026-03-14, or as 2026-03-14T19:30."))
        })?;
    let clock = text.split(['t', ' ']).nth(1).and_then(|time| time.split(['+', '-']).next());
    let length = match clock.map(|clock| clock.matches(':').count()) {
        None => 86_400_000,
        Some(0 | 1) => 60_000,
        Some(_) => 1_000,
    };
    Ok((start.as_millisecond(), start.as_millisecond() + length))
}

fn kinds(typed: &str) -> Decided<Vec<String>> {
    let kinds = searchable(typed).split(',').map(|kind| kind.trim().replace(['-', ' '], "_")).unique().collect_vec();
    for kind in kinds.iter().filter(|kind| !kind.is_empty() && *kind != ROLL) {
        let known = Event::kinds().any(|known| known == kind);
        require!(known, BadValue, "No entry is of the kind {kind:?}. Pick from {ROLL}, {}.", Event::kinds().join(", "));
    }
    Ok(kinds)
}

impl Archive {
    /// The first and last entries that the query's bounds let in.
    fn bounds(&self, query: &HistoryQuery) -> Decided<(Seq, Seq)> {
        let minutes = within("`utc_offset`, in minutes,", query.utc_offset.unwrap_or(0), -24 * 60, 24 * 60)?;
        let offset = Offset::from_seconds(minutes * 60).expect("jiff takes offsets of up to 25 hours");
        let (mut first, mut last) = self.stretch(query.session)?.into_inner();
        if let Some(from) = given(&query.from) {
            first = first.max(self.index.last_before(period("from", from, offset)?.0) + 1);
        }
        if let Some(to) = given(&query.to) {
            last = last.min(self.index.last_before(period("to", to, offset)?.1));
        }
        let (after, before) = (query.after.unwrap_or(0), query.before.unwrap_or(Seq::MAX));
        Ok((first.max(after.saturating_add(1)), last.min(before.saturating_sub(1))))
    }

    pub fn search(&self, viewer: Viewer, query: &HistoryQuery) -> Decided<Matches> {
        let limit = within("`limit`", query.limit.unwrap_or(USUAL_PAGE_ENTRIES), 1, limits::PAGE_ENTRIES)?;
        let (first, last) = self.bounds(query)?;
        let character = given(&query.character).map(|name| self.index.character(name));
        let kinds = given(&query.kind).map(kinds).transpose()?.map(|kinds| {
            (kinds.iter().any(|kind| kind == ROLL), kinds.iter().filter_map(|kind| self.index.kind(kind)).collect_vec())
        });
        let text = searchable(given(&query.text).unwrap_or_default()).replace('"', " ");
        let words = text.split_whitespace().map(String::from).collect_vec();
        require!(words.len() <= limits::SEARCH_WORDS, OverLimit, "Search for at most {} words.", limits::SEARCH_WORDS);
        let mut has_words = (!words.is_empty()).then(|| self.index.words.having(words));

        let passes = |&seq: &Seq| {
            let seen = self.seen(seq, viewer);
            let facts = seen.facts;
            query.session.is_none_or(|session| Some(session) == seen.session())
                && query.seat.is_none_or(|seat| seat == seen.sender() || seat == seen.actor())
                && query.task.is_none_or(|task| Some(task) == seen.task())
                && character.is_none_or(|character| character == Some(facts.character))
                && kinds.as_ref().is_none_or(|(rolls, kinds)| *rolls && facts.shows_dice || kinds.contains(&facts.kind))
                && (query.interventions != Some(true)
                    || facts.intervenes
                    || self.hindsight().undone(seq, viewer).is_some())
                && has_words.as_mut().is_none_or(|has_words| has_words(seen.place))
        };
        let mut seqs = match query.after {
            Some(_) => (first..=last).filter(passes).take(limit + 1).collect_vec(),
            None => (first..=last).rev().filter(passes).take(limit + 1).collect_vec(),
        };
        let more = seqs.len() > limit;
        seqs.truncate(limit);
        seqs.sort_unstable();
        Ok(Matches { seqs, more })
    }
}

//! The chances of a total in which some values are dropped by rank.

use std::collections::BTreeMap;

use super::chances::{Budget, Chances, Costed, Heap, STEPS_PER_ENTRY, TooCostly, binomial};
use crate::dice::pool::Tally;

/// What it costs to find or make a state.
const STEPS_PER_STATE: usize = 400;

/// The total that `tally` makes of a pool, given as how many members follow each list of chances.
///
/// Visits the values in order, from the end nearer to what is kept. A state is how many members of each kind are yet
/// to be given a value, with the chances of the total so far; it is done once it has passed the last kept rank.
pub fn total(pool: &[(usize, &Chances)], tally: &Tally, budget: &mut Budget) -> Costed<Chances> {
    let size: usize = pool.iter().map(|(count, _)| count).sum();
    let kept = tally.kept(size);
    let descending = size - kept.start < kept.end;
    let kept = if descending { size - kept.end..size - kept.start } else { kept };

    let mut done = Heap::default();
    let start: Vec<usize> = pool.iter().map(|&(count, _)| count).collect();
    let mut states = BTreeMap::from([(start, vec![(0, 1.0)])]);
    for visit in visits(pool, descending, budget)? {
        let score = tally.score(visit.value).0;
        let mut next: BTreeMap<Vec<usize>, Heap> = BTreeMap::new();
        for (waiting, totals) in states {
            let rank = size - waiting.iter().sum::<usize>();
            let tries = waiting[visit.kind];
            budget.spend(tries + pool.len(), STEPS_PER_ENTRY)?;
            let weights = binomial(tries, visit.chance, visit.later.unwrap_or(0.0));
            let fewest = if visit.later.is_some() { 0 } else { tries };
            for hits in fewest..=tries {
                let scored = (rank + hits).min(kept.end).saturating_sub(rank.max(kept.start));
                let shift = score.checked_mul(scored as i64).ok_or(TooCostly)?;
                if rank + hits >= kept.end {
                    done.add_scaled(&totals, shift, weights[hits..].iter().sum(), budget)?;
                    break;
                }
                budget.spend(1, STEPS_PER_STATE + 8 * pool.len())?;
                let mut waiting = waiting.clone();
                waiting[visit.kind] -= hits;
                next.entry(waiting).or_default().add_scaled(&totals, shift, weights[hits], budget)?;
            }
        }
        states = next.into_iter().map(|(waiting, heap)| Ok((waiting, heap.finish()?))).collect::<Costed<_>>()?;
    }
    done.finish()
}

struct Visit {
    value: i64,
    /// Index into the pool.
    kind: usize,
    chance: f64,
    /// The chance of all this kind's values that are visited later, if there are any.
    later: Option<f64>,
}

fn visits(pool: &[(usize, &Chances)], descending: bool, budget: &mut Budget) -> Costed<Vec<Visit>> {
    let mut visits = Vec::new();
    for (kind, (_, chances)) in pool.iter().enumerate().filter(|(_, (count, _))| *count > 0) {
        budget.spend(chances.len(), STEPS_PER_STATE)?;
        let mut later = None;
        for index in 0..chances.len() {
            let (value, chance) = chances[if descending { index } else { chances.len() - 1 - index }];
            visits.push(Visit { value, kind, chance, later });
            later = Some(later.unwrap_or(0.0) + chance);
        }
    }
    visits.sort_by(|a, b| if descending { b.value.cmp(&a.value) } else { a.value.cmp(&b.value) });
    Ok(visits)
}

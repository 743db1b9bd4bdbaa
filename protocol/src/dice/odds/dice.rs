//! The odds of dice of one kind, with their modifiers.

use super::{
    Distribution, NEGLIGIBLE,
    chances::{
        Budget, Chances, Costed, Heap, STEPS_PER_ENTRY, TooCostly, binomial, check_totals, combine, map, plain_sum,
    },
    ranked, tallied,
};
use crate::dice::{
    arithmetic::{ENDLESS, Op, Span},
    limits::MAX_DICE_PER_ROLL,
    pool::{Dice, Explode},
};

pub fn odds(dice: &Dice, budget: &mut Budget) -> Costed<Distribution> {
    let count = dice.count as usize;
    if *dice == (Dice { count: dice.count, sides: dice.sides, fate: dice.fate, ..Dice::default() }) {
        let chances = plain_sum(count, dice.sides as usize, dice.value(1), budget)?;
        let span = dice.bounds();
        return Ok(Distribution { chances, span, mean: (span.min + span.max) as f64 / 2.0 });
    }
    let clamped = |value| dice.clamp(value);
    match dice.explode {
        None | Some((Explode::Compounding, _)) => {
            let die = Faces::new(dice, clamped, budget)?.chain(dice, budget)?;
            tallied(vec![(count, die)], &dice.tally, budget)
        }
        Some(_) if dice.tally.cuts.is_empty() => {
            let scores = Faces::new(dice, |value| dice.tally.score(clamped(value)).0, budget)?;
            scores.chain(dice, budget)?.repeated(count, budget)
        }
        Some((how, _)) => Faces::new(dice, clamped, budget)?.growing_pool(dice, how, budget),
    }
}

/// What one die is worth after its rerolls. `all` is the other two together.
struct Faces {
    all: Chances,
    exploding: Chances,
    standing: Chances,
}

impl Faces {
    fn new(dice: &Dice, worth: impl Fn(i64) -> i64, budget: &mut Budget) -> Costed<Self> {
        check_totals(dice.sides as usize)?;
        budget.spend(dice.sides as usize, STEPS_PER_ENTRY)?;
        let all: Chances =
            dice.values().map(|value| (value, dice.chance(value..value + 1))).filter(|face| face.1 > 0.0).collect();
        let (exploding, standing) = all.iter().partition(|face| dice.explode.is_some_and(|(_, on)| on.hits(face.0)));
        Ok(Self {
            all: map(&all, &worth, budget)?,
            exploding: map(&exploding, &worth, budget)?,
            standing: map(&standing, &worth, budget)?,
        })
    }

    /// The sum of one die and all that it explodes into.
    fn chain(&self, dice: &Dice, budget: &mut Budget) -> Costed<Distribution> {
        let mut heap = Heap::default();
        heap.add_scaled(&self.standing, 0, 1.0, budget)?;
        if matches!(dice.explode, Some((Explode::Once, _))) {
            heap.add_scaled(&combine(&self.exploding, Op::Add, &self.all, budget)?, 0, 1.0, budget)?;
            return Ok(Distribution::of(heap.finish()?));
        }
        let mut run = self.standing.clone();
        for _ in 1..explosion_counts(1, dice.explosion_chance(), 0)?.len() {
            run = combine(&run, Op::Add, &self.exploding, budget)?;
            heap.add_scaled(&run, 0, 1.0, budget)?;
        }
        let mut chain = Distribution::of(heap.finish()?);
        chain.span = endless(chain.span, self.exploding.iter().map(|face| face.0));
        Ok(chain)
    }

    /// Keeping or dropping among dice that explode into more dice. Given how many exploded, the pool is so many
    /// independent dice of each sort.
    fn growing_pool(&self, dice: &Dice, how: Explode, budget: &mut Budget) -> Costed<Distribution> {
        let (count, chance, tally) = (dice.count as usize, dice.explosion_chance(), &dice.tally);
        let weights = if how == Explode::Once {
            binomial(count, chance, 1.0 - chance)
        } else {
            // However unlikely, enough explosions to fill every cut decide the least and greatest total.
            explosion_counts(count, chance, tally.cuts.iter().map(|cut| cut.count).sum())?
        };
        let mut heap = Heap::default();
        for (exploded, weight) in weights.into_iter().enumerate() {
            let added_freely = if how == Explode::Once { exploded } else { 0 };
            let pool = [(count - added_freely, &self.standing), (exploded, &self.exploding), (added_freely, &self.all)];
            if pool.iter().all(|(count, faces)| *count == 0 || !faces.is_empty()) {
                heap.add_scaled(&ranked::total(&pool, tally, budget)?, 0, weight, budget)?;
            }
        }
        let mut total = Distribution::of(heap.finish()?);
        if how != Explode::Once && tally.cuts.iter().all(|cut| !cut.keep) {
            total.span = endless(total.span, self.exploding.iter().map(|face| tally.score(face.0).0));
        }
        Ok(total)
    }
}

/// `span`, once any of `scores` can be added over and over.
fn endless(span: Span, scores: impl Iterator<Item = i64>) -> Span {
    scores.fold(span, |span, score| match score {
        ..0 => Span { min: -ENDLESS, ..span },
        0 => span,
        1.. => Span { max: ENDLESS, ..span },
    })
}

/// The chance of each number of explosions among `count` dice, up to `at_least` and on until the rest is negligible.
fn explosion_counts(count: usize, chance: f64, at_least: usize) -> Costed<Vec<f64>> {
    let mut weights = vec![(1.0 - chance).powi(count as i32)];
    for exploded in 1..=MAX_DICE_PER_ROLL as usize {
        let ratio = chance * (count + exploded - 1) as f64 / exploded as f64;
        let weight = weights[exploded - 1] * ratio;
        // The ratios never rise, so a geometric series bounds what is left.
        if exploded > at_least && weight < NEGLIGIBLE * (1.0 - ratio) {
            return Ok(weights);
        }
        weights.push(weight);
    }
    Err(TooCostly)
}

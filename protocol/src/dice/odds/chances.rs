//! Lists of chances, the ways to combine them, and what that may cost.

use crate::dice::{arithmetic::Op, limits::MAX_ODDS_TOTALS};

/// Each possible value with its chance, ascending. A chance that underflows stays in the list, as zero.
pub type Chances = Vec<(i64, f64)>;

pub struct TooCostly;

pub type Costed<T> = Result<T, TooCostly>;

/// Steps still to spend. Work is paid for before it is done.
pub struct Budget(u64);

/// What it costs to put one chance in a sorted list.
pub const STEPS_PER_ENTRY: usize = 32;

impl Budget {
    pub fn new(steps: u64) -> Self {
        Self(steps)
    }

    pub fn spend(&mut self, times: usize, steps: usize) -> Costed<()> {
        self.0 = self.0.checked_sub((times as u64).saturating_mul(steps as u64)).ok_or(TooCostly)?;
        Ok(())
    }
}

pub fn check_totals(count: usize) -> Costed<()> {
    if count > MAX_ODDS_TOTALS { Err(TooCostly) } else { Ok(()) }
}

/// Chances being added up in any order.
#[derive(Default)]
pub struct Heap {
    entries: Chances,
    merged: usize,
}

impl Heap {
    pub fn add(&mut self, entries: impl ExactSizeIterator<Item = (i64, f64)>, budget: &mut Budget) -> Costed<()> {
        budget.spend(entries.len() + 1, STEPS_PER_ENTRY)?;
        self.entries.extend(entries);
        if self.entries.len() > 4 * self.merged + 256 { self.merge() } else { Ok(()) }
    }

    /// Adds `chances`, moved by `shift` and scaled by `weight`.
    pub fn add_scaled(&mut self, chances: &Chances, shift: i64, weight: f64, budget: &mut Budget) -> Costed<()> {
        for (end, _) in chances.first().into_iter().chain(chances.last()) {
            end.checked_add(shift).ok_or(TooCostly)?;
        }
        self.add(chances.iter().map(|&(value, chance)| (value + shift, chance * weight)), budget)
    }

    pub fn finish(mut self) -> Costed<Chances> {
        self.merge()?;
        Ok(self.entries)
    }

    fn merge(&mut self) -> Costed<()> {
        self.entries.sort_by_key(|&(value, _)| value);
        self.entries.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            if same {
                kept.1 += next.1;
            }
            same
        });
        self.merged = self.entries.len();
        check_totals(self.merged)
    }
}

pub fn map(chances: &Chances, change: impl Fn(i64) -> i64, budget: &mut Budget) -> Costed<Chances> {
    let mut heap = Heap::default();
    heap.add(chances.iter().map(|&(value, chance)| (change(value), chance)), budget)?;
    heap.finish()
}

/// The chances of `a op b`, for independent `a` and `b`. Empty if either is.
pub fn combine(a: &Chances, op: Op, b: &Chances, budget: &mut Budget) -> Costed<Chances> {
    let (Some(a_ends), Some(b_ends)) = (ends(a), ends(b)) else { return Ok(Vec::new()) };
    for (x, y) in itertools::iproduct!(a_ends, b_ends) {
        i64::try_from(op.apply(x.into(), y.into())).map_err(|_| TooCostly)?;
    }
    let dense = |chances: &Chances, [low, high]: [i64; 2]| high.abs_diff(low) < 8 * chances.len() as u64;
    if op == Op::Add && dense(a, a_ends) && dense(b, b_ends) {
        return if a.len() < b.len() { convolve(a, b, budget) } else { convolve(b, a, budget) };
    }
    // Checked at once, so that a hopeless product is refused before any of it is worked out.
    budget.spend(a.len(), b.len() * STEPS_PER_ENTRY / 2)?;
    let mut heap = Heap::default();
    for &(y, q) in b {
        heap.add(a.iter().map(|&(x, p)| (op.apply(x.into(), y.into()) as i64, p * q)), budget)?;
    }
    heap.finish()
}

pub fn ends(chances: &Chances) -> Option<[i64; 2]> {
    Some([chances.first()?.0, chances.last()?.0])
}

/// A sum, by arrays. An impossible value is held as -0.0, which survives being scaled and added to itself, while a
/// chance that underflows becomes +0.0; so the sign tells them apart at no cost.
fn convolve(short: &Chances, long: &Chances, budget: &mut Budget) -> Costed<Chances> {
    let offset = |chances: &Chances, value: i64| (value - chances[0].0) as usize;
    let width = |chances: &Chances| offset(chances, chances[chances.len() - 1].0) + 1;
    budget.spend(short.len() + STEPS_PER_ENTRY, width(long))?;
    let mut row = vec![-0.0; width(long)];
    for &(value, chance) in long {
        row[offset(long, value)] = chance;
    }
    let mut sums = vec![-0.0_f64; width(short) + row.len() - 1];
    for &(value, chance) in short {
        for (sum, other) in sums[offset(short, value)..].iter_mut().zip(&row) {
            *sum += chance * other;
        }
    }
    let low = short[0].0 + long[0].0;
    let possible = sums.into_iter().enumerate().filter(|(_, chance)| chance.is_sign_positive());
    let sums: Chances = possible.map(|(index, chance)| (low + index as i64, chance)).collect();
    check_totals(sums.len())?;
    Ok(sums)
}

/// The sum of `count` plain dice with faces from `lowest` up, in time proportional to `count` times its width.
pub fn plain_sum(count: usize, sides: usize, lowest: i64, budget: &mut Budget) -> Costed<Chances> {
    let width = count.saturating_mul(sides - 1).saturating_add(1);
    check_totals(width)?;
    budget.spend(count + STEPS_PER_ENTRY, width)?;
    let (mut sums, mut next) = (vec![1.0], Vec::new());
    let share = 1.0 / sides as f64;
    for _ in 0..count {
        // A sliding window would lose the small chances of the falling half to cancellation, so that half is mirrored.
        let width = sums.len() + sides - 1;
        let mut window = 0.0;
        next.clear();
        next.extend((0..width.div_ceil(2)).map(|index| {
            let leaving = index.checked_sub(sides).map_or(0.0, |index| sums[index]);
            window += sums.get(index).unwrap_or(&0.0) - leaving;
            window * share
        }));
        next.extend_from_within(..width / 2);
        next[width.div_ceil(2)..].reverse();
        std::mem::swap(&mut sums, &mut next);
    }
    Ok((lowest * count as i64..).zip(sums).collect())
}

/// The chance of each number of hits in `tries`, where `hit` and `miss` are relative weights.
pub fn binomial(tries: usize, hit: f64, miss: f64) -> Vec<f64> {
    // Working outward from the likeliest count, nothing overflows and only what is negligible underflows.
    let (hit, miss) = if hit + miss > 0.0 { (hit / (hit + miss), miss / (hit + miss)) } else { (1.0, 0.0) };
    let likeliest = (((tries + 1) as f64 * hit) as usize).min(tries);
    let mut weights = vec![1.0; tries + 1];
    for hits in likeliest..tries {
        weights[hits + 1] = weights[hits] * (tries - hits) as f64 * hit / ((hits + 1) as f64 * miss);
    }
    for hits in (0..likeliest).rev() {
        weights[hits] = weights[hits + 1] * (hits + 1) as f64 * miss / ((tries - hits) as f64 * hit);
    }
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}

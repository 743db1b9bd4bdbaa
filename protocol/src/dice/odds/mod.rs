//! The chance of each total of an expression, by calculation.

mod chances;
mod dice;
mod ranked;

use super::{
    DiceError,
    arithmetic::{ENDLESS, Op, Span},
    pool::Tally,
    tree::Node,
};
use chances::{Budget, Chances, Costed, TooCostly, combine, ends, map};

/// The endless tail of exploding dice is cut where less than this much chance is left.
const NEGLIGIBLE: f64 = 1e-20;

/// The odds of a dice expression.
#[derive(Clone, Debug, PartialEq)]
pub struct Distribution {
    chances: Chances,
    /// Exact, even where `chances` has been cut short.
    span: Span,
    mean: f64,
}

impl Distribution {
    /// `None` where dice explode downward without end.
    pub fn min(&self) -> Option<i64> {
        self.span.min.try_into().ok()
    }

    /// `None` where dice explode upward without end.
    pub fn max(&self) -> Option<i64> {
        self.span.max.try_into().ok()
    }

    /// For exploding dice, the limit that the mean tends to.
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// Each total with its chance, ascending. Leaves out chances too small for an `f64`, and the far tail of
    /// exploding dice, which is below the rounding error of the rest.
    pub fn chances(&self) -> impl Iterator<Item = (i64, f64)> + '_ {
        self.chances.iter().copied().filter(|&(_, chance)| chance > 0.0)
    }

    fn of(chances: Chances) -> Self {
        let [min, max] = ends(&chances).expect("every roll has a total");
        let (moment, mass) =
            chances.iter().fold((0.0, 0.0), |(m, p), &(v, chance)| (m + v as f64 * chance, p + chance));
        Self { chances, span: Span::new(min, max), mean: moment / mass }
    }

    fn certain(value: i64) -> Self {
        Self::of(vec![(value, 1.0)])
    }

    fn negated(mut self) -> Costed<Self> {
        self.chances.reverse();
        for (value, _) in &mut self.chances {
            *value = value.checked_neg().ok_or(TooCostly)?;
        }
        Ok(Self { chances: self.chances, span: Span::new(-self.span.max, -self.span.min), mean: 0.0 - self.mean })
    }

    fn apply(&self, op: Op, other: &Self, budget: &mut Budget) -> Costed<Self> {
        let mut result = Self::of(combine(&self.chances, op, &other.chances, budget)?);
        result.span = self.span.apply(op, other.span);
        match op {
            Op::Add => result.mean = self.mean + other.mean,
            Op::Multiply => result.mean = self.mean * other.mean + 0.0,
            Op::Subtract | Op::Divide(_) => {}
        }
        result.cut_endless_tails();
        Ok(result)
    }

    /// The sum of `count` of these, by doubling.
    fn repeated(&self, count: usize, budget: &mut Budget) -> Costed<Self> {
        if count == 1 {
            return Ok(self.clone());
        }
        let half = self.repeated(count / 2, budget)?;
        let even = half.apply(Op::Add, &half, budget)?;
        if count.is_multiple_of(2) { Ok(even) } else { even.apply(Op::Add, self, budget) }
    }

    fn cut_endless_tails(&mut self) {
        fn tail<'a>(from_end: impl Iterator<Item = &'a (i64, f64)>) -> usize {
            let mut mass = 0.0;
            let negligible = |entry: &&(i64, f64)| {
                mass += entry.1;
                mass < NEGLIGIBLE
            };
            from_end.take_while(negligible).count()
        }
        if self.span.max == ENDLESS {
            self.chances.truncate(self.chances.len() - tail(self.chances.iter().rev()));
        }
        if self.span.min == -ENDLESS {
            self.chances.drain(..tail(self.chances.iter()));
        }
    }

    /// Lists the least and greatest values if they were cut off, so that a count can see that they are possible.
    fn list_ends(&mut self) {
        let [min, max] = [self.span.min, self.span.max].map(|end| end.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
        for end in [min, max] {
            if let Err(index) = self.chances.binary_search_by_key(&end, |&(value, _)| value) {
                self.chances.insert(index, (end, 0.0));
            }
        }
    }
}

pub(super) fn odds(root: &Node, steps: u64) -> Result<Distribution, DiceError> {
    node(root, &mut Budget::new(steps)).map_err(|TooCostly| {
        DiceError::new("These odds are too costly to work out; use fewer or smaller dice, or just roll them.".into())
    })
}

fn node(tree: &Node, budget: &mut Budget) -> Costed<Distribution> {
    match tree {
        Node::Number(number) => Ok(Distribution::certain(*number)),
        Node::Dice(dice) => dice::odds(dice, budget),
        Node::Group(members, tally) => {
            let pool = members.iter().map(|member| Ok((1, node(member, budget)?))).collect::<Costed<_>>()?;
            tallied(pool, tally, budget)
        }
        Node::Binary(Op::Subtract, pair) => {
            node(&pair.0, budget)?.apply(Op::Add, &node(&pair.1, budget)?.negated()?, budget)
        }
        Node::Binary(op, pair) => node(&pair.0, budget)?.apply(*op, &node(&pair.1, budget)?, budget),
        Node::Negated(inner) => node(inner, budget)?.negated(),
        Node::Bracketed(_, inner) | Node::Labelled(inner, _) => node(inner, budget),
    }
}

/// The total that `tally` makes of a pool, given as how many members have each distribution.
fn tallied(mut pool: Vec<(usize, Distribution)>, tally: &Tally, budget: &mut Budget) -> Costed<Distribution> {
    let counting = tally.count.is_some();
    if counting {
        pool.iter_mut().for_each(|(_, member)| member.list_ends());
    }
    if tally.cuts.is_empty() {
        return pool.into_iter().try_fold(Distribution::certain(0), |sum, (count, mut member)| {
            if counting {
                member = Distribution::of(map(&member.chances, |value| tally.score(value).0, budget)?);
            }
            sum.apply(Op::Add, &member.repeated(count, budget)?, budget)
        });
    }
    let chances: Vec<_> = pool.iter().map(|(count, member)| (*count, &member.chances)).collect();
    let mut total = Distribution::of(ranked::total(&chances, tally, budget)?);
    if !counting {
        let spans: Vec<_> = pool.iter().flat_map(|(count, member)| std::iter::repeat_n(member.span, *count)).collect();
        total.span = tally.span(&spans);
    }
    Ok(total)
}

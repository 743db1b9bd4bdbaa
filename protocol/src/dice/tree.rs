//! A parsed expression, and its canonical notation.

use std::fmt;

use itertools::Itertools;

use super::{
    arithmetic::Op,
    pool::{Dice, Tally},
};

/// Brackets are nodes too, so printing needs no rules of precedence.
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Number(i64),
    Dice(Box<Dice>),
    Group(Vec<Node>, Box<Tally>),
    Binary(Op, Box<(Node, Node)>),
    Negated(Box<Node>),
    /// After the name of a rounding function, or `""`. The division inside already holds that rounding.
    Bracketed(&'static str, Box<Node>),
    Labelled(Box<Node>, String),
}

impl Node {
    /// What this adds and subtracts, in order, with labels and plain brackets taken off.
    pub fn terms(&self) -> Vec<(Op, &Node)> {
        let signed = |sign, (inner, term)| (if inner == sign { Op::Add } else { Op::Subtract }, term);
        match self {
            Self::Binary(sign @ (Op::Add | Op::Subtract), pair) => {
                let mut terms = pair.0.terms();
                terms.extend(pair.1.terms().into_iter().map(|term| signed(*sign, term)));
                terms
            }
            Self::Negated(inner) => inner.terms().into_iter().map(|term| signed(Op::Subtract, term)).collect(),
            Self::Bracketed("", inner) | Self::Labelled(inner, _) => inner.terms(),
            _ => vec![(Op::Add, self)],
        }
    }

    /// The sides of the largest die, or 0 without dice.
    pub fn most_sides(&self) -> u32 {
        match self {
            Self::Number(_) => 0,
            Self::Dice(dice) => dice.sides,
            Self::Group(members, _) => members.iter().map(Self::most_sides).max().unwrap_or(0),
            Self::Binary(_, pair) => pair.0.most_sides().max(pair.1.most_sides()),
            Self::Negated(inner) | Self::Bracketed(_, inner) | Self::Labelled(inner, _) => inner.most_sides(),
        }
    }

    /// How many dice there are before any reroll or explosion.
    pub fn dice_count(&self) -> u32 {
        match self {
            Self::Number(_) => 0,
            Self::Dice(dice) => dice.count,
            Self::Group(members, _) => members.iter().map(Self::dice_count).sum(),
            Self::Binary(_, pair) => pair.0.dice_count() + pair.1.dice_count(),
            Self::Negated(inner) | Self::Bracketed(_, inner) | Self::Labelled(inner, _) => inner.dice_count(),
        }
    }

    /// The leftmost d20 dice.
    pub fn first_d20(&mut self) -> Option<&mut Dice> {
        match self {
            Self::Number(_) => None,
            Self::Dice(dice) => (dice.sides == 20).then_some(dice),
            Self::Group(members, _) => members.iter_mut().find_map(Self::first_d20),
            Self::Binary(_, pair) => pair.0.first_d20().or_else(|| pair.1.first_d20()),
            Self::Negated(inner) | Self::Bracketed(_, inner) | Self::Labelled(inner, _) => inner.first_d20(),
        }
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Dice(dice) => write!(f, "{dice}"),
            Self::Group(members, tally) => write!(f, "{{{}}}{tally}", members.iter().format(", ")),
            Self::Binary(op, pair) => write!(f, "{}{}{}", pair.0, op.symbol(), pair.1),
            Self::Negated(inner) => write!(f, "-{inner}"),
            Self::Bracketed(function, inner) => write!(f, "{function}({inner})"),
            Self::Labelled(inner, label) => write!(f, "{inner} [{label}]"),
        }
    }
}

//! Whole-number arithmetic, on single values and on spans of them.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
    Divide(Rounding),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rounding {
    Down,
    Up,
    HalfUp,
    HalfDown,
}

impl Rounding {
    /// How to round `x` so that `-x` comes out rounded this way.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Down => Self::Up,
            Self::Up => Self::Down,
            Self::HalfUp => Self::HalfDown,
            Self::HalfDown => Self::HalfUp,
        }
    }
}

impl Op {
    /// The parser has refused any divisor that can be zero.
    pub fn apply(self, a: i128, b: i128) -> i128 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a.saturating_mul(b),
            Self::Divide(rounding) => {
                let (a, b) = (a * b.signum(), b.abs());
                let nudge = match rounding {
                    Rounding::Down => 0,
                    Rounding::Up => b - 1,
                    Rounding::HalfUp => b / 2,
                    Rounding::HalfDown => (b - 1) / 2,
                };
                (a + nudge).div_euclid(b)
            }
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => " + ",
            Self::Subtract => " - ",
            Self::Multiply => " * ",
            Self::Divide(_) => " / ",
        }
    }
}

/// Stands for infinity in a [`Span`]. Divided by the largest total, it is still too large for an `i64`.
pub const ENDLESS: i128 = 1 << 120;

/// The least and greatest value of something, inclusive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub min: i128,
    pub max: i128,
}

impl Span {
    pub fn new(min: impl Into<i128>, max: impl Into<i128>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    pub fn point(value: i64) -> Self {
        Self::new(value, value)
    }

    /// Each operator is monotonic in either operand, so the extremes are at the corners.
    pub fn apply(self, op: Op, other: Self) -> Self {
        let corner = |a, b| match op.apply(a, b) {
            value if i64::try_from(value).is_ok() => value,
            value => value.signum() * ENDLESS,
        };
        let [a, b] = [other.min, other.max].map(|value| corner(self.min, value));
        let [c, d] = [other.min, other.max].map(|value| corner(self.max, value));
        Self { min: a.min(b).min(c).min(d), max: a.max(b).max(c).max(d) }
    }
}

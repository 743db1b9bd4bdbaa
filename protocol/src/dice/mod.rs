//! Dice notation, rolling and odds.

//! The words around the arithmetic: a chat prefix before it; `adv`, `dis` and a comment after it.

use winnow::{Parser, token::one_of};

use super::{
    modifiers::{self, Modifier},
    tokens::{
        Parsed, eat, free_text, is_comparison, is_divide, is_sign, is_space, is_times, keyword, refuse, spaces,
        starts_dice,
    },
};
use crate::dice::{Prefix, pool::Cut, tree::Node};

const PREFIXES: &[(&str, Option<Prefix>)] = &[
    ("r", None),
    ("roll", None),
    ("pr", Some(Prefix::Public)),
    ("publicroll", Some(Prefix::Public)),
    ("gr", Some(Prefix::Gm)),
    ("gmr", Some(Prefix::Gm)),
    ("gmroll", Some(Prefix::Gm)),
    ("br", Some(Prefix::Blind)),
    ("broll", Some(Prefix::Blind)),
    ("blindroll", Some(Prefix::Blind)),
    ("selfroll", Some(Prefix::SelfOnly)),
];

pub fn prefix<'a>(input: &mut &'a str) -> Parsed<'a, Option<Prefix>> {
    spaces(input);
    let start = *input;
    if eat(input, one_of(['/', '!']).void()).is_none() {
        return Ok(None);
    }
    if keyword(input, &[("sr", ())]).is_some() {
        return refuse(
            start,
            "/sr is a self roll in Foundry and a blind roll in Roll20; write /selfroll or /blindroll",
        );
    }
    keyword(input, PREFIXES)
        .map_or_else(|| refuse(start, "begin with /roll, /gmroll, /blindroll, /selfroll or just the dice"), Ok)
}

/// `true` for advantage and `false` for disadvantage.
pub fn edge(input: &mut &str) -> Option<bool> {
    let names = [("adv", true), ("advantage", true), ("dis", false), ("disadv", false), ("disadvantage", false)];
    let mut rest = *input;
    let edge = keyword(&mut rest, &names)?;
    rest = rest.trim_start_matches([',', ':', ';', '.', '!']);
    // So that "dis-arm" stays a word.
    if rest.starts_with(|c| !is_space(c) && c != '#') {
        return None;
    }
    *input = rest;
    Some(edge)
}

/// Reads all that follows the arithmetic, applies `adv` or `dis` to `root`, and gives the comment.
/// Adds any die that this takes to `draws`.
pub fn trailer<'a>(mut input: &'a str, root: &mut Node, draws: &mut f64) -> Parsed<'a, Option<String>> {
    let mut apart = input.starts_with(is_space);
    spaces(&mut input);
    if input.is_empty() {
        return Ok(None);
    }
    let mut place = input;
    while let Some(highest) = edge(&mut input) {
        *draws += roll_twice(root, highest, place)?;
        spaces(&mut input);
        (place, apart) = (input, true);
    }

    let (words, remark) = input.split_once('#').unwrap_or((input, ""));
    let mut words = words.trim_end_matches(is_space);
    if !words.is_empty() {
        check_words(words, input, apart)?;
        // Avrae also takes these after a comment: `1d20+5 stealth adv`.
        let before = words.trim_end_matches(|c| !is_space(c));
        if let Some(highest) = keyword(&mut &words[before.len()..], &[("adv", true), ("dis", false)])
            && words.len() - before.len() == "adv".len()
            && root.first_d20().is_some()
        {
            *draws += roll_twice(root, highest, &input[before.len()..])?;
            words = before;
        }
    }
    Ok(match (free_text(words, input)?, free_text(remark, remark)?) {
        (Some(words), Some(remark)) => Some(format!("{words} #{remark}")),
        (words, remark) => words.or(remark),
    })
}

fn roll_twice<'a>(root: &mut Node, highest: bool, place: &'a str) -> Parsed<'a, f64> {
    let Some(dice) = root.first_d20().filter(|dice| dice.count == 1 && dice.tally.cuts.is_empty()) else {
        return refuse(place, "adv or dis goes once, on a single d20; for other dice use kh or kl, as in 2d8kh1");
    };
    if dice.explode.is_some() {
        return refuse(place, "adv and dis do not fit an exploding die; write a group, as in {1d20!, 1d20!}kh1");
    }
    let added = dice.mean_draws();
    dice.count = 2;
    dice.tally.cuts.push(Cut { keep: true, highest, count: 1 });
    Ok(added)
}

/// Refuses a comment that may have been meant as part of the roll. `words` is at the head of `place`.
fn check_words<'a>(words: &str, place: &'a str, apart: bool) -> Parsed<'a, ()> {
    if words.starts_with([')', ']', '}']) {
        return refuse(place, "this bracket was never opened; open it or take it out");
    }
    if words.starts_with(is_comparison) {
        return refuse(place, "a total is not compared; count dice, as in 4d6cs>=5, or put # before a comment");
    }
    if starts_modifier(words) && !starts_dice(words) {
        return refuse(place, "write a modifier right after its dice, as in 4d6kh3, or put # before a comment");
    }
    let opening = words.trim_start_matches(['(', '"', '\'']);
    if !apart || starts_dice(opening) || !opening.starts_with(|c: char| !c.is_numeric() && !c.is_ascii_punctuation()) {
        return refuse(place, "put +, -, * or / between terms, or # before a comment");
    }
    let mut previous = ' ';
    for (index, c) in words.char_indices() {
        let operand = words[index + c.len_utf8()..].trim_start_matches(|c| is_space(c) || is_sign(c) || c == '(');
        let operator = is_sign(c) || is_times(c) || is_divide(c);
        if (operator && (operand.starts_with(char::is_numeric) || starts_dice(operand)))
            || (!previous.is_alphanumeric() && starts_dice(&words[index..]))
        {
            return refuse(
                &place[index..],
                "this would be lost in the comment; put labels in brackets, as in 1d8 [cold] + 2, or # before a comment",
            );
        }
        previous = c;
    }
    Ok(())
}

/// `kh3`, `kh stealth` or `x 2`, but not `keep`, `max damage` or `x marks the spot`.
fn starts_modifier(words: &str) -> bool {
    let mut after = words;
    let Some(modifier) = modifiers::name(&mut after) else { return false };
    let rest = after.trim_start_matches(is_space);
    let whole_word = rest.is_empty() || (after.starts_with(is_space) && words.len() - after.len() > 1);
    rest.starts_with(|c: char| c.is_ascii_digit() || is_comparison(c))
        || (whole_word && !matches!(modifier, Modifier::Min | Modifier::Max))
}

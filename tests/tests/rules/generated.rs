//! The generator reaches all of the game, so that what is tested on its games is tested on everything.

use std::collections::BTreeSet;

use rollbook_protocol::table::{Command, Event};
use rollbook_tests::game::{Game, Group, Mix, Step};

#[test]
fn generated_games_reach_every_command_and_event() {
    let mut unseen: BTreeSet<_> = Command::kinds().chain(Event::kinds()).collect();
    let (mut tried, mut accepted) = (0, 0);
    for seed in 0..3 {
        let mut group = Group::new(seed, Mix::Everything);
        unseen.remove(group.game.record(1).read().unwrap().event().kind());
        while group.game.seq() < 1_500 {
            let step = group.next_step();
            tried += 1;
            let Ok(entry) = group.take(&step) else { continue };
            accepted += 1;
            unseen.remove(entry.event().kind());
            unseen.remove(entry.open.event.kind());
            if let Step::Command(request) = step {
                unseen.remove(request.command.kind());
            }
        }
    }
    assert_eq!(unseen, BTreeSet::new());
    assert!(accepted * 4 > tried * 3, "only {accepted} of {tried} steps were accepted");
}

#[test]
fn a_campaign_is_the_same_each_time_and_keeps_finishing_tasks() {
    let game = Game::campaign(7, 2_000);
    assert_eq!(game.records[..300], Game::campaign(7, 300).records);
    let late: Vec<_> = game.records[1_500..].iter().map(|record| record.read().unwrap()).collect();
    let opened = late.iter().filter(|entry| entry.event().kind().ends_with("_task_opened")).count();
    assert!(opened >= 5, "{opened} tasks were opened in the last 500 entries");
    assert!(late.last().unwrap().open.session >= Some(4));
}

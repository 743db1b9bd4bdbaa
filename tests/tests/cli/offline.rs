//! The commands that need no server and no seat.

use std::fs;

use rollbook_protocol::ledger::Header;
use rollbook_tests::game::{GM, Game};
use serde_json::json;

use crate::device::Device;

#[test]
fn odds_are_exact() {
    let device = Device::new();
    for (arguments, field, exact, within) in [
        ("dice 2d6+3", "min", 5.0, 0.0),
        ("dice 4d6kh3", "mean", 15869.0 / 1296.0, 1e-12),
        ("dice -1d4 + 10", "max", 9.0, 0.0),
        ("complex --steps 3 --modifier 0", "mean_units", 4.7930, 5e-5),
        ("complex --steps 20 --modifier +2", "mean_units", 22.7111, 5e-5),
        ("complex --steps 1 --modifier -2", "mean_units", 3.6, 1e-12),
        ("complex --difficulty hard", "mean_units", 14.1235, 5e-5),
        ("dynamic --rounds 3 --training professional --modifier 0", "disaster", 617.0 / 4096.0, 1e-12),
        ("dynamic --rounds 3 --training Professional", "partial", 1095.0 / 2048.0, 1e-12),
        ("dynamic --rounds 1 --training master --modifier -2", "extraordinary", 1.0 / 24.0, 1e-12),
    ] {
        let given = device.json(&format!("odds {arguments}"))[field].as_f64().unwrap();
        assert!((given - exact).abs() <= within, "{arguments}: {given}");
    }
    assert_eq!(device.json("odds dice 3d6!")["max"], json!(null));
    assert!(device.says("odds dice 2d6").contains(&format!(" 7    58.3%  16.7% {}\n", "█".repeat(36))));
    assert_eq!(device.fails("odds dynamic --rounds 4 --training master")["code"], "bad_value");
    assert!(!device.path("home").exists());
}

fn exported(game: &Game) -> String {
    let (state, mut export) = (game.table.state(true), Vec::new());
    Header::new(state, state.seat(GM).unwrap()).write_line(&mut export);
    (1..).zip(game.seen_by(GM)).for_each(|(seq, record)| record.write_line(seq, &mut export));
    String::from_utf8(export).unwrap()
}

#[test]
fn verify_passes_an_export_and_names_the_first_bad_entry() {
    let (device, export) = (Device::new(), exported(&Game::varied(7, 300)));
    fs::write(device.path("good"), export.replace('\n', "\r\n\r\n")).unwrap();
    assert_eq!(device.json("verify good")["counts"]["entries"], 300);

    let mut lines: Vec<_> = export.lines().collect();
    lines.remove(120);
    fs::write(device.path("bad"), lines.join("\n")).unwrap();
    assert_eq!(device.fails("verify bad")["seq"], 120);
    assert!(device.fails("replay bad --at 200")["message"].as_str().unwrap().contains("seq 120"));
    assert!(device.fails("verify missing")["message"].as_str().unwrap().starts_with("Cannot open missing"));
}

#[test]
fn replay_gives_the_state_after_any_entry() {
    let device = Device::new();
    fs::write(device.path("log"), exported(&Game::varied(7, 300))).unwrap();
    for at in [20, 150, 300] {
        assert_eq!(device.json(&format!("replay log --at {at}")), json!(Game::varied(7, at).view(GM)));
    }
    assert_eq!(device.fails("replay log --at 301")["code"], "not_found");
    assert_eq!(device.json_lines("replay log --from 291 --speed 1000").len(), 10);

    let mut stepping = device.start("replay log --step");
    stepping.type_line("");
    stepping.hear(&json!(2));
    assert_eq!((stepping.finish(), stepping.events.len()), (Some(0), 2));
}

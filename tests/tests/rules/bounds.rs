//! What happens at the limits of a table and of a task.

use rollbook_protocol::{limits, refusal::Code};
use rollbook_tests::game::GM;
use serde_json::{Value, json};

use crate::stage::{MIRA, assert_has, card, play, send, table};

fn opening(secrecy: &str) -> Value {
    json!({"type": "open_complex_task", "title": "A", "difficulty": "hard", "steps": 1, "secrecy": secrecy})
}

#[test]
fn each_list_takes_its_limit_and_no_more() {
    let task = table().seq() + 1;
    let rows = [
        (opening("open"), limits::OPEN_TASKS - 1),
        (json!({"type": "save_draft", "open": opening("open")}), limits::DRAFTS),
        (json!({"type": "add_obstacle", "task": task, "modifier": -1}), limits::TASK_ITEMS),
        (json!({"type": "add_gate", "task": task, "text": "a"}), limits::TASK_ITEMS),
        (json!({"type": "grant_relevance", "task": task, "tier": "general"}), limits::TASK_ITEMS),
        (json!({"type": "claim_relevance", "task": task, "tier": "general", "reason": "a"}), limits::TASK_ITEMS),
        (json!({"type": "set_unit", "task": task, "unit": "days"}), limits::TASK_ENTRIES - 1),
    ];
    for (command, room) in rows {
        let mut game = table();
        play(&mut game, GM, opening("open"));
        for _ in 0..room {
            play(&mut game, GM, command.clone());
        }
        assert_eq!(send(&mut game, GM, None, &command.to_string()).unwrap_err().code, Code::OverLimit, "{command}");
        play(&mut game, GM, json!({"type": "abandon_task", "task": task}));
    }
}

#[test]
fn old_finished_tasks_leave_the_view_and_then_undo_but_can_always_be_revealed() {
    let mut game = table();
    let mut finished = |secrecy| {
        let task = play(&mut game, GM, opening(secrecy));
        (task, play(&mut game, GM, json!({"type": "grant_windfall", "task": task})))
    };
    let ((secret, _), (_, too_old)) = (finished("gm_only"), finished("open"));
    let recent: Vec<_> = (0..limits::FINISHED_TASKS_UNDOABLE).map(|_| finished("open")).collect();
    assert_eq!(game.view(MIRA).tasks.len(), limits::FINISHED_TASKS_SHOWN);

    let undo = |seq| json!({"type": "undo", "seq": seq});
    assert_eq!(send(&mut game, GM, None, &undo(too_old).to_string()).unwrap_err().code, Code::CannotUndo);
    let (task, windfall) = recent[0];
    play(&mut game, GM, undo(windfall));
    assert_has(&card(&game, MIRA, task), &json!({"status": "open"}));
    play(&mut game, GM, json!({"type": "reveal", "seq": secret}));
    assert_has(&card(&game, MIRA, secret), &json!({"status": "done", "steps_done": 1}));
}

#[test]
fn a_roll_is_never_refused_for_how_its_dice_fell() {
    let mut game = table();
    for _ in 0..20 {
        play(&mut game, MIRA, json!({"type": "roll_dice", "dice": "1d2! + 998d2"}));
    }
}

#[test]
fn a_time_unit_too_short_to_count_is_refused() {
    let (mut game, mut open) = (table(), opening("open"));
    open["unit"] = json!("5e-324 seconds");
    assert_eq!(send(&mut game, GM, None, &open.to_string()).unwrap_err().code, Code::BadCommand);
}

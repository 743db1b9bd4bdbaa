//! The server as a stranger's program meets it: sockets and HTTP, in plain JSON.

mod play;

use serde_json::{Value, json};

fn roll(dice: &str) -> Value {
    json!({"type": "roll_dice", "dice": dice})
}

fn say(text: &str) -> Value {
    json!({"type": "say", "text": text})
}

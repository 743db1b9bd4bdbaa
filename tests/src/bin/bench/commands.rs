//! Odds, and the `rollbook` program from start to exit.

use rollbook_protocol::{api::DiceQuestion, tasks::complex::ComplexQuestion};
use rollbook_tests::{
    http::{Api, Seat},
    server::{Process, binary},
};
use serde_json::json;
use tempfile::TempDir;
use tokio::process::Command;

use crate::figures::Figures;

pub struct Terminal(TempDir);

impl Terminal {
    pub async fn seated(api: &Api, seat: &Seat) -> Self {
        let terminal = Self(TempDir::new().unwrap());
        terminal.run(&format!("join {}#seat={}", api.base, seat.token)).await;
        terminal
    }

    pub async fn run(&self, words: &str) {
        let mut command = Command::new(binary("rollbook"));
        command.args(words.split(' ')).env("ROLLBOOK_HOME", self.0.path()).current_dir(&self.0);
        let output = command.output().await.unwrap();
        assert!(output.status.success(), "rollbook {words}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

pub async fn run() {
    let server = Process::start(&[]);
    let (api, mut figures) = (&server.api, Figures::new("odds; ms", ["worked out", "over HTTP"]));
    let mythic = json!({"difficulty": "mythic", "deadline": 30});
    let question: ComplexQuestion = serde_json::from_value(mythic.clone()).unwrap();
    figures.time("a mythic task", 50, async || question.odds().unwrap()).await;
    figures.time("a mythic task", 50, async || api.post("api/odds/complex", "", mythic.clone()).await).await;
    for dice in ["2d6+1", "100d100", "20d20kh10"] {
        let row = format!("`{dice}`");
        figures.time(&row, 20, async || DiceQuestion { dice: dice.into() }.odds().unwrap()).await;
        figures.time(&row, 20, async || api.post("api/odds/dice", "", json!({"dice": dice})).await).await;
    }
    drop(figures);

    let table = api.table().await;
    let terminal = Terminal::seated(api, &table.gm).await;
    let open = json!({"type": "open_complex_task", "title": "Hunt", "difficulty": "mythic", "steps": 200});
    api.sit(&table.gm).await.act(open).await;
    let mut figures = Figures::new("`rollbook`, from start to exit", ["ms"]);
    let commands = [
        "roll 2d6+1",
        "say hello",
        "spend",
        "status",
        "who",
        "log",
        "stats",
        "sessions",
        "recap",
        "invite",
        "export",
        "odds dice 4d6kh3",
        "odds complex --difficulty mythic",
        "odds dynamic --rounds 3 --training expert",
    ];
    for command in commands {
        figures.time(&format!("`{command}`"), 20, async || terminal.run(command).await).await;
    }
}

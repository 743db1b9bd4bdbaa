//! `rollbook play` in a pseudo-terminal, read as a terminal would show it.

use std::{
    io::{Read, Write},
    process::Child,
    sync::{Arc, mpsc},
    thread,
};

use pty_process::{
    Size,
    blocking::{Command, Pty, open},
};
use rollbook_tests::server::binary;

use crate::device::{Device, GIVE_UP, Group};

const ROWS: u16 = 30;
const COLUMNS: u16 = 140;

struct Terminal {
    child: Child,
    pty: Arc<Pty>,
    output: mpsc::Receiver<Vec<u8>>,
    parser: vt100::Parser,
}

impl Terminal {
    fn play(device: &Device) -> Self {
        let (pty, far_end) = open().unwrap();
        pty.resize(Size::new(ROWS, COLUMNS)).unwrap();
        let command = Command::new(binary("rollbook")).arg("play").env_clear().env("TERM", "xterm-256color");
        let child = command.env("ROLLBOOK_HOME", device.path("home")).spawn(far_end).unwrap();
        let (pty, (sender, output)) = (Arc::new(pty), mpsc::channel());
        let reader = pty.clone();
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = (&*reader).read(&mut bytes) {
                _ = sender.send(bytes[..length].to_vec());
            }
        });
        let parser = vt100::Parser::new(ROWS.try_into().unwrap(), COLUMNS.try_into().unwrap(), 0);
        Self { child, pty, output, parser }
    }

    fn press(&self, keys: &str) {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
    }

    #[track_caller]
    fn until(&mut self, wanted: impl Fn(&vt100::Screen) -> bool) {
        while !wanted(self.parser.screen()) {
            let Ok(bytes) = self.output.recv_timeout(GIVE_UP) else { panic!("{}", self.parser.screen().contents()) };
            self.parser.process(&bytes);
        }
    }

    #[track_caller]
    fn shows(&mut self, words: &str) {
        self.until(|screen| screen.contents().contains(words));
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn the_table_plays_follows_a_resize_and_gives_the_terminal_back() {
    let group = Group::new();
    let mut terminal = Terminal::play(&group.mira);
    terminal.shows("Mira (player)");
    assert!(terminal.parser.screen().alternate_screen());

    group.ada.says("open complex Hunt -d mythic --unit days");
    terminal.shows("go 1: Spend a day");
    terminal.press("spen\t\r");
    terminal.shows("Mira spends a day");

    terminal.press("moved http://127.0.0.1:1/\r");
    terminal.shows("Leave with `quit`");

    terminal.pty.resize(Size::new(20, 100)).unwrap();
    terminal.until(|screen| screen.rows(0, 100).nth(18).unwrap().contains("Ctrl-D leaves"));

    terminal.press("\x04");
    terminal.until(|screen| !screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
    assert!(terminal.child.wait().unwrap().success());
}

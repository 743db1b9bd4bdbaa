//! The real terminal, which is put back as it was on any way out.

use std::{io, panic, thread};

use crossterm::{
    cursor::Show,
    event::{DisableBracketedPaste, EnableBracketedPaste, Event, EventStream, KeyEventKind},
    execute,
};
use futures_util::{StreamExt, stream::LocalBoxStream};
use ratatui::{DefaultTerminal, Frame, style::Color};

pub struct Console {
    terminal: DefaultTerminal,
    events: EventStream,
    stops: LocalBoxStream<'static, ()>,
    colour: bool,
}

/// What ratatui's own restore, which it also runs on a panic, leaves out.
fn reset_modes() {
    _ = execute!(io::stdout(), DisableBracketedPaste, Show);
}

/// Requests to stop from outside. In raw mode, Ctrl-C is only a key.
#[cfg(unix)]
fn stops() -> io::Result<LocalBoxStream<'static, ()>> {
    use futures_util::stream::{poll_fn, select_all};
    use tokio::signal::unix::{SignalKind, signal};
    let each = [SignalKind::terminate(), SignalKind::hangup(), SignalKind::interrupt()]
        .map(|kind| signal(kind).map(|mut signal| poll_fn(move |task| signal.poll_recv(task))));
    Ok(select_all(each.into_iter().collect::<io::Result<Vec<_>>>()?).boxed_local())
}

#[cfg(not(unix))]
fn stops() -> io::Result<LocalBoxStream<'static, ()>> {
    Ok(futures_util::stream::pending().boxed_local())
}

impl Console {
    pub fn open() -> io::Result<Self> {
        let (stops, earlier) = (stops()?, panic::take_hook());
        panic::set_hook(Box::new(move |panic| {
            reset_modes();
            earlier(panic);
        }));
        let colour = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        let console = Self { terminal: ratatui::try_init()?, events: EventStream::new(), stops, colour };
        // An old Windows console has no such mode, and a paste there is as good as typing.
        _ = execute!(io::stdout(), EnableBracketedPaste);
        Ok(console)
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        let drawn = self.terminal.draw(|frame| {
            draw(frame);
            if !self.colour {
                frame.buffer_mut().content.iter_mut().for_each(|cell| cell.fg = Color::Reset);
            }
        });
        drawn.map(drop)
    }

    /// `None` when it is time to stop.
    pub async fn event(&mut self) -> io::Result<Option<Event>> {
        loop {
            tokio::select! {
                _ = self.stops.next() => return Ok(None),
                event = self.events.next() => match event.transpose()? {
                    Some(Event::Key(key)) if key.kind == KeyEventKind::Release => {}
                    event => return Ok(event),
                },
            }
        }
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        // The panic hook has restored it, and doing so again would move the cursor up over the message.
        if !thread::panicking() {
            reset_modes();
            _ = ratatui::try_restore();
        }
    }
}

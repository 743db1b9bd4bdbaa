//! Playing line by line: one move, a stream of them, or only watching.

use std::{
    io::{self, BufRead, Read},
    path::PathBuf,
    thread,
};

use anyhow::{Context as _, Result, anyhow, ensure};
use clap::Subcommand;
use rollbook_protocol::wire::{Line, ServerFrame};
use tokio::sync::mpsc;

use crate::{
    client::Update,
    commands::{Context, Reported, open_file},
    grammar::{self, Cli, Verb},
    moves::Move,
    show::{
        Row, Tone, entry,
        out::{Out, is_closed_pipe},
        room,
    },
    sitting::Sitting,
    tui,
};

const SCRIPT_BYTES: u64 = 16 << 20;
const LINE_BYTES: u64 = rollbook_protocol::limits::FRAME_BYTES as u64;

#[derive(Debug, Subcommand)]
pub enum Live {
    /// Open the table: a screen on a terminal, or line by line from a pipe or a file
    Play {
        /// Commands, one a line. It is checked first, and stops at the first that fails
        file: Option<PathBuf>,
        /// Go line by line, even on a terminal
        #[arg(long)]
        plain: bool,
        /// Go on after a line of the file fails
        #[arg(long)]
        keep_going: bool,
    },
    /// Follow the table live
    Watch {
        /// How many past entries to show first
        #[arg(long, short = 'n', default_value_t = 10, value_name = "COUNT")]
        last: usize,
    },
}

/// A line at the table, read.
pub enum Typed {
    Nothing,
    Quit,
    Help(Vec<Row>),
    Command(Box<Cli>),
}

impl Typed {
    pub fn read(line: &str) -> Result<Self> {
        if ["quit", "exit"].contains(&line.trim().trim_start_matches('/').to_lowercase().as_str()) {
            return Ok(Self::Quit);
        }
        let cli = match grammar::parse_line(line) {
            Ok(Some(cli)) => cli,
            Ok(None) => return Ok(Self::Nothing),
            Err(help) if !help.use_stderr() => return Ok(Self::Help(Row::lines(Tone::Plain, &help.to_string()))),
            Err(error) => return Err(error.into()),
        };
        let same_seat = cli.table.is_none() && cli.home.is_none();
        ensure!(same_seat, "Inside `play` the seat is settled. Give --table or --home to `play` itself.");
        Ok(Self::Command(Box::new(cli)))
    }
}

fn tell(out: &Out, line: Box<Line>) -> io::Result<()> {
    let rows = entry::told(&line);
    out.show(&ServerFrame::Event(line), || rows)
}

/// One move, from the shell: shows its entries, and whom the table waits for now.
pub async fn once(context: &Context, play: Move, acting_for: Option<&str>) -> Result<()> {
    let mut sitting = Sitting::open(context).await?;
    sitting.make(play, acting_for)?;
    let (mut own, mut task, mut shown) = (Vec::new(), None, Ok(()));
    while !sitting.is_idle() {
        match sitting.next_in_time().await? {
            Update::Line(line) if line.seat == sitting.kept().seat => own.push(line),
            Update::Answered { answer, .. } => {
                let seq = answer?;
                if let Some(line) = own.drain(..).find(|line| line.seq == seq) {
                    task = line.event.task();
                    // A closed pipe must not stop a move halfway.
                    shown = shown.and(tell(&context.out, line));
                }
            }
            _ => {}
        }
    }
    shown?;
    let waiting = sitting.view().tasks.iter().filter(|it| Some(it.id) == task).filter_map(|it| it.waiting.as_ref());
    Ok(context.out.rows(waiting.map(|waiting| Row::faint(waiting).after("     ")).collect())?)
}

impl Live {
    pub(crate) async fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Watch { last } => {
                let mut table = Table::open(context, last).await?;
                loop {
                    table.hear().await?.transpose()?;
                }
            }
            Self::Play { file: Some(file), keep_going, .. } if file.as_os_str() != "-" => {
                let script = read_script(&context.out, file)?;
                Table::open(context, 0).await?.play(lines_of(io::Cursor::new(script)), keep_going).await
            }
            Self::Play { plain: false, .. } if tui::is_possible(&context.out) => tui::play(context).await,
            Self::Play { .. } => {
                Table::open(context, 0).await?.play(lines_of(io::BufReader::new(io::stdin())), true).await
            }
        }
    }
}

/// The log keeps everything, so a script with a slip in it is not begun.
fn read_script(out: &Out, file: PathBuf) -> Result<String> {
    let (mut script, name) = (String::new(), file.display());
    let read = open_file(&file)?.take(SCRIPT_BYTES + 1).read_to_string(&mut script);
    let bytes = read.with_context(|| format!("Cannot read {name}; save it as plain UTF-8 text"))?;
    ensure!(bytes as u64 <= SCRIPT_BYTES, "{name} is over {} MiB. Pipe it into `play`.", SCRIPT_BYTES >> 20);
    let slips = (1..).zip(script.lines()).filter_map(|(number, line)| Some((number, Typed::read(line).err()?)));
    match slips.take(5).inspect(|(number, error)| out.failure(error, Some(*number))).count() {
        0 => Ok(script),
        _ => Err(anyhow!("Nothing in {name} was played. Mend it and try again.")),
    }
}

/// On a thread of its own, because a read of standard input cannot be cancelled.
fn lines_of(mut source: impl BufRead + Send + 'static) -> mpsc::Receiver<Result<String>> {
    let (sender, lines) = mpsc::channel(1);
    let mut next = move || -> Result<Option<String>> {
        let mut bytes = Vec::new();
        let length = (&mut source).take(LINE_BYTES).read_until(b'\n', &mut bytes)? as u64;
        if length == LINE_BYTES && !bytes.ends_with(b"\n") {
            source.skip_until(b'\n')?;
            return Err(anyhow!("That line is over {} KiB. Shorten it.", LINE_BYTES >> 10));
        }
        let line = String::from_utf8(bytes).ok().filter(|line| !line.contains('\0'));
        let line = line.context("That line is not UTF-8 text.")?;
        ensure!(!line.trim_end().contains('\r'), "These lines end in a bare CR. Save them with LF or CRLF.");
        Ok((length > 0).then_some(line))
    };
    thread::spawn(move || {
        while let Some(line) = next().transpose() {
            let broken = line.as_ref().is_err_and(|error| error.is::<io::Error>());
            if sender.blocking_send(line).is_err() || broken {
                break;
            }
        }
    });
    lines
}

/// A sitting whose entries are printed as they come.
struct Table {
    sitting: Sitting,
    context: Context,
    offline: bool,
}

impl Table {
    async fn open(context: &Context, backlog: usize) -> Result<Self> {
        let sitting = Sitting::open(context).await?;
        context.out.aside(Tone::Heading, &room::banner(sitting.view()));
        sitting.backlog(backlog).await?.into_iter().try_for_each(|line| tell(&context.out, Box::new(line)))?;
        Ok(Self { context: context.playing(sitting.kept()), sitting, offline: false })
    }

    /// Shows the next update, and gives it back if it is an answer. Nothing is lost by cancelling.
    async fn hear(&mut self) -> Result<Option<Result<()>>> {
        let (update, out) = (self.sitting.next().await?, &self.context.out);
        match update {
            Update::Line(line) => tell(out, line)?,
            Update::Answered { id, answer: Ok(seq) } => {
                out.show(&ServerFrame::Ack { id, seq }, Vec::new)?;
                return Ok(Some(Ok(())));
            }
            Update::Answered { answer: Err(refusal), .. } => return Ok(Some(Err(refusal.into()))),
            Update::Offline => {
                self.offline = true;
                out.aside(Tone::Warning, "The connection is lost. Reconnecting…");
            }
            Update::Welcome if std::mem::take(&mut self.offline) => out.aside(Tone::Plain, "Back at the table."),
            _ => {}
        }
        Ok(None)
    }

    async fn play(mut self, mut lines: mpsc::Receiver<Result<String>>, keep_going: bool) -> Result<()> {
        let mut failed = false;
        for number in 1.. {
            let line = loop {
                tokio::select! {
                    biased;
                    heard = self.hear() => drop(heard?),
                    line = lines.recv() => break line,
                }
            };
            let outcome = match line.map(|line| Typed::read(&line?)) {
                None | Some(Ok(Typed::Quit)) => break,
                Some(Ok(Typed::Nothing)) => Ok(()),
                Some(Ok(Typed::Help(rows))) => Ok(self.context.out.rows(rows)?),
                Some(Ok(Typed::Command(cli))) => self.obey(*cli).await?,
                Some(Err(error)) => Err(error),
            };
            match outcome {
                Ok(()) => continue,
                Err(error) if is_closed_pipe(&error) => return Err(error),
                Err(error) if error.is::<Reported>() => {}
                Err(error) => self.context.out.failure(&error, Some(number)),
            }
            failed = true;
            if !keep_going {
                self.context
                    .out
                    .aside(Tone::Warning, &format!("Stopped at line {number}. What came before it stands."));
                break;
            }
        }
        if failed { Err(Reported.into()) } else { Ok(()) }
    }

    /// The outer error ends play, and the inner one is only this line's.
    async fn obey(&mut self, Cli { verb, acting_for, json, .. }: Cli) -> Result<Result<()>> {
        while !self.sitting.is_live() {
            self.hear().await?;
        }
        let Verb::Move(play) = verb else {
            let mut context = self.context.clone();
            context.out = if json { Out::Json } else { context.out };
            return Ok(context.run(verb, acting_for.as_deref()).await);
        };
        let mut outcome = self.sitting.make(play, acting_for.as_deref()).map_err(Into::into);
        while !self.sitting.is_idle() {
            outcome = self.hear().await?.unwrap_or(outcome);
        }
        Ok(outcome)
    }
}

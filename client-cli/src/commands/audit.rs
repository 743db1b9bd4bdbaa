//! The past, as the server tells it.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::{Args, Subcommand};
use itertools::Itertools;
use rollbook_protocol::{
    history::{ExportQuery, Format, HistoryPage, HistoryQuery, Recap, RecapQuery, SessionList, StatsQuery},
    ids::{Seq, TaskId},
    limits,
    table::{Event, View},
};

use super::{Context, download::Destination, stats};
use crate::{
    client::Api,
    grammar::values::{choice, prose, seq, sides},
    moves::{
        Scene,
        names::{candidate, pick},
    },
    show::{Row, Tone, entry},
};

#[derive(Debug, Subcommand)]
pub enum Audit {
    /// Read the log, or search it
    #[command(alias = "history")]
    Log(Box<Filters>),
    /// Show how the dice have fallen, and whether they look fair
    Stats {
        /// Only this session
        #[arg(long, value_name = "NUMBER")]
        session: Option<u32>,
        #[arg(long)]
        seat: Option<String>,
        /// Only this die, such as d20
        #[arg(long, value_parser = sides)]
        die: Option<u32>,
    },
    /// List the game nights
    Sessions,
    /// Sum up a session
    Recap {
        /// Its number; by default the latest
        session: Option<u32>,
    },
    /// Save all of the log that you may see
    Export {
        /// By default standard output if that is a pipe, or else a file named after the table
        file: Option<PathBuf>,
        /// By default the file's extension, or jsonl, which `verify` and `replay` read
        #[arg(long, value_parser = choice::<Format>())]
        format: Option<Format>,
        /// Write over the file if it exists
        #[arg(long)]
        force: bool,
    },
}

#[derive(Debug, Args)]
pub struct Filters {
    /// Only entries with all of these words
    words: Vec<String>,
    /// Only this session
    #[arg(long, value_name = "NUMBER")]
    session: Option<u32>,
    /// By this seat, or by the GM for it
    #[arg(long)]
    seat: Option<String>,
    /// Under this name
    #[arg(long)]
    character: Option<String>,
    #[arg(long, short)]
    task: Option<String>,
    /// `roll` for anything with dice, or event types such as said,undone
    #[arg(long, value_delimiter = ',')]
    kind: Vec<String>,
    /// From this day or time, such as 2027-03-14 or 2027-03-14T19:30
    #[arg(long, alias = "since", value_name = "DATE")]
    from: Option<String>,
    /// Up to and including this day or time
    #[arg(long, alias = "until", value_name = "DATE")]
    to: Option<String>,
    /// Only the GM's interventions: undone, hand-entered, windfalls, acting for another
    #[arg(long)]
    interventions: bool,
    /// The newest entries before this one
    #[arg(long, value_name = "SEQ", value_parser = seq, conflicts_with = "all")]
    before: Option<Seq>,
    /// The oldest entries after this one
    #[arg(long, value_name = "SEQ", value_parser = seq)]
    after: Option<Seq>,
    /// How many to show
    #[arg(long, short = 'n', default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..=limits::PAGE_ENTRIES as i64))]
    limit: u16,
    /// Every entry that passes, from the first
    #[arg(long, conflicts_with = "limit")]
    all: bool,
}

/// The view lists only recent tasks, so an older one is looked for in the log.
async fn any_task(api: &Api, view: &View, typed: &str) -> Result<TaskId> {
    if let Ok(task) = Scene::of(view).any_task(typed) {
        return Ok(task);
    }
    let kind = Some(Event::kinds().filter(|kind| kind.ends_with("_task_opened") || *kind == "task_renamed").join(","));
    let query = HistoryQuery { kind, text: Some(typed.into()), ..HistoryQuery::default() };
    let page: HistoryPage = api.read(view.table, "history", &query).await?;
    let tasks = page.rows.iter().rev().filter_map(|row| match &*row.line.event {
        Event::Task(event) => Some((event.task, &event.title)),
        Event::Table(_) => None,
    });
    Ok(pick("task", Some(typed), tasks.unique_by(|(id, _)| *id).map(|(id, title)| candidate(id.0, title, id)))?)
}

async fn log(context: &Context, it: Filters) -> Result<()> {
    let (kept, api, view) = context.look().await?;
    let mut query = HistoryQuery {
        before: it.before,
        after: it.after.or(it.all.then_some(0)),
        limit: Some(if it.all { limits::PAGE_ENTRIES } else { it.limit.into() }),
        session: it.session,
        seat: it.seat.map(|typed| Scene::of(&view).any_seat(&typed)).transpose()?,
        character: it.character,
        task: match it.task {
            Some(typed) => Some(any_task(&api, &view, &typed).await?),
            None => None,
        },
        kind: (!it.kind.is_empty()).then(|| it.kind.join(",")),
        utc_offset: (it.from.is_some() || it.to.is_some()).then(|| jiff::ZonedDateTime::now().offset().seconds() / 60),
        from: it.from,
        to: it.to,
        text: prose(&it.words),
        interventions: it.interventions.then_some(true),
    };
    let mut last_day = String::new();
    loop {
        let page: HistoryPage = api.read(kept.table, "history", &query).await?;
        for row in &page.rows {
            context.out.show(row, || {
                let day = entry::day(row.line.at);
                let heading = (std::mem::replace(&mut last_day, day.clone()) != day).then(|| Row::heading(day));
                heading.into_iter().chain(entry::audited(row)).collect()
            })?;
        }
        let hint = match (page.rows.first(), page.rows.last().filter(|_| page.more)) {
            (None, _) => "No entry passes.".into(),
            (_, None) => return Ok(()),
            (_, Some(last)) if it.all => {
                query.after = Some(last.line.seq);
                continue;
            }
            (_, Some(last)) if query.after.is_some() => format!("For later ones, add --after {}.", last.line.seq),
            (Some(first), _) => format!("For earlier ones, add --before {}.", first.line.seq),
        };
        context.out.aside(Tone::Faint, &hint);
        return Ok(());
    }
}

async fn export(context: &Context, file: Option<PathBuf>, format: Option<Format>, force: bool) -> Result<()> {
    let kept = context.seat()?;
    let format = match (format, file.as_ref().and_then(|file| file.extension()?.to_str())) {
        (None, Some(extension)) => extension.parse().ok().with_context(|| {
            format!("No format goes by .{extension}. End the name in .jsonl, .csv, .md or .html, or add --format.")
        })?,
        (format, _) => format.unwrap_or_default(),
    };
    let file = file.unwrap_or_else(|| {
        let words = kept.table_name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let name = words.map(|word| word.to_lowercase() + "-").join("");
        let usual = format!("{name:.40}{}.{format}", jiff::ZonedDateTime::now().strftime("%F-%H%M%S"));
        if Destination::is_piped(context) { "-".into() } else { usual.into() }
    });
    let (destination, api) = (Destination::choose(context, file, force)?, kept.api()?);
    destination.fill(context, &api, api.export(kept.table, &ExportQuery { format }).await?).await
}

fn sessions(list: &SessionList) -> Vec<Row> {
    let rows = list.sessions.iter().map(|it| {
        let (session, name) = (&it.session, it.session.name.iter().map(|name| format!("{name}: ")).join(""));
        let (start, end) = (entry::when(session.started_at, "%a %F %H:%M"), entry::when(it.last_entry_at, "%H:%M"));
        Row::plain(format!("{name}{start} to {end}, #{} to #{}", session.first_seq, it.last_seq))
            .after(format!("{:>3} ", session.number))
    });
    rows.chain(list.sessions.is_empty().then(|| Row::faint("No session has begun."))).collect()
}

impl Audit {
    pub(super) async fn run(self, context: &Context) -> Result<()> {
        let (kept, out) = (context.seat()?, &context.out);
        match self {
            Self::Log(filters) => log(context, *filters).await?,
            Self::Export { file, format, force } => export(context, file, format, force).await?,
            Self::Stats { session, seat, die } => {
                let (_, api, view) = context.look().await?;
                let seat = seat.map(|typed| Scene::of(&view).any_seat(&typed)).transpose()?;
                let figures = api.read(kept.table, "stats", &StatsQuery { session, seat, sides: die }).await?;
                out.show(&figures, || stats::rows(&figures))?;
            }
            Self::Sessions => {
                let list = kept.api()?.read(kept.table, "sessions", &()).await?;
                out.show(&list, || sessions(&list))?;
            }
            Self::Recap { session } => {
                let recap: Recap = kept.api()?.read(kept.table, "recap", &RecapQuery { session }).await?;
                out.show(&recap, || Row::lines(Tone::Plain, &recap.text))?;
            }
        }
        Ok(())
    }
}

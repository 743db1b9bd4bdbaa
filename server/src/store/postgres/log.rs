//! Reads and replaces logs.

use std::collections::BTreeMap;

use bytes::Bytes;
use rollbook_protocol::ids::{Hash, Seq, TableId};
use tokio_postgres::Row;

use super::{
    notice::{self, Node, Topic},
    pool::Pool,
};
use crate::store::{Head, READ_BYTES, StoreError, StoreResult, Stored};

/// The most rows that one statement reads or deletes, so that each is done well within the deadline.
const STEP_ROWS: i64 = 4096;

/// The head comes in the same snapshot, and tells a gap from the end.
const READ: &str = "
    SELECT t.seq, e.seq, e.hash, e.body FROM rollbook_tables t LEFT JOIN (
        SELECT seq, hash, body, sum(length(body) + 32) OVER (ORDER BY seq) - length(body) - 32 AS before
        FROM rollbook_entries WHERE table_id = $1 AND seq > $2 AND seq <= $3
    ) e ON e.before < $4 AND e.seq <= t.seq
    WHERE t.id = $1";

const SET_HEAD: &str = "
    INSERT INTO rollbook_tables VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET seq = $2, hash = $3";

const CLEAR: &str = "
    WITH notes AS (DELETE FROM rollbook_notes WHERE owner = $1)
    SELECT coalesce(max(seq), 0) FROM rollbook_entries WHERE table_id = $1";

const DELETE: &str = "DELETE FROM rollbook_entries WHERE table_id = $1 AND seq > $2 AND seq <= $3";

const INSERT: &str = "
    INSERT INTO rollbook_entries SELECT * FROM unnest($1::bytea[], $2::bigint[], $3::bytea[], $4::bytea[])";

/// Entries as the columns of `rollbook_entries`, for `unnest`.
#[derive(Default)]
pub struct Columns<'a> {
    pub tables: Vec<&'a [u8]>,
    pub seqs: Vec<i64>,
    pub hashes: Vec<&'a [u8]>,
    pub bodies: Vec<&'a [u8]>,
}

impl<'a> Columns<'a> {
    pub fn push(&mut self, table: &'a TableId, seq: Seq, record: &'a Stored) {
        self.tables.push(&table.0);
        self.seqs.push(bigint(seq));
        self.hashes.push(&record.hash.0);
        self.bodies.push(&record.body);
    }
}

/// Anything too large for the database lies past the end of every log.
pub fn bigint(seq: Seq) -> i64 {
    seq.try_into().unwrap_or(i64::MAX)
}

fn array<const N: usize>(row: &Row, column: usize) -> StoreResult<[u8; N]> {
    let bytes: &[u8] = row.try_get(column)?;
    bytes.try_into().map_err(|_| StoreError::Damaged("an id or hash has the wrong length".into()))
}

pub fn table_at(row: &Row, column: usize) -> StoreResult<TableId> {
    array(row, column).map(TableId)
}

/// The head whose `seq` is in `column`, with its hash next to it.
pub fn head_at(row: &Row, column: usize) -> StoreResult<Head> {
    let Some(seq) = row.try_get::<_, Option<i64>>(column)? else { return Ok(Head::default()) };
    Ok(Head { seq: seq as Seq, hash: Hash(array(row, column + 1)?) })
}

pub async fn read(pool: &Pool, table: TableId, after: Seq, until: Seq) -> StoreResult<Vec<Stored>> {
    let (after, until) = (bigint(after), bigint(until).min(bigint(after).saturating_add(STEP_ROWS)));
    let mut rows = pool.query(READ, &[&&table.0[..], &after, &until, &(READ_BYTES as i64)]).await?;
    let head = rows.first().map_or(Ok(0), |row| row.try_get(0))?;
    if after >= until.min(head) {
        return Ok(Vec::new());
    }
    // Here, and not in SQL, where a megabyte could spill to disk.
    rows.sort_by_cached_key(|row| row.get::<_, Option<i64>>(1));
    let record = |(seq, row): (i64, &Row)| {
        if row.try_get::<_, Option<i64>>(1)? != Some(seq) {
            return Err(StoreError::Damaged(format!("entry {seq} is missing")));
        }
        Ok(Stored { hash: Hash(array(row, 2)?), body: Bytes::copy_from_slice(row.try_get(3)?) })
    };
    (after + 1..).zip(&rows).map(record).collect()
}

/// One transaction of many short statements. Tables go in order, so that two replacements cannot deadlock.
pub async fn replace(pool: &Pool, node: Node, logs: BTreeMap<TableId, Vec<Stored>>) -> StoreResult<()> {
    let mut connection = pool.connect().await?;
    connection.query("BEGIN", &[]).await?;
    for (table, records) in &logs {
        let (id, head) = (&table.0[..], Head::default().after(records));
        // Either way this locks the head, which keeps appends out from here on.
        if records.is_empty() {
            connection.query("DELETE FROM rollbook_tables WHERE id = $1", &[&id]).await?;
        } else {
            connection.query(SET_HEAD, &[&id, &bigint(head.seq), &&head.hash.0[..]]).await?;
        }
        let old_end: i64 = connection.query(CLEAR, &[&id]).await?[0].try_get(0)?;
        for after in (0..old_end).step_by(STEP_ROWS as usize) {
            connection.query(DELETE, &[&id, &after, &(after + STEP_ROWS)]).await?;
        }
        let (mut step, mut bytes) = (Columns::default(), 0);
        for (seq, record) in (1..).zip(records) {
            step.push(table, seq, record);
            bytes += record.size();
            if bytes >= READ_BYTES || seq == head.seq {
                connection.query(INSERT, &[&step.tables, &step.seqs, &step.hashes, &step.bodies]).await?;
                (step, bytes) = Default::default();
            }
        }
    }
    let notice = notice::encode(node, Topic::Log, logs.keys().copied());
    connection.query("SELECT pg_notify('rollbook', $1)", &[&notice]).await?;
    connection.query("COMMIT", &[]).await.map(drop)
}

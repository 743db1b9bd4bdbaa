//! Makes sled durable. Its `flush()` is not, on Linux: it calls only `sync_file_range`, and a power cut then loses
//! the whole database, usually with no error. Every step here is needed.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, bail, ensure};
use serde::{Deserialize, Serialize};
use sled::{Batch, Db, Tree};

const FORMAT: u64 = 1;
const STAMP_KEY: &[u8] = b"stamp";
/// Fixed when the database is made. A quarter of it is the largest page that sled keeps out of `blobs/`.
const SEGMENT_BYTES: usize = 4 << 20;
/// Live tables are held in memory anyway, so this need only cover the page at the end of each log.
const CACHE_BYTES: u64 = 16 << 20;
const RELEASE_WAIT: Duration = Duration::from_secs(5);

/// Written at every start and clean stop, first into the database and then into a file beside it. sled takes damage
/// for a torn write and silently carries on with whatever came before; then its stamp is behind the file's.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Stamp {
    format: u64,
    /// Zero until the first start is complete.
    count: u64,
}

impl Stamp {
    fn parse(bytes: &[u8]) -> anyhow::Result<Self> {
        const UNREADABLE: &str = "its stamp is unreadable. Delete store.stamp to open it without";
        let stamp: serde_json::Value = serde_json::from_slice(bytes).context(UNREADABLE)?;
        let format = stamp["format"].as_u64().context(UNREADABLE)?;
        ensure!(format <= FORMAT, "it is in format {format}, newer than this server's {FORMAT}; upgrade the server");
        serde_json::from_value(stamp).context(UNREADABLE)
    }

    fn encode(self) -> Vec<u8> {
        serde_json::to_vec(&self).expect("two numbers always encode")
    }

    /// A kill leaves the old file or the new one, never a part.
    fn save(self, path: &Path) -> io::Result<()> {
        let draft = path.with_extension("new");
        fs::write(&draft, self.encode())?;
        open_to_sync(&draft)?.sync_all()?;
        fs::rename(&draft, path)?;
        sync_folder(path.parent().expect("the stamp is in the data folder"))
    }
}

pub struct Disk {
    db: Db,
    /// sled's own `db` file, which it does not sync.
    file: File,
    stamp: Stamp,
    stamp_path: PathBuf,
    /// Last, so that it is released after the database has closed.
    _lock: Lock,
}

impl Disk {
    pub fn open(data: &Path) -> anyhow::Result<Self> {
        let lock = Lock::take(&data.join("store.lock"))?;
        let (folder, stamp_path) = (data.join("store"), data.join("store.stamp"));
        let saved = match fs::read(&stamp_path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            bytes => Some(Stamp::parse(&bytes.context("cannot read store.stamp")?)?),
        };
        let unborn = Stamp { format: FORMAT, count: 0 };
        let (db, stamp) = match saved {
            Some(Stamp { count: 0, .. }) => (create(&folder)?, unborn),
            None if is_vacant(&folder)? => {
                unborn.save(&stamp_path)?;
                (create(&folder)?, unborn)
            }
            _ => reopen(&folder, saved.map_or(0, |stamp| stamp.count))?,
        };

        // What a killed server wrote may be only in the page cache, and must be on disk before anyone is shown it.
        let file = open_to_sync(&folder.join("db"))?;
        file.sync_all()?;
        open_to_sync(&folder.join("conf"))?.sync_all()?;
        sync_folder(&folder)?;
        sync_folder(data)?;

        let mut disk = Self { db, file, stamp, stamp_path, _lock: lock };
        disk.stamp()?;
        Ok(disk)
    }

    /// The only tree: a batch cannot span two.
    pub fn tree(&self) -> &Tree {
        &self.db
    }

    /// The only way to write. A power cut during a large commit made of single inserts can destroy the database, and
    /// `flush_async` can hang.
    pub fn commit(&self, batch: Batch) -> sled::Result<()> {
        self.db.apply_batch(batch)?;
        self.db.flush()?;
        Ok(self.file.sync_data()?)
    }

    /// Records that the database has come at least this far.
    pub fn stamp(&mut self) -> sled::Result<()> {
        self.stamp.count += 1;
        let mut batch = Batch::default();
        batch.insert(STAMP_KEY, self.stamp.encode());
        self.commit(batch)?;
        Ok(self.stamp.save(&self.stamp_path)?)
    }
}

/// Nothing was ever served from what an unfinished first start left, and sled may not be able to open it.
fn create(folder: &Path) -> anyhow::Result<Db> {
    if !is_vacant(folder)? {
        fs::remove_dir_all(folder)?;
    }
    Ok(open_sled(folder)?)
}

fn reopen(folder: &Path, expected_count: u64) -> anyhow::Result<(Db, Stamp)> {
    const LOST: &str = "it has lost its contents. Move the data folder aside and restore a backup into a new one";
    const DAMAGED: &str = "it is damaged. Move the data folder aside and restore a backup into a new one";
    let explain = |error: sled::Error| match error {
        sled::Error::Corruption { .. } => anyhow::Error::new(error).context(DAMAGED),
        _ => error.into(),
    };

    match fs::metadata(folder.join("db")) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => bail!(LOST),
        file => ensure!(file?.len() > 0, LOST),
    }
    // A kill or a full disk during start-up leaves half a snapshot, and sled then calls the whole database corrupt.
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "generating") {
            fs::remove_file(path)?;
        }
    }
    let db = open_sled(folder).map_err(explain)?;
    let stamp = Stamp::parse(&db.get(STAMP_KEY).map_err(explain)?.context(LOST)?)?;
    ensure!(
        stamp.count >= expected_count,
        "it has lost its newest contents. Restore a backup into a new data folder, or delete store.stamp to serve \
         what is left"
    );
    Ok((db, stamp))
}

fn open_sled(folder: &Path) -> sled::Result<Db> {
    // Without a flusher thread nothing reaches the file between commits.
    let config =
        sled::Config::new().path(folder).segment_size(SEGMENT_BYTES).flush_every_ms(None).cache_capacity(CACHE_BYTES);
    let deadline = Instant::now() + RELEASE_WAIT;
    loop {
        match config.open() {
            // sled's threads hold its own lock for a moment after a database in this process is dropped.
            Err(error) if error.to_string().contains("could not acquire lock") && Instant::now() < deadline => {
                thread::sleep(Duration::from_millis(2));
            }
            opened => return opened,
        }
    }
}

/// sled's lock comes too late to guard the files that are deleted before it opens.
struct Lock(File);

impl Lock {
    fn take(path: &Path) -> anyhow::Result<Self> {
        let file = File::options().create(true).write(true).truncate(false).open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Self(file)),
            Err(TryLockError::WouldBlock) => bail!("another server is already using it"),
            Err(TryLockError::Error(error)) => Err(error).context("cannot lock it"),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is just being started shares the descriptor.
        let _ = self.0.unlock();
    }
}

fn is_vacant(folder: &Path) -> io::Result<bool> {
    Ok(!folder.try_exists()? || fs::read_dir(folder)?.next().is_none())
}

/// Windows syncs only a file that is open for writing.
fn open_to_sync(path: &Path) -> io::Result<File> {
    File::options().write(true).open(path)
}

/// Windows has no such call; NTFS journals its folders.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

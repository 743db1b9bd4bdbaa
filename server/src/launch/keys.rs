//! The data folder and the host key.

use std::{
    env, fs,
    io::{ErrorKind, Write},
    path::Path,
};

use anyhow::{Context, ensure};
use rollbook_server::{
    RealWorld, World,
    store::{Store, StoreError},
};

const HOST_KEY: &str = "host-key";

/// On Windows a folder takes its parent's permissions, which in a user's profile are private already.
pub fn make_private_folder(data: &Path) -> anyhow::Result<()> {
    let made = fs::create_dir_all(data);
    #[cfg(unix)]
    let made = made.and_then(|()| {
        use std::os::unix::fs::PermissionsExt;
        const STICKY: u32 = 0o1000;
        match fs::metadata(data)?.permissions().mode() & STICKY {
            0 => fs::set_permissions(data, PermissionsExt::from_mode(0o700)),
            _ => Err(std::io::Error::other("everyone on this machine shares it")),
        }
    });
    made.with_context(|| format!("cannot make {} a private folder; choose another with --data", data.display()))
}

pub fn host_key_from_environment() -> Option<String> {
    env::var("ROLLBOOK_HOST_KEY").ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty())
}

pub fn host_key_in_folder(data: &Path) -> anyhow::Result<String> {
    let path = data.join(HOST_KEY);
    let key = match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            // A temporary file is private to its owner, and a kill cannot leave half a key under the real name.
            let (key, mut draft) = (RealWorld.password(), tempfile::NamedTempFile::new_in(data)?);
            writeln!(draft, "{key}").and_then(|()| draft.as_file().sync_all()).context("cannot write the host key")?;
            draft.persist_noclobber(&path)?;
            key
        }
        key => key.with_context(|| format!("cannot read {}", path.display()))?.trim().to_owned(),
    };
    ensure!(!key.is_empty(), "{} is empty; delete it to get a new host key", path.display());
    Ok(key)
}

/// The first node's key stands for all of them.
pub async fn host_key_in_store(store: &dyn Store) -> anyhow::Result<String> {
    match store.swap_note(None, HOST_KEY, None, &RealWorld.password()).await {
        Ok(()) | Err(StoreError::Conflict) => store.note(None, HOST_KEY).await?.context("the host key has gone"),
        Err(error) => Err(error).context("cannot store the host key"),
    }
}

//! Writes to the sled store in a folder until it is killed or the store fails, printing each step once it is durable.
//!
//! `store-writer DIR append` adds to table 1 and prints its `seq`. `store-writer DIR replace COUNT` replaces tables 1
//! and 2 with ever newer versions of `COUNT` records, and prints the version.

use std::{env, path::Path};

use anyhow::{bail, ensure};
use rollbook_server::store;
use rollbook_tests::records::{log, record, table};

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let args: Vec<String> = env::args().collect();
    println!("0");
    let store = store::open(Path::new(&args[1]), None).await?;
    if args[2] == "replace" {
        for version in 1.. {
            let records = log(version, args[3].parse()?);
            store.replace(vec![(table(1), records.clone()), (table(2), records)]).await?;
            println!("{version}");
        }
    }
    loop {
        let head = store.head(table(1)).await?;
        if store.append(table(1), head, vec![record(0, head.seq + 1, 4000)]).await.is_err() {
            break;
        }
        println!("{}", head.seq + 1);
    }
    ensure!(store.check().await.is_err() && store.head(table(1)).await.is_err() && store.tables().await.is_err());
    ensure!(store.read(table(1), 0, 1).await.is_err() && store.swap_note(None, "a", None, "b").await.is_err());
    bail!("stopped: {}", store.failed().await)
}

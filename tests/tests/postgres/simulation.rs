//! The simulation, with each server on its own connections to one database. Real time makes these runs unrepeatable.

use rollbook_tests::simulation::run;

use crate::{empty, node};

#[tokio::test]
async fn simulated_tables_keep_the_promises() {
    let (postgres, first) = empty().await;
    let stores = [first, node(&postgres.url()).await];
    let outcomes = futures_util::future::join_all((0..8).map(|seed| run(seed, &stores, None))).await;
    for (seed, outcome) in outcomes.iter().enumerate() {
        assert!(outcome.broken.is_empty(), "seed {seed}: {:#?}", outcome.broken);
    }
    assert!(outcomes.iter().any(|outcome| outcome.tally.contains_key("append lost a race")));
}

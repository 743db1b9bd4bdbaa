//! The stores that need nothing installed. The `postgres` target runs the same contract against PostgreSQL.

mod contract;
mod folder;
mod kills;

mod memory {
    use rollbook_server::store::MemoryStore;

    async fn empty() -> ((), Box<MemoryStore>) {
        Default::default()
    }

    crate::contract::suite!(empty);
}

mod sled {
    crate::contract::suite!(crate::folder::empty);
}

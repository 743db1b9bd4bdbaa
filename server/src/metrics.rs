//! Counts for Prometheus. None names a table or a seat.

use prometheus_client::{
    encoding::text,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Metric, Registry},
};
use rollbook_protocol::refusal::Code;

pub struct Metrics {
    pub entries: Counter,
    pub commit_seconds: Histogram,
    pub live_tables: Gauge,
    pub sockets: Gauge,
    pub slow_sockets: Counter,
    refusals: Family<[(&'static str, &'static str); 1], Counter>,
    registry: Registry,
}

impl Metrics {
    pub fn new() -> Self {
        fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::with_prefix("rollbook");
        let all = &mut registry;
        let times = Histogram::new(exponential_buckets(0.000_25, 4.0, 8));
        Self {
            entries: add(all, "entries", "Entries that this server has stored", Counter::default()),
            commit_seconds: add(all, "commit_seconds", "How long a table waits for the store", times),
            live_tables: add(all, "live_tables", "Tables in memory", Gauge::default()),
            sockets: add(all, "sockets", "Open WebSockets", Gauge::default()),
            slow_sockets: add(all, "slow_sockets", "Sockets dropped for silence or a full queue", Counter::default()),
            refusals: add(all, "refusals", "Commands refused", Family::default()),
            registry,
        }
    }

    pub fn refused(&self, code: Code) {
        self.refusals.get_or_create(&[("code", code.into())]).inc();
    }

    pub fn text(&self) -> String {
        let mut page = String::new();
        text::encode(&mut page, &self.registry).expect("writing to a string cannot fail");
        page
    }
}

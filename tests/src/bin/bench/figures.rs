//! Taking times, and printing them.

use std::time::Instant;

/// A table that is filled a column at a time, and printed when dropped.
pub struct Figures {
    headings: Vec<String>,
    rows: Vec<(String, Vec<f64>)>,
}

impl Figures {
    pub fn new(title: &str, columns: impl IntoIterator<Item: ToString>) -> Self {
        Self {
            headings: [title.into()].into_iter().chain(columns.into_iter().map(|c| c.to_string())).collect(),
            rows: Vec::new(),
        }
    }

    pub fn add(&mut self, row: &str, figure: f64) {
        match self.rows.iter_mut().find(|(name, _)| name == row) {
            Some((_, figures)) => figures.push(figure),
            None => self.rows.push((row.into(), vec![figure])),
        }
    }

    /// Adds the median of `runs`, in milliseconds.
    pub async fn time<T>(&mut self, row: &str, runs: usize, mut work: impl AsyncFnMut() -> T) {
        let mut times = Vec::new();
        for _ in 0..runs {
            let began = Instant::now();
            let _kept_until_timed = work().await;
            times.push(millis(began));
        }
        self.add(row, percentile(&mut times, 50));
    }
}

impl Drop for Figures {
    fn drop(&mut self) {
        println!("\n| {} |\n| --- |{}", self.headings.join(" | "), " ---: |".repeat(self.headings.len() - 1));
        for (name, figures) in &self.rows {
            let decimals = |figure: f64| [10.0, 1.0, 0.1].into_iter().filter(|&bound| figure < bound).count();
            let cells: Vec<_> = figures.iter().map(|&figure| format!("{figure:.*}", decimals(figure))).collect();
            println!("| {name} | {} |", cells.join(" | "));
        }
    }
}

pub fn millis(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}

pub fn percentile(times: &mut [f64], percent: usize) -> f64 {
    times.sort_by(f64::total_cmp);
    times[(times.len() * percent / 100).min(times.len() - 1)]
}

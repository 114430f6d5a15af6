//! A suite's results as Markdown.

use crate::report::{best_peer, missing, or_blank, table, time};
use harness::measure::geometric_mean;
use harness::remote::{Timing, fastest, timed};

/// One kernel's measurements, with times in seconds.
pub struct Row {
    pub name: &'static str,
    /// What its results were checked against.
    pub reference: &'static str,
    pub jit: f64,
    pub fixed: f64,
    pub peers: Vec<Timing>,
}

impl Row {
    /// The ratio with run-time sizes, that with static sizes, and the first speed as a share of the second.
    fn figures(&self) -> [Option<f64>; 3] {
        let ratio = |ours: f64| fastest(&self.peers).map(|(_, seconds)| seconds / ours);
        [ratio(self.jit), ratio(self.fixed), Some(self.fixed / self.jit)]
    }

    /// One line with every time, to show progress.
    pub fn summary(&self) -> String {
        let all = [("JIT", self.jit), ("static", self.fixed)].into_iter().chain(timed(&self.peers));
        let times: Vec<_> = all.map(|(who, seconds)| format!("{who} {}", time(seconds))).collect();
        format!("{}: {}", self.name, times.join("; "))
    }
}

pub fn print(rows: &[Row]) {
    let header = "Kernel,Best peer,JIT,Ratio,Static,Ratio,Share,Checked against";
    let lines = rows.iter().map(|row| {
        let [jit, fixed, share] = row.figures().map(|figure| or_blank(figure.map(digits)));
        let (name, reference) = (row.name.to_owned(), row.reference.to_owned());
        vec![name, best_peer(&row.peers), time(row.jit), jit, time(row.fixed), fixed, share, reference]
    });
    let summaries =
        ["Ratio, JIT", "Ratio, static", "Share"].into_iter().enumerate().filter_map(|(at, label)| {
            let (figures, names): (Vec<_>, Vec<_>) =
                rows.iter().filter_map(|row| Some((row.figures()[at]?, row.name))).unzip();
            let (least, name) = figures.iter().zip(names).min_by(|a, b| a.0.total_cmp(b.0))?;
            let (mean, least) = (digits(geometric_mean(&figures)), format!("{} ({name})", digits(*least)));
            Some(vec![label.to_owned(), figures.len().to_string(), mean, least])
        });
    println!("Threads: {}.\n\n{}", rayon::current_num_threads(), table(header.split(','), lines));
    println!("{}", table(["Figure", "Rows", "Geometric mean", "Least"], summaries));
    print!("{}", missing(rows.iter().map(|row| (row.name, row.peers.iter()))));
}

/// Two decimals, or as many as show a small figure.
fn digits(figure: f64) -> String {
    format!("{figure:.*}", (-figure.log10().floor()).max(2.0) as usize)
}

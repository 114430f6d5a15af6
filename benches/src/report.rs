//! The results as Markdown.

use crate::chart;
use crate::machine::Machine;
use crate::small::{self, Small};
use crate::workloads::{WORKLOADS, Work, Workload};
use harness::measure::geometric_mean;
use harness::remote::{Timing, fastest, timed};
use std::fmt::{self, Display, Formatter};
use std::path::Path;

/// The geometric mean of the ratios to reach, over every workload.
const MEAN_TARGET: f64 = 1.4;
const BLANK: &str = "–";

/// One workload's measurements, with times in seconds.
pub struct Row {
    pub workload: &'static Workload,
    pub call: f64,
    pub into: f64,
    pub aot: f64,
    pub jit: f64,
    /// The first call through the JIT, and the part of it that was spent compiling.
    pub first: (f64, f64),
    /// The call with static sizes in a debug build, and the one through the JIT.
    pub debug: Vec<Timing>,
    pub scratch_bytes: usize,
    pub work: Option<Work>,
    pub peers: Vec<Timing>,
}

impl Row {
    /// A row with nothing timed yet.
    pub fn new(
        workload: &'static Workload,
        first: (f64, f64),
        scratch_bytes: usize,
        work: Option<Work>,
    ) -> Self {
        let [call, into, aot, jit] = [f64::INFINITY; 4];
        Self { workload, call, into, aot, jit, first, debug: vec![], scratch_bytes, work, peers: vec![] }
    }

    fn ratio(&self, ours: f64) -> Option<f64> {
        fastest(&self.peers).map(|(_, seconds)| seconds / ours)
    }

    /// One line, to show progress.
    pub fn summary(&self) -> String {
        let [call, into, aot, jit] = [self.call, self.into, self.aot, self.jit].map(time);
        format!(
            "{}: {call}, into {into}, aot {aot}, JIT {jit}; best peer {}",
            self.workload.name,
            best_peer(&self.peers)
        )
    }
}

pub struct Report {
    machine: Machine,
    pub rows: Vec<Row>,
    pub small: Option<Small>,
}

impl Report {
    pub fn new(machine: Machine) -> Self {
        Self { machine, rows: vec![], small: None }
    }

    fn share(&self, row: &Row) -> Option<String> {
        let Machine { read, copy, flops, .. } = self.machine;
        let (rate, peak, unit) = match *row.work.as_ref()? {
            Work::Bytes(bytes) => (bytes as f64 / row.call, read.max(copy), "GB/s"),
            Work::Flops(count) => (count as f64 / row.call, flops, "GFLOP/s"),
        };
        Some(format!("{:.0} {unit}, {:.0}%", rate / 1e9, 100.0 * rate / peak))
    }

    fn ratios(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let header = "Workload,Best peer,Call,Ratio,Target,`into`,Ratio,Scratch,Share of peak";
        let ratio = |row: &Row, ours| or_blank(row.ratio(ours).map(|ratio| format!("{ratio:.2}")));
        let rows = self.rows.iter().map(|row| {
            vec![
                row.workload.name.to_owned(),
                best_peer(&row.peers),
                time(row.call),
                ratio(row, row.call),
                format!("{:.2}", row.workload.target),
                time(row.into),
                ratio(row, row.into),
                size(row.scratch_bytes),
                or_blank(self.share(row)),
            ]
        });
        write!(f, "\n{}", table(header.split(','), rows))?;

        let ratios = self.rows.iter().filter_map(|row| row.ratio(row.call).zip(row.ratio(row.into)));
        let (call, into): (Vec<_>, Vec<_>) = ratios.unzip();
        if !call.is_empty() {
            let (rows, all) = (call.len(), WORKLOADS.len());
            let [call, into] = [call, into].map(|ratios| geometric_mean(&ratios));
            write!(f, "\nGeometric mean of {rows} of the {all} ratios: {call:.2} (target {MEAN_TARGET}); ")?;
            writeln!(f, "with `into`, {into:.2}.")?;
        }
        Ok(())
    }

    fn back_ends(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let header =
            "Workload,Static,`aot`,Share,JIT,Share,Target,First call,Compiling,Debug static,Debug JIT";
        let rows = self.rows.iter().map(|row| {
            let slowdown = |at: usize, release: f64| {
                let seconds = row.debug.get(at).and_then(|timing| timing.seconds.as_ref().ok());
                or_blank(seconds.map(|seconds| format!("{:.1}×", seconds / release)))
            };
            vec![
                row.workload.name.to_owned(),
                time(row.call),
                time(row.aot),
                format!("{:.2}", row.call / row.aot),
                time(row.jit),
                format!("{:.2}", row.call / row.jit),
                or_blank(row.workload.jit_target().map(|target| format!("{target:.2}"))),
                time(row.first.0),
                time(row.first.1),
                slowdown(0, row.call),
                slowdown(1, row.jit),
            ]
        });
        write!(f, "\n{}", table(header.split(','), rows))
    }

    /// Draws the ratio of each row that has a peer.
    pub fn chart(&self, path: &Path) -> crate::Result<()> {
        let bar = |row: &Row| {
            Some((format!("{} ({})", row.workload.name, fastest(&row.peers)?.0), row.ratio(row.call)?))
        };
        let bars: Vec<_> = self.rows.iter().filter_map(bar).collect();
        chart::ratios(
            path,
            &format!("Morok's speed against the fastest peer, on {} threads", self.machine.threads),
            &bars,
        )
    }

    fn peers(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let names = distinct(self.rows.iter().flat_map(|row| timed(&row.peers)).map(|(peer, _)| peer));
        let rows = self.rows.iter().map(|row| {
            let cell =
                |name| or_blank(timed(&row.peers).find(|(peer, _)| peer == name).map(|(_, s)| time(s)));
            std::iter::once(row.workload.name.to_owned()).chain(names.iter().map(cell)).collect()
        });
        if !names.is_empty() {
            write!(f, "\n{}", table(std::iter::once("Workload").chain(names.iter().copied()), rows))?;
        }
        Ok(())
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Machine { threads, instructions, read, copy, flops } = self.machine;
        let [read, copy, flops] = [read, copy, flops].map(|rate| rate / 1e9);
        write!(f, "Threads: {threads}. Vectors: {instructions}. ")?;
        writeln!(f, "Read {read:.0} GB/s, copy {copy:.0} GB/s, `f32` peak {flops:.0} GFLOP/s.")?;
        if !self.rows.is_empty() {
            self.ratios(f)?;
            self.back_ends(f)?;
            self.peers(f)?;
            let timings = self.rows.iter().map(|row| (row.workload.name, row.peers.iter().chain(&row.debug)));
            write!(f, "\n{}", missing(timings))?;
        }
        if let Some(Small { ours, glam }) = self.small {
            let row =
                [small::NAME.into(), time(glam), time(ours), format!("{:.2}", glam / ours), "1.00".into()];
            write!(f, "\n{}", table(["Plain arrays", "glam", "Call", "Ratio", "Target"], [row.to_vec()]))?;
        }
        Ok(())
    }
}

/// The fastest peer and its time, for a table.
pub fn best_peer(timings: &[Timing]) -> String {
    or_blank(fastest(timings).map(|(peer, seconds)| format!("{peer} {}", time(seconds))))
}

/// Lists the peers that have no time, each with its rows and the reason.
pub fn missing<'a>(
    rows: impl ExactSizeIterator<Item = (&'a str, impl Iterator<Item = &'a Timing>)>,
) -> String {
    let (count, mut absences) = (rows.len(), vec![]);
    for (row, timings) in rows {
        absences
            .extend(timings.filter_map(|timing| Some((row, (&timing.peer, timing.seconds.as_ref().err()?)))));
    }
    let lines = distinct(absences.iter().map(|absence| absence.1)).into_iter().map(|reason @ (peer, why)| {
        let names: Vec<_> =
            absences.iter().filter(|absence| absence.1 == reason).map(|absence| absence.0).collect();
        let rows = if names.len() == count { "every row".to_owned() } else { names.join(", ") };
        format!("- {peer} ({rows}): {why}\n")
    });
    let heading = if absences.is_empty() { "No peer is missing.\n" } else { "Missing peers:\n\n" };
    std::iter::once(heading.to_owned()).chain(lines).collect()
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = vec![];
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}

pub fn or_blank(cell: Option<String>) -> String {
    cell.unwrap_or_else(|| BLANK.to_owned())
}

/// Three significant digits and a unit.
pub fn time(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e3, "ms"), (1e6, "µs")];
    let (scale, unit) = units.into_iter().find(|(scale, _)| seconds * scale >= 1.0).unwrap_or((1e9, "ns"));
    let value = seconds * scale;
    format!("{value:.*} {unit}", usize::from(value < 100.0) + usize::from(value < 10.0))
}

fn size(bytes: usize) -> String {
    match bytes {
        ..1024 => format!("{bytes} B"),
        1024..0x10_0000 => format!("{} KiB", bytes.div_ceil(1024)),
        _ => format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20)),
    }
}

/// A Markdown table whose columns also line up as plain text.
pub fn table<'a>(
    header: impl IntoIterator<Item = &'a str>,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let mut lines: Vec<Vec<String>> = vec![header.into_iter().map(str::to_owned).collect()];
    lines.extend(rows);
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).fold(3, usize::max);
    let widths: Vec<_> = (0..lines[0].len()).map(width).collect();
    lines.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    let format = |line: &Vec<String>| {
        let cells: Vec<_> = line.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    lines.iter().map(format).collect()
}

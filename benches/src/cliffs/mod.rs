//! The cliff finder, which hunts slowness as the differential tests hunt wrong results.
//!
//! A seed gives an everyday kernel and one of its spellings, with run-time sizes. Its *regret* is its time over that of its
//! best [rival](regret::Rivals). Slow kernels are grouped by their kind and by what beats them, and the worst of each group
//! is shrunk to the choices that make it slow.

mod choices;
pub mod fit;
mod kernel;
mod kinds;
mod plain;
pub mod prices;
mod regret;

use std::collections::BTreeMap;
use std::time::Duration;

use morok::trial::Rustc;

use crate::Result;
use crate::machine::Machine;
use crate::report::{table, time};
use choices::Choices;
use kernel::Kernel;
use regret::{Measured, Rival, Rivals};

/// A regret above this is a cliff.
const STEEP: f64 = 1.5;
/// The most groups whose worst kernels are shrunk.
const MOST_SHRUNK: usize = 24;

/// A kernel, and the spelling of it that is judged.
struct Subject {
    seed: u64,
    kind: &'static str,
    choices: Choices,
    kernel: Kernel,
    spelling: usize,
}

fn shown(sizes: &[(&str, u64)]) -> String {
    sizes.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" ")
}

impl Subject {
    fn new(seed: u64) -> Self {
        let (mut choices, (kind, make)) = (Choices::new(seed), kinds::ALL[seed as usize % kinds::ALL.len()]);
        let kernel = make(&mut choices);
        Self { seed, kind, spelling: choices.draw("spelling", kernel.functions().len()), choices, kernel }
    }

    /// The same with one choice made plain, unless it then lacks the spelling.
    fn without(&self, name: &'static str) -> Option<Self> {
        let mut choices = self.choices.without(name);
        let (kernel, label) =
            (kinds::ALL[self.seed as usize % kinds::ALL.len()].1(&mut choices), self.label());
        let spelling = kernel.functions().iter().position(|spelling| spelling.label == label)?;
        Some(Self { choices, kernel, spelling, ..*self })
    }

    fn label(&self) -> String {
        self.kernel.functions().swap_remove(self.spelling).label
    }

    fn measure(&self, rustc: &Rustc, kinds: &[Rivals]) -> Result<Measured> {
        Ok(regret::measure(rustc, &self.kernel, self.spelling, kinds)?)
    }

    /// Makes each choice plain that the cliff does not need.
    fn shrunk(mut self, rustc: &Rustc, mut rival: Rival) -> Result<(Self, Rival)> {
        let enough = (rival.regret / 2.0).max(STEEP);
        for (name, _) in self.choices.made().to_vec() {
            let Some(plainer) = self.without(name) else { continue };
            if let Some(still) =
                plainer.measure(rustc, &[rival.among])?.rivals.pop().filter(|still| still.regret >= enough)
            {
                (self, rival) = (plainer, still);
            }
        }
        Ok((self, rival))
    }

    /// Its spelling, and the choices that are not plain.
    fn traits(&self) -> String {
        let made = self.choices.made().iter().map(|(name, option)| format!("; {name}: {option}"));
        self.label() + &String::from_iter(made)
    }
}

struct Finding {
    subject: Subject,
    measured: Measured,
    /// The least time that the machine's memory and arithmetic allow, over the time taken.
    share: f64,
}

impl Finding {
    fn regret(&self) -> f64 {
        self.measured.rivals[0].regret.max(1.0)
    }
}

fn seeds(args: &[&str]) -> Option<std::ops::Range<u64>> {
    match args {
        [] => Some(0..120),
        [seeds] => match seeds.split_once("..") {
            Some((first, end)) => {
                Some(first.parse().ok()?..end.parse().ok()?).filter(|seeds| !seeds.is_empty())
            }
            None => seeds.parse().ok().and_then(|seed: u64| Some(seed..seed.checked_add(1)?)),
        },
        _ => None,
    }
}

pub fn run(args: &[&str]) -> Result<()> {
    let (rivals, args) =
        args.strip_prefix(&["--static"]).map_or((&Rivals::ALL[..], args), |rest| (&[Rivals::Static], rest));
    let seeds = seeds(args).ok_or("`cliffs` takes one seed, or a range such as 0..500")?;
    let (rustc, machine) = (Rustc::default(), Machine::measure(Duration::from_millis(300)));
    let (mut findings, mut failed) = (Vec::new(), Vec::new());
    for subject in seeds.clone().map(Subject::new) {
        let Subject { seed, kind, ref kernel, .. } = subject;
        match subject.measure(&rustc, rivals) {
            Ok(measured) => {
                let (Rival { regret, label, .. }, taken) = (&measured.rivals[0], time(measured.seconds));
                eprintln!("{seed}: {kind} ({}): {taken}, {regret:.2} times {label}", subject.traits());
                let least = (measured.bytes as f64 / machine.copy).max(2.0 * kernel.terms() / machine.flops);
                findings.push(Finding { share: least / measured.seconds, subject, measured });
            }
            Err(why) => {
                eprintln!("{seed}: {kind} ({}): {why}", subject.traits());
                failed.push(seed);
            }
        }
    }
    match &findings[..] {
        [] => {}
        [only] if seeds.count() == 1 => print_one(only),
        _ => {
            print_summary(&findings);
            print_shares(&findings);
            if rivals.len() > 1 {
                print_causes(&rustc, findings)?;
            }
        }
    }
    if failed.is_empty() { Ok(()) } else { Err(format!("these seeds failed: {failed:?}").into()) }
}

fn print_one(Finding { subject, measured, share }: &Finding) {
    let (text, sizes) =
        (subject.kernel.functions()[subject.spelling].text(false), shown(&subject.kernel.sizes));
    println!(
        "{text}\n\nAt {sizes} it takes {}, at {:.0}% of the machine's limit.\n",
        time(measured.seconds),
        100.0 * share
    );
    let row =
        |rival: &Rival| vec![rival.among.name().into(), rival.label.clone(), format!("{:.2}", rival.regret)];
    print!("{}", table(["Rival", "The best such", "Regret"], measured.rivals.iter().map(row)));
}

/// The least value that this share of some are no more than.
fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[((share * values.len() as f64).ceil() as usize).max(1) - 1]
}

fn print_summary(findings: &[Finding]) {
    let row = |kind: Option<&str>| {
        let own = || findings.iter().filter(|finding| kind.is_none_or(|kind| finding.subject.kind == kind));
        own().next()?;
        let regrets =
            [0.5, 0.95, 1.0].map(|share| format!("{:.2}", quantile(own().map(Finding::regret), share)));
        let (steep, share) = (
            own().filter(|finding| finding.regret() > STEEP).count(),
            quantile(own().map(|finding| finding.share), 0.5),
        );
        let first = [kind.unwrap_or("All").into(), own().count().to_string()];
        Some([&first[..], &regrets, &[steep.to_string(), format!("{:.0}%", 100.0 * share)]].concat())
    };
    let rows = kinds::ALL.iter().map(|kind| Some(kind.0)).chain([None]).filter_map(row);
    print!(
        "{}",
        table(
            ["Kind", "Kernels", "Median regret", "19 in 20", "Worst", "Cliffs", "Median share of the limit"],
            rows
        )
    );
}

fn print_shares(findings: &[Finding]) {
    let rivals = findings.iter().flat_map(|finding| &finding.measured.rivals);
    let shares: Vec<f64> =
        rivals.filter(|rival| rival.among == Rivals::Static).map(|rival| 1.0 / rival.regret).collect();
    let mean = (shares.iter().map(|share| share.ln()).sum::<f64>() / shares.len() as f64).exp();
    let [least, low] = [0.0, 0.05].map(|share| quantile(shares.iter().copied(), share));
    let short = shares.iter().filter(|&&share| share < 0.8).count();
    println!(
        "\nRun-time sizes have {mean:.2} of the speed of static ones in the geometric mean, {low:.2} for 19 in 20, and \
         {least:.2} at worst. {short} have less than 0.8."
    );
}

fn print_causes(rustc: &Rustc, findings: Vec<Finding>) -> Result<()> {
    let mut groups: BTreeMap<_, Vec<Finding>> = BTreeMap::new();
    for finding in findings.into_iter().filter(|finding| finding.regret() > STEEP) {
        groups.entry((finding.subject.kind, finding.measured.rivals[0].among)).or_default().push(finding);
    }
    // Many gentle cliffs can cost as much as one that is steep.
    let cost = |group: &Vec<Finding>| group.iter().map(|finding| finding.regret().ln()).sum::<f64>();
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by(|a, b| cost(b).total_cmp(&cost(a)));
    let (all, mut rows) = (groups.len(), Vec::new());
    for group in groups.into_iter().take(MOST_SHRUNK) {
        let count = group.len();
        let worst =
            group.into_iter().max_by(|a, b| a.regret().total_cmp(&b.regret())).expect("a group has a kernel");
        let (regret, rival) = (worst.regret(), worst.measured.rivals[0].clone());
        let (subject, rival) = worst.subject.shrunk(rustc, rival)?;
        rows.push(vec![
            subject.kind.into(),
            rival.among.name().into(),
            count.to_string(),
            format!("{regret:.1} (seed {})", subject.seed),
            format!("{}: {:.1} times {}", subject.traits(), rival.regret, rival.label),
        ]);
    }
    println!("\nThe {} costliest of {all} causes:\n", rows.len());
    print!("{}", table(["Kind", "Beaten by", "Cliffs", "Worst", "Shrunk"], rows));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_a_function_that_takes_its_kernels_call() {
        for subject in (0..600).map(Subject::new) {
            for spelling in subject.kernel.functions() {
                let function = spelling.function(subject.seed % 5 == 0).unwrap_or_else(|why| panic!("{why}"));
                assert!(subject.kernel.call(&function).unwrap().bytes() < 256 << 20);
            }
        }
    }

    /// The spellings of the others get different loop nests, which no candidate makes up for.
    #[test]
    fn the_spellings_of_two_kernels_in_three_get_about_the_same_price() {
        let is_even = |subject: &Subject| {
            let price = |spelling: &kernel::Spelling| {
                let regret::Entrant { compiler, call } =
                    regret::Entrant::new(&subject.kernel, spelling, false).unwrap();
                compiler.lower(&Default::default(), &call).unwrap().seconds()
            };
            let prices: Vec<f64> = subject.kernel.functions().iter().map(price).collect();
            prices.iter().all(|a| prices.iter().all(|b| *a <= STEEP * b))
        };
        let uneven: Vec<u64> = (0..120).filter(|&seed| !is_even(&Subject::new(seed))).collect();
        assert!(uneven.len() <= 120 / 3, "{uneven:?}");
    }

    #[test]
    fn making_a_choice_plain_keeps_the_others() {
        for subject in (0..24).map(Subject::new) {
            let is_other = |made: &&(&str, String)| made.0 != "sizes";
            if let Some(plainer) = subject.without("sizes") {
                assert!(plainer.choices.made().iter().eq(subject.choices.made().iter().filter(is_other)));
            }
        }
    }

    #[test]
    fn a_spelling_that_means_something_else_is_reported() {
        let (mut subject, rustc) = (Subject::new(0).without("elements").unwrap(), Rustc::default());
        assert!(subject.measure(&rustc, &[Rivals::Spellings, Rivals::Loops]).unwrap().rivals.len() == 2);
        subject.kernel.spellings.push(("a mistake", "x".into()));
        let why = subject.measure(&rustc, &[Rivals::Spellings]).err().unwrap().to_string();
        assert!(why.contains("a mistake disagrees with plain loops"), "{why}");
    }
}

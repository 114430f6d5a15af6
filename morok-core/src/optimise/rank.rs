//! Prices the candidates of each nest, and puts them in order.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Form;
use super::propose::{Mapping, Proposer};
use crate::access::{Step, Survey};
use crate::cost::{Layout, Model, Price, Width};
use crate::ir::{Id, Ir, Op};
use crate::target::{Target, Timing};
use crate::tuning::{Knob, Tuning};

/// The most candidates that are kept for a nest.
const MOST_CANDIDATES: usize = 16;
/// How many times as long lanes are taken to be along a loop of unknown length that nothing is contiguous along. Such a
/// loop is often a batch, or as short as one.
const DOUBTFUL: f64 = 2.0;

/// A candidate, with what one run of it takes.
pub(super) type Priced = (Mapping, Price);

/// A nest, and the rows round it that it varies with.
type Place = (Id, Vec<(Id, u32)>);

/// A kernel, and the candidates of those of its nests that have been asked about.
pub(super) struct Ranking {
    pub sink: Id,
    pub survey: Survey,
    ranked: BTreeMap<Place, Rc<[Priced]>>,
}

impl Ranking {
    pub fn new(ir: &Ir, sink: Id) -> Self {
        Self { sink, survey: Survey::new(ir, sink), ranked: BTreeMap::new() }
    }

    /// The candidates of a nest inside loops with these widths, the best first.
    pub fn of(&mut self, ir: &mut Ir, target: &Target, nest: Id, around: &[Width]) -> Rc<[Priced]> {
        let around: Vec<Width> =
            around.iter().copied().filter(|width| ir.varies(nest, width.range)).collect();
        let key = (nest, around.iter().map(|width| (width.range, width.factor)).collect());
        if let Some(ranked) = self.ranked.get(&key) {
            return Rc::clone(ranked);
        }
        let mut ranked = self.priced(ir, target, nest, &around, &Tuning::default());
        let tuning = ir.options.tuning.clone();
        if tuning.settings().any(|(knob, _)| !matches!(knob, Knob::Candidate | Knob::Nest)) {
            // The model chooses as if nothing were set, and the settings then shape what it has chosen.
            let usual = ranked.remove(0).0;
            ranked = self.priced(ir, target, nest, &around, &tuning);
            ranked.sort_by_key(|(mapping, _)| std::cmp::Reverse(likeness(mapping, &usual, &tuning)));
        }
        // The best of each form stays, and so does the plain scalar one.
        let kind = |mapping: &Mapping| (mapping.form, mapping.lanes.or(mapping.rows).is_none());
        let mut at = ranked.len();
        while ranked.len() > MOST_CANDIDATES {
            at -= 1;
            if ranked[..at].iter().any(|other| kind(&other.0) == kind(&ranked[at].0)) {
                ranked.remove(at);
            }
        }
        Rc::clone(self.ranked.entry(key).or_insert(ranked.into()))
    }

    /// The best candidate of a nest that is inside no register tile.
    pub fn best(&mut self, ir: &mut Ir, target: &Target, nest: Id) -> Mapping {
        self.of(ir, target, nest, &[])[0].0.clone()
    }

    /// What the kernel would take with the best candidate of each nest.
    pub fn price(&mut self, ir: &mut Ir, target: &Target) -> Price {
        let mut price = Price::default();
        self.survey
            .nests(ir, None)
            .into_iter()
            .for_each(|nest| price.add(&self.of(ir, target, nest, &[])[0].1, 1.0));
        price
    }

    fn priced(
        &mut self,
        ir: &mut Ir,
        target: &Target,
        nest: Id,
        around: &[Width],
        tuning: &Tuning,
    ) -> Vec<Priced> {
        let mappings =
            Proposer { ir, survey: &self.survey, target, tuning, nest, has_rows: !around.is_empty() }.all();
        let mut priced = Vec::new();
        for mapping in mappings {
            let widths: Vec<Width> =
                around.iter().copied().chain(mapping.rows).chain(mapping.lanes).collect();
            let layout = Layout { widths, ..mapping.layout.clone() };
            let (mut price, apart) = Model { ir, survey: &self.survey, target }.price(nest, &layout);
            for (inner, runs) in apart {
                price.add(&self.of(ir, target, inner, &layout.widths)[0].1, runs);
            }
            priced.push((mapping, layout, price));
        }
        let is_heavy =
            priced.iter().all(|(.., price)| price.cycles() >= 2.0 * target.machine.task_work as f64);
        let is_shared = is_heavy
            && ir[nest].op == Op::End
            && ir[self.sink].src[..] == [nest]
            && !ir.options.single_thread;
        let scored = |(mapping, layout, price): (Mapping, Layout, Price)| {
            let is_doubtful = mapping.lanes.is_some_and(|lanes| self.is_doubtful(ir, nest, lanes.range));
            let score = price.score(target) * if is_doubtful { DOUBTFUL } else { 1.0 };
            let cores = if is_shared { self.busy_cores(ir, nest, &layout) } else { 1.0 };
            (score / cores, (Mapping { layout, ..mapping }, price))
        };
        let mut scored: Vec<(f64, Priced)> = priced.into_iter().map(scored).collect();
        scored.sort_by(|a, b| a.0.total_cmp(&b.0));
        scored.into_iter().map(|pair| pair.1).collect()
    }

    fn is_doubtful(&self, ir: &Ir, nest: Id, lanes: Id) -> bool {
        let is_contiguous = |&id: &Id| matches!(self.survey.step(id, lanes), Step::Constant(-1 | 1));
        ir.is_open(ir.extent(lanes)) && !self.survey.accesses(ir, nest).iter().any(is_contiguous)
    }

    /// How many of a few cores the steps of a nest's loops could keep busy.
    fn busy_cores(&self, ir: &Ir, nest: Id, layout: &Layout) -> f64 {
        let steps = |&range: &Id| {
            // A task has at least four steps of lanes, so that no two write one cache line.
            let least =
                |width: &Width| width.factor * if width.lanes > 1 && layout.tiles.is_empty() { 4 } else { 1 };
            let least = layout.widths.iter().find(|width| width.range == range).map_or(1, least);
            (self.survey.extent(range) / f64::from(least)).ceil()
        };
        ir.closed(nest).iter().map(steps).product::<f64>().min(Timing::CORES)
    }
}

/// How well a candidate keeps to the model's own choice and to the settings. Greater is better.
fn likeness(mapping: &Mapping, usual: &Mapping, tuning: &Tuning) -> impl Ord + use<> {
    let kind = |mapping: &Mapping| match mapping.form {
        Form::Stencil => Form::Vectors,
        Form::Contraction { .. } => Form::Contraction { packs: true },
        form => form,
    };
    let range = |mapping: &Mapping| mapping.lanes.map(|lanes| lanes.range);
    let has_rows = matches!(mapping.form, Form::Scalar | Form::Stencil)
        && mapping.rows.is_some_and(|rows| tuning.get(Knob::Rows) == Some(rows.factor));
    (range(mapping) == range(usual), kind(mapping) == kind(usual), has_rows)
}

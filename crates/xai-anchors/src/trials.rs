//! One explanation's samples of rules, within its budget.

use std::{cmp::Reverse, collections::HashMap, ops::Range, sync::Arc};

use xai_core::{
    Result,
    internal::{evaluator::Scorer, random::StreamKey, stats::argmax},
};

use crate::{
    AnchorsBuilder, Procedure,
    bounds::Tally,
    cache::Cache,
    conjunction::Conjunction,
    perturbation::Perturbation,
    space::{Population, Space},
};

/// Each purpose has random streams of its own. That is what makes a certificate valid.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Search,
    Certify,
    Score,
}

#[derive(Default)]
struct History {
    tally: Tally,
    /// The model's class for each sample of each batch.
    batches: Vec<Arc<[u16]>>,
}

/// A perturbed row and the model's class for it.
#[derive(Clone)]
pub(crate) struct Sample {
    pub cells: Vec<f64>,
    pub class: usize,
}

pub(crate) struct Trials<'a> {
    pub space: &'a Space,
    pub settings: &'a AnchorsBuilder,
    pub label: usize,
    cache: &'a Cache,
    scorer: Scorer<'a>,
    root: StreamKey,
    histories: HashMap<StreamKey, History>,
    spent: u64,
    limit: u64,
    refused: bool,
}

impl<'a> Trials<'a> {
    /// The score of the explained `row`, if there is one, counts as the first model row.
    pub fn new(
        space: &'a Space,
        settings: &'a AnchorsBuilder,
        cache: &'a Cache,
        scorer: Scorer<'a>,
        label: usize,
        row: Option<&[f64]>,
    ) -> Self {
        let mut root = StreamKey::new(settings.seed, "anchors");
        if settings.procedure == Procedure::Thesis {
            // The thesis's averages need each row to have sampling noise of its own.
            root = root.with_row(row.unwrap_or_default());
        }
        // Masks are drawn for this one input, so unlike reference rows they are part of its cost.
        let masks = if space.population == Population::Masks { space.labels().len() } else { 0 };
        let (histories, spent) = (HashMap::new(), u64::from(row.is_some()) + masks as u64);
        Self {
            space,
            settings,
            label,
            cache,
            scorer,
            root,
            histories,
            spent,
            limit: 0,
            refused: false,
        }
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// Counts model rows that were scored beforehand, for this explanation among others.
    pub fn charge(&mut self, rows: u64) {
        self.spent += rows;
    }

    /// Lets sampling go on until this share of the whole budget is spent.
    pub fn allow(&mut self, share: f64) {
        let budget = self.settings.budget.expect("the builder fills in the budget");
        (self.limit, self.refused) = ((budget as f64 * share) as u64, false);
    }

    /// Whether a draw has been refused for lack of room since the last [`Trials::allow`].
    pub fn ran_out(&self) -> bool {
        self.refused
    }

    /// The samples that can still be drawn, in whole batches.
    pub fn room(&self) -> u64 {
        let batch = self.settings.batch_size as u64;
        self.limit.saturating_sub(self.spent) / batch * batch
    }

    /// The number of samples in which a rule of precision τ is expected to miss `misses` times.
    pub fn samples_to_expect(&self, misses: f64) -> u64 {
        (misses / (1.0 - self.settings.precision)).round().min(1e12) as u64
    }

    pub fn tally(&self, purpose: Purpose, rule: &Conjunction) -> Tally {
        self.histories
            .get(&self.key(purpose, rule))
            .map_or_else(Tally::default, |history| history.tally)
    }

    /// The search's estimate of a rule's precision.
    pub fn estimate(&self, rule: &Conjunction) -> f64 {
        if rule.is_empty() {
            self.space.base_rate(self.label)
        } else {
            self.tally(Purpose::Search, rule).mean()
        }
    }

    pub fn coverage(&self, rule: &Conjunction) -> f64 {
        self.space.coverage(rule)
    }

    /// A key that sorts rules from the widest down. Positive numbers are ordered as their bits.
    pub fn narrowness(&self, rule: &Conjunction) -> Reverse<u64> {
        Reverse(self.coverage(rule).to_bits())
    }

    /// Brings one rule up to at least `samples`. False, and nothing is drawn, if there is no room.
    pub async fn reach(
        &mut self,
        purpose: Purpose,
        rule: &Conjunction,
        samples: u64,
    ) -> Result<bool> {
        self.reach_all(purpose, &[(rule, samples)]).await
    }

    /// The same for several different rules, with one request to the model.
    pub async fn reach_all(
        &mut self,
        purpose: Purpose,
        goals: &[(&Conjunction, u64)],
    ) -> Result<bool> {
        let size = self.settings.batch_size as u64;
        let batches_for = |&(rule, samples): &(&Conjunction, u64)| {
            let drawn = self.batches(purpose, rule).len() as u64;
            drawn..drawn + samples.saturating_sub(self.tally(purpose, rule).samples).div_ceil(size)
        };
        let ranges: Vec<_> = goals.iter().map(batches_for).collect();
        let cost = size * ranges.iter().map(|range| range.end - range.start).sum::<u64>();
        if cost > self.room() {
            self.refused = true;
            return Ok(false);
        }
        self.spent += cost;

        let (mut batches, mut unscored, mut perturbations) = (Vec::new(), Vec::new(), Vec::new());
        for (&(rule, _), range) in goals.iter().zip(ranges) {
            let (rule_key, before) = (self.key(purpose, rule), unscored.len());
            for key in range.map(|batch| rule_key.with(batch)) {
                let labels = self.cache.get(key);
                if labels.is_none() {
                    unscored.push((key, perturbations.len()));
                }
                batches.push((rule_key, labels));
            }
            if unscored.len() > before {
                perturbations.push(Perturbation::new(self.space, rule)?);
            }
        }
        let mut fresh = self.classify(&unscored, &perturbations).await?.into_iter();
        for (rule_key, cached) in batches {
            let labels = cached.or_else(|| fresh.next()).expect("each batch is cached or scored");
            self.record(rule_key, labels);
        }
        Ok(true)
    }

    /// The model's class for the rows that `write` appends for these `indices`, which `key` must stand
    /// for. There are none if there is no room.
    pub async fn classes_of(
        &mut self,
        key: StreamKey,
        indices: Range<usize>,
        write: impl Fn(usize, &mut Vec<f64>),
    ) -> Result<Option<Arc<[u16]>>> {
        if self.spent + indices.len() as u64 > self.limit {
            return Ok(None);
        }
        if let Some(classes) = self.cache.get(key) {
            self.spent += indices.len() as u64;
            return Ok(Some(classes));
        }
        let write = |at, cells: &mut Vec<f64>| write(indices.start + at, cells);
        let classes = self.classify_own(indices.len(), write).await?;
        self.cache.insert(key, classes.clone());
        Ok(Some(classes))
    }

    /// The model's class for `count` rows that no other explanation shares. There must be room.
    pub async fn classify_own(
        &mut self,
        count: usize,
        write: impl FnMut(usize, &mut Vec<f64>),
    ) -> Result<Arc<[u16]>> {
        self.spent += count as u64;
        let scores = self.scorer.score_each(count, write).await?;
        let rows = scores.chunks_exact((scores.len() / count.max(1)).max(1));
        Ok(rows.map(|row| argmax(row.iter().copied()) as u16).collect())
    }

    /// Counts samples towards a rule that were not drawn for it. Only the thesis's search does so.
    pub fn credit(&mut self, rule: &Conjunction, tally: Tally) {
        let key = self.key(Purpose::Search, rule);
        self.histories.entry(key).or_insert(History { tally, batches: Vec::new() });
    }

    /// Draws again those of a rule's samples whose class is `wanted`. Only classes are kept.
    pub fn samples(
        &self,
        purpose: Purpose,
        rule: &Conjunction,
        wanted: impl Fn(usize) -> bool + Copy,
    ) -> Result<impl Iterator<Item = Sample>> {
        let (perturbation, key) = (Perturbation::new(self.space, rule)?, self.key(purpose, rule));
        let batches = (0..).zip(self.batches(purpose, rule));
        let batches =
            batches.filter(move |(_, labels)| labels.iter().any(|&class| wanted(class.into())));
        Ok(batches.flat_map(move |(batch, labels)| {
            let mut stream = key.with(batch).stream();
            let redraw = |&class: &u16| {
                let mut cells = Vec::new();
                perturbation.draw(&mut stream, &mut cells);
                Sample { cells, class: class.into() }
            };
            labels.iter().map(redraw).filter(|sample| wanted(sample.class)).collect::<Vec<_>>()
        }))
    }

    fn batches(&self, purpose: Purpose, rule: &Conjunction) -> &[Arc<[u16]>] {
        self.histories.get(&self.key(purpose, rule)).map_or(&[], |history| &history.batches)
    }

    fn key(&self, purpose: Purpose, rule: &Conjunction) -> StreamKey {
        rule.key_under(self.root.with(purpose as u64))
    }

    /// Draws and scores batches, each given as its key and the index of its perturbation.
    async fn classify(
        &self,
        batches: &[(StreamKey, usize)],
        perturbations: &[Perturbation<'_>],
    ) -> Result<Vec<Arc<[u16]>>> {
        let (size, mut classified) = (self.settings.batch_size, Vec::new());
        for batches in batches.chunks(self.scorer.chunk_rows().div_ceil(size)) {
            let mut stream = self.root.stream();
            let write = |sample: usize, cells: &mut Vec<f64>| {
                let (key, perturbation) = batches[sample / size];
                if sample.is_multiple_of(size) {
                    stream = key.stream();
                }
                perturbations[perturbation].draw(&mut stream, cells);
            };
            let scores = self.scorer.score_each(batches.len() * size, write).await?;
            let classes = scores.len() / (batches.len() * size);
            for (&(key, _), scores) in batches.iter().zip(scores.chunks_exact(size * classes)) {
                let labels =
                    scores.chunks_exact(classes).map(|row| argmax(row.iter().copied()) as u16);
                let labels: Arc<[u16]> = labels.collect();
                self.cache.insert(key, labels.clone());
                classified.push(labels);
            }
        }
        Ok(classified)
    }

    fn record(&mut self, rule: StreamKey, labels: Arc<[u16]>) {
        let History { tally, batches } = self.histories.entry(rule).or_default();
        tally.samples += labels.len() as u64;
        tally.hits += labels.iter().filter(|&&class| class == self.label as u16).count() as u64;
        batches.push(labels);
    }
}

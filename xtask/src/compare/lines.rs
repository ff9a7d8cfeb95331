//! Which figures the table of docs/performance.md shows, in its order.
//!
//! The names of cases and of figures are those that the jobs in xtask/compare report.

use anyhow::{Context, Result};

use super::{
    comparison::{self, Comparison, Comparisons, Count, with_best_peer},
    figures::{duration, percent, share},
    jobs::{Job, Workload},
    report::{Figure, Results},
    targets::{
        FRAME_TARGETS,
        Measure::{self, Coverage, Error, ModelRows, Time},
    },
};

pub struct Line {
    pub job: Job,
    pub label: String,
    pub comparisons: Comparisons,
}

pub fn all(results: &Results) -> Vec<Line> {
    let mut list = List { results, lines: Vec::new() };
    list.tree_shap();
    list.deep_forest();
    list.sampled_shap();
    list.probabilities();
    list.shipped_models();
    list.lime();
    list.anchors();
    list.realistic_rules();
    list.counterfactuals();
    list.partial_dependence();
    list.resources();
    list.lines
}

struct List<'a> {
    results: &'a Results,
    lines: Vec<Line>,
}

impl List<'_> {
    fn tree_shap(&mut self) {
        for kind in ["path-dependent", "100 background rows", "whole background"] {
            self.time(Job::TreeShap, &format!("Tree SHAP, {kind}"));
        }
        let kinds = ["whole background", "path-dependent"];
        self.cases(Job::TreeShap, "Tree SHAP in bulk", &kinds, |kind| {
            format!("Tree SHAP in bulk, {kind}")
        });
        // The check is the default. Without it xai can only be quicker, so no loss is left out.
        for kind in ["path-dependent", "100 background rows"] {
            let case = format!("Tree SHAP, fitted, checked, {kind}");
            self.case(Job::TreeShapRow, &format!("Tree SHAP, fitted, {kind}"), &case, Time);
        }
        self.time(Job::Interactions, "interactions, path-dependent");
        let case = "interactions, whole background";
        self.on_workloads(Job::Interactions, case, |results, workload| {
            comparison::time_alone(results, workload, case)
        });
        self.time(Job::Prediction, "tree prediction");
    }

    fn deep_forest(&mut self) {
        let results = self.results;
        let figure = |tool: &str, name: &str| {
            let line = results.figures("deep-forest").find(|line| line.subject.starts_with(tool));
            line.with_context(|| format!("the figures of \"{tool}\" in \"deep-forest\""))?.get(name)
        };
        for (label, tool, name, measure) in [
            ("deep forest, exact: set-up", "xai, exact", "set-up", Time),
            ("deep forest, exact: a row", "xai, exact", "a row", Time),
            ("deep forest, sampled: a row", "xai, target_error", "a row", Time),
            ("deep forest, sampled: RMSE", "xai, target_error", "RMSE", Error),
        ] {
            let peer = "shap's default";
            let found = figure(tool, name).and_then(|ours| {
                Ok(Comparison::by_ratio("adult", measure, ours, peer, figure(peer, name)?))
            });
            self.add(Job::DeepForest, label, vec![found]);
        }
    }

    fn sampled_shap(&mut self) {
        for budget in ["20,000", "200,000"] {
            let case = format!("sampled SHAP, {budget} model rows");
            self.time(Job::SampledShap, &case);
            self.case(Job::SampledShap, &format!("{case}: RMSE"), &case, Error);
        }
        for model in ["callback", "trees"] {
            let label = format!("wide sampled SHAP, {model}");
            self.cases(Job::Scale, &label, &["500 columns", "5,000 columns"], |width| {
                format!("sampled SHAP, {width}, {model}")
            });
        }
    }

    fn probabilities(&mut self) {
        let study = (Job::Probabilities, "probabilities");
        let label = |figure: &str| format!("a booster's probabilities: {figure}");
        self.pair(study, &label("a row"), Time, "a row", ("shap", "shap, a row"));
        self.pair(study, &label("RMSE"), Error, "error", ("shap", "shap's error"));
        self.study(study, &label("RMSE in shap's time"), |line| {
            let (data, theirs) = (&line.subject, line.get("shap's error")?);
            // The job leaves this figure out if even its smallest budget takes longer than shap.
            Ok(match line.values.get("error over shap's") {
                Some(part) => Comparison::by_ratio(data, Error, part * theirs, "shap", theirs),
                None => Comparison {
                    ours: "none".into(),
                    outcome: Some("always slower".into()),
                    ..Comparison::by_ratio(data, Error, f64::INFINITY, "shap", theirs)
                },
            })
        });
    }

    fn shipped_models(&mut self) {
        for target in FRAME_TARGETS {
            self.time(Job::Shipped, target.case);
        }
    }

    fn lime(&mut self) {
        let (results, case) = (self.results, "LIME, model object");
        // The network is only ever a callback.
        let objects = Workload::ARRAYS.iter().filter(|&&workload| workload != Workload::Network);
        let found = objects.map(|&workload| with_best_peer(results, workload, case, Time));
        self.add(Job::Lime, case, found.collect());
        self.time(Job::Lime, "LIME, callback");
        self.time(Job::Lime, "LIME with set-up, callback");
        let (wide, additive) = ((Job::WideLime, "wide-lime"), (Job::LimeAdditive, "lime-additive"));
        self.pair(wide, "wide LIME: a row", Time, "a row", ("lime", "lime, a row"));
        self.pair(additive, "additive LIME: a row", Time, "a row", ("lime", "lime, a row"));
        self.alone(additive, "additive LIME: held-out R²", "R²", share);
        self.study(additive, "additive LIME: R² on the line's samples", |line| {
            let (ours, theirs) = (line.get("R² on the line's samples")?, line.get("line's R²")?);
            let peer = "xai's line";
            Ok(Comparison::side_by_side(&line.subject, share, Some(ours), peer, Some(theirs)))
        });
    }

    fn anchors(&mut self) {
        self.time(Job::Anchors, "Anchors");
        self.case(Job::Anchors, "Anchors: coverage", "Anchors", Coverage);
        self.case(Job::Anchors, "Anchors: model rows for one rule", "Anchors", ModelRows);
        let tests: [(&str, Count); 2] = [
            ("Anchors: rules that hold on samples", |m| m.hold_on_samples),
            ("Anchors: rules that hold on reference rows", |m| m.hold_on_reference),
        ];
        for (label, held) in tests {
            self.on_workloads(Job::Anchors, label, |results, workload| {
                comparison::rules_that_hold(results, workload, held)
            });
        }
        self.alone((Job::WideAnchors, "wide-anchors"), "wide Anchors: a row", "a row", duration);
    }

    fn realistic_rules(&mut self) {
        let (job, table) = (Job::RealisticRules, "realistic-rules");
        let label = |figure: &str| format!("realistic rules: {figure}");
        let cost = (job, "realistic-cost");
        self.pair(cost, &label("a row"), Time, "time", ("alibi", "alibi's time"));
        let theirs = ("alibi", "alibi's model rows");
        self.pair(cost, &label("model rows for a row"), ModelRows, "model rows", theirs);
        self.alone((job, table), &label("rows with a rule"), "rows with a rule", percent);
        self.alone((job, table), &label("precision"), "precision", share);

        // The default sampling is too slow to be run on every data set.
        let all = self.results.figures(table);
        let compared = all.filter(|line| line.values.contains_key("over independent"));
        let found = comparison::of_study(table, compared, |line| {
            let ours = line.get("coverage")?;
            let theirs = ours / line.get("over independent")?;
            Ok(Comparison::by_ratio(&line.subject, Coverage, ours, "xai's default", theirs))
        });
        self.add(job, &label("coverage"), found);
    }

    fn counterfactuals(&mut self) {
        let trees = (Job::Counterfactuals, "counterfactuals-trees");
        let network = (Job::Counterfactuals, "counterfactuals-network");
        self.study(trees, "counterfactuals of trees: a row", |line| {
            // The figure "a row" is of many more rows than OCEAN explains, so it does not compare.
            let theirs = line.get("OCEAN, a row")?;
            let ours = theirs / line.get("faster")?;
            Ok(Comparison::by_ratio(&line.subject, Time, ours, "OCEAN", theirs))
        });
        self.alone(trees, "counterfactuals of trees: rows proved", "proved", percent);
        for (study, model, peer) in [
            (trees, "trees", "OCEAN"),
            (trees, "trees", "NICE"),
            (network, "a network", "NICE"),
            (network, "a network", "DiCE"),
        ] {
            self.study(study, &format!("counterfactuals of {model}: relative cost"), |line| {
                let ours = line.get(&format!("cost over {peer}'s"))?;
                Ok(Comparison::by_ratio(&line.subject, Error, ours, peer, 1.0))
            });
        }
    }

    fn partial_dependence(&mut self) {
        for scale in ["probability", "margin"] {
            self.time(Job::Effects, &format!("all partial dependences, {scale}"));
        }
    }

    fn resources(&mut self) {
        let results = self.results;
        self.add(Job::Threads, "two threads", comparison::two_threads(results));
        let of_kind = |kind: &str| {
            comparison::memory(results, &format!("Tree SHAP, {kind}")).map(|own| own.called(kind))
        };
        let kinds = ["interventional", "path-dependent"];
        self.add(Job::Memory, "memory, Tree SHAP", kinds.map(of_kind).into());
        self.add(Job::Scale, "memory, LIME", vec![comparison::memory(results, "LIME")]);
        self.time(Job::Scale, "to_frame");
        self.cases(Job::Reading, "reading CSV", &["Adult", "decimals"], |file| {
            format!("reading CSV, {file}")
        });
    }
}

/// A job that brings its own data, and the name of one of the tables that it notes.
type Study = (Job, &'static str);

/// The ways to add a line.
impl List<'_> {
    fn add(&mut self, job: Job, label: &str, comparisons: Comparisons) {
        self.lines.push(Line { job, label: label.into(), comparisons });
    }

    fn on_workloads(
        &mut self,
        job: Job,
        label: &str,
        compare: impl Fn(&Results, Workload) -> Result<Comparison>,
    ) {
        let results = self.results;
        let found = job.workloads().iter().map(|&workload| compare(results, workload));
        self.add(job, label, found.collect());
    }

    /// One measure of a case beside the best peer's, on each of the job's workloads.
    fn case(&mut self, job: Job, label: &str, case: &str, measure: Measure) {
        self.on_workloads(job, label, |results, on| with_best_peer(results, on, case, measure));
    }

    fn time(&mut self, job: Job, case: &str) {
        self.case(job, case, case, Time);
    }

    /// The times of several variants of a case, all of which are kept under the adult workload.
    fn cases(&mut self, job: Job, label: &str, variants: &[&str], case: impl Fn(&str) -> String) {
        let results = self.results;
        let found = variants.iter().map(|variant| {
            let found = with_best_peer(results, Workload::Adult, &case(variant), Time);
            found.map(|own| own.called(variant))
        });
        self.add(job, label, found.collect());
    }

    fn study(
        &mut self,
        (job, table): Study,
        label: &str,
        compare: impl Fn(&Figure) -> Result<Comparison>,
    ) {
        self.add(job, label, comparison::of_study(table, self.results.figures(table), compare));
    }

    /// A study's figure called `ours`, beside a peer's figure called `theirs`.
    fn pair(
        &mut self,
        study: Study,
        label: &str,
        measure: Measure,
        ours: &str,
        (peer, theirs): (&str, &str),
    ) {
        self.study(study, label, |line| {
            Ok(Comparison::by_ratio(
                &line.subject,
                measure,
                line.get(ours)?,
                peer,
                line.get(theirs)?,
            ))
        });
    }

    fn alone(&mut self, study: Study, label: &str, name: &str, show: fn(f64) -> String) {
        self.study(study, label, |line| {
            Ok(Comparison::alone(&line.subject, line.get(name)?, show))
        });
    }
}

//! Every claim is checked by trying all the rows that the constraints allow.

use std::collections::BTreeMap;

use rand::RngExt;
use xai_core::{TreeLink, internal::random::Stream};
use xai_counterfactuals::*;

use crate::world::{Committee, Rules, booster, data, forest, random_row, stream, two_classes};

const CASES: u64 = 150;

/// A model, what is asked of it, and whether some scores are what was asked for.
type Case =
    (Box<dyn Model>, fn(CounterfactualsBuilder) -> CounterfactualsBuilder, fn(&[f64]) -> bool);

/// Returns how often each status came. An `optimal` answer may exceed the least cost by `tolerance`.
fn check(
    case: impl Fn(&mut Stream) -> Case,
    may_lack: bool,
    tolerance: f64,
    adjust: impl Fn(CounterfactualsBuilder, &mut Stream) -> CounterfactualsBuilder,
) -> BTreeMap<ChangeStatus, u64> {
    let (data, mut statuses) = (data(), BTreeMap::new());
    for seed in 0..CASES {
        let random = &mut stream(seed);
        let ((model, ask, wanted), rules) = (case(random), Rules::random(random));
        let explainer = adjust(ask(rules.settings.clone()), random).build(&model, &data).unwrap();
        let rows =
            Table::from_rows(data.schema().clone(), (0..4).map(|_| random_row(random, may_lack)))
                .unwrap();
        for (row, found) in rows.rows().zip(explainer.explain_batch(&rows).unwrap()) {
            *statuses.entry(found.status).or_default() += 1;
            if found.status == ChangeStatus::NoChangeNeeded {
                continue;
            }
            let (least, about) =
                (rules.least_cost(&model, &row, wanted), format!("seed {seed}: {found}"));
            let works = |cells: &[f64]| {
                let scored =
                    predict(&model, &Table::from_rows(data.schema().clone(), [cells]).unwrap())
                        .unwrap();
                wanted(&scored.scores().row(0).to_vec())
            };
            for answer in &found.answers {
                let changed = answer.applied_to(row).unwrap().row(0).to_vec();
                assert!(works(&changed), "{about}");
                assert!(
                    (rules.cost(&row, &changed).expect(&about) - answer.cost).abs() < 1e-9,
                    "{about}"
                );
                for column in (0..5).filter(|&own| changed[own].to_bits() != row[own].to_bits()) {
                    let mut without = changed.clone();
                    without[column] = row[column];
                    assert!(!works(&without), "a change is needless in {about}");
                }
            }
            assert!(
                found.lower_bound.unwrap_or(0.0) <= least.unwrap_or(f64::INFINITY) + 1e-9,
                "{about}"
            );
            match found.status {
                ChangeStatus::Optimal => assert!(
                    found.answers[0].cost <= least.unwrap() * (1.0 + tolerance),
                    "{least:?} {about}"
                ),
                ChangeStatus::Impossible => assert_eq!(least, None, "{about}"),
                _ => {}
            }
        }
    }
    statuses
}

fn assert_all_proved(case: impl Fn(&mut Stream) -> Case, may_lack: bool, tolerance: f64) {
    // So few model rows cannot prove much by trying every row, so the proofs are the structure's.
    let statuses = check(case, may_lack, tolerance, |settings, _| settings.budget(500));
    let kinds = Vec::from_iter(statuses.keys().copied());
    assert_eq!(
        kinds,
        [ChangeStatus::Optimal, ChangeStatus::Impossible, ChangeStatus::NoChangeNeeded]
    );
    assert!(statuses.values().all(|&count| count >= 10), "{statuses:?}");
}

fn at_a_cutoff(random: &mut Stream) -> Case {
    let model = booster(random, two_classes(), TreeLink::Sigmoid { scale: 1.0 }, 1);
    (Box::new(model), |own| own.target("no").cutoff(0.2), |scores| scores[1] < 0.2)
}

#[test]
fn a_booster_at_a_cutoff() {
    assert_all_proved(at_a_cutoff, true, 1e-9);
}

#[test]
fn a_safety_margin_is_kept() {
    let case = |random: &mut Stream| -> Case {
        (
            at_a_cutoff(random).0,
            |own| own.target("yes").cutoff(0.6).safety_margin(0.25),
            |scores| scores[1] >= 0.85,
        )
    };
    assert_all_proved(case, true, 1e-9);
}

#[test]
fn a_forests_tied_vote_goes_to_the_first_class_or_reaches_a_cutoff() {
    let cases: [fn(&mut Stream) -> Case; 4] = [
        |random| (Box::new(forest(random)), |own| own.target("yes"), |scores| scores[1] > 0.5),
        |random| (Box::new(forest(random)), |own| own.target("no"), |scores| scores[1] <= 0.5),
        |random| {
            (
                Box::new(forest(random)),
                |own| own.target("yes").cutoff(0.75),
                |scores| scores[1] >= 0.75,
            )
        },
        |random| {
            (
                Box::new(forest(random)),
                |own| own.target("no").cutoff(0.25),
                |scores| scores[1] < 0.25,
            )
        },
    ];
    cases.into_iter().for_each(|case| assert_all_proved(case, true, 1e-9));
}

#[test]
fn one_class_of_three() {
    let case = |random: &mut Stream| -> Case {
        let model = booster(random, Outputs::probabilities(["x", "y", "z"]), TreeLink::Softmax, 3);
        (
            Box::new(model),
            |own| own.target("y"),
            |scores| scores[1] > scores[0] && scores[1] >= scores[2],
        )
    };
    assert_all_proved(case, true, 1e-9);
}

#[test]
fn a_regressions_narrow_range_behind_a_link() {
    let case = |random: &mut Stream| -> Case {
        let model = booster(random, Outputs::regression("price"), TreeLink::Exp, 1);
        (
            Box::new(model),
            |own| own.target_range([Some(1.0), Some(1.5)]),
            |scores| (1.0..=1.5).contains(&scores[0]),
        )
    };
    assert_all_proved(case, true, 1e-9);
}

#[test]
fn a_scorecard_alone_and_in_a_mean_with_boosters() {
    for boosters in [0, 2] {
        let case = |random: &mut Stream| -> Case {
            (
                Box::new(Committee::new(random, boosters)),
                |own| own.target("no").cutoff(0.35),
                |scores| scores[1] < 0.35,
            )
        };
        assert_all_proved(case, false, 0.01);
    }
}

#[test]
fn a_search_that_is_cut_short_still_claims_only_what_is_true() {
    let cut = |settings: CounterfactualsBuilder, random: &mut Stream| {
        settings.proof_budget(random.random_range(0..4000)).budget(1000).answers(2)
    };
    let statuses = check(at_a_cutoff, true, 1e-9, cut);
    assert!(
        statuses[&ChangeStatus::Found] >= 10 && statuses[&ChangeStatus::Optimal] >= 10,
        "{statuses:?}"
    );
}

#[test]
fn a_model_that_is_only_called_is_proved_where_every_row_can_be_tried() {
    let statuses = check(at_a_cutoff, true, 1e-9, |settings, _| settings.proof_budget(0));
    assert!(
        statuses[&ChangeStatus::Optimal] >= 100 && statuses[&ChangeStatus::Impossible] >= 10,
        "{statuses:?}"
    );
}

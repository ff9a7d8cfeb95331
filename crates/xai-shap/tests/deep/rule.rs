//! What the values are.

use xai_shap::{
    Activation, Attribution, DeepShap, Estimator, Layer, LinearShap, Link, Model, Network, Outputs,
    Scale, Shap, Table, TreeLink, WarningKind,
    ndarray::{Array2, array, aview1},
};

use crate::{
    pairs,
    random::{Random, SIGMOID, assert_close},
};

const ACTIVATIONS: [Activation; 13] = [
    Activation::Identity,
    Activation::Relu,
    Activation::LeakyRelu { slope: 0.1 },
    Activation::Clip { least: 0.0, most: 1.5 },
    Activation::Sigmoid,
    Activation::Tanh,
    Activation::Erf,
    Activation::Softsign,
    Activation::Elu { alpha: 1.5 },
    Activation::Softplus,
    Activation::Gelu,
    Activation::GeluTanh,
    Activation::Silu,
];

#[track_caller]
fn assert_adds_up(result: &Attribution, tolerance: f64) {
    let total = result.base + result.values().iter().sum::<f64>();
    assert_close(&[total], &[result.prediction], tolerance);
}

fn regression(data: &Table, layers: Vec<Layer>) -> Network {
    Network::new(data.schema().clone(), Outputs::regression("y"), TreeLink::Identity, layers)
        .unwrap()
}

#[test]
fn values_follow_the_rule_for_each_pair_and_add_up() {
    let random = &mut Random::new("rule");
    let ends = [
        (2, TreeLink::Identity),
        (1, SIGMOID),
        (3, SIGMOID),
        (4, TreeLink::Softmax),
        (1, TreeLink::Exp),
    ];
    // Some reference rows are repeated, and their number is no multiple of any block.
    let data = random.table(19, 5).select((0..19).chain([3, 3, 7])).unwrap();
    let rows = random.table(3, 5);
    for activation in ACTIVATIONS {
        for (sums, link) in ends {
            let network = random.network(&data, &[7, 6, sums], activation, link);
            let explained = DeepShap::new(&network, &data).unwrap().explain_all_outputs(&rows);
            for (row, outputs) in rows.rows().zip(explained.unwrap()) {
                let expected = pairs::shares(&network, row.cells(), &data);
                let tolerance = 1e-10 * expected.fold(1.0, |size: f64, x| size.max(x.abs()));
                for (result, expected) in
                    outputs[outputs.len() - sums..].iter().zip(expected.columns())
                {
                    assert_close(&result.values(), &expected.to_vec(), tolerance);
                }
                outputs.iter().for_each(|result| assert_adds_up(result, tolerance));
            }
        }
    }
}

#[test]
fn a_network_without_activations_gets_linear_shap_with_groups() {
    let random = &mut Random::new("linear");
    let data = random.table(700, 6).with_group("pair", ["x1", "x4"]).unwrap();
    let network = random.network(&data, &[5, 1], Activation::Identity, SIGMOID).margins();
    let [first, last] = network.layers() else { unreachable!() };
    let weights = first.weights().dot(&last.weights()).column(0).to_vec();
    let intercept = aview1(first.biases()).dot(&last.weights())[0] + last.biases()[0];
    let line = LinearShap::builder().outputs(network.outputs().clone());
    let rows = data.select(0..40).unwrap();
    let expected =
        line.build(intercept, weights, &data).unwrap().explain_all_outputs(&rows).unwrap();
    let ours = DeepShap::new(&network, &data).unwrap().explain_all_outputs(&rows).unwrap();
    for (ours, expected) in ours.concat().iter().zip(expected.concat()) {
        assert_close(&ours.values(), &expected.values(), 1e-12);
        assert_close(&[ours.base, ours.prediction], &[expected.base, expected.prediction], 1e-12);
        assert_eq!((ours.scale, ours.features.len()), (Scale::Margin, 5));
    }
}

#[test]
fn values_are_shapley_values_where_each_unit_reads_one_feature() {
    let random = &mut Random::new("additive");
    let data = random.table(20, 4).with_group("pair", ["x0", "x1"]).unwrap();
    let mut weights = random.matrix(4, 6);
    let reads = array![
        [1., 1., 0., 0., 0., 0.],
        [1., 1., 0., 0., 0., 0.],
        [0., 0., 1., 1., 0., 0.],
        [0., 0., 0., 0., 1., 1.]
    ];
    weights *= &reads;
    let hidden = Layer::new(weights, vec![0.3; 6], Activation::Tanh).unwrap();
    let last = Layer::new(random.matrix(6, 1), vec![1.0], Activation::Identity).unwrap();
    let network = regression(&data, vec![hidden, last]);
    let exact = Shap::builder().estimator(Estimator::Exact).build(&network, &data).unwrap();
    let ours = DeepShap::new(&network, &data).unwrap().explain(data.row(0)).unwrap();
    assert_close(&ours.values(), &exact.explain(data.row(0)).unwrap().values(), 1e-12);
}

#[test]
fn changes_that_cancel_inside_a_unit_get_its_slope_there() {
    let data = Table::from_array(Array2::zeros((1, 2))).unwrap();
    let tanh_slope = 1.0 - 0.5_f64.tanh().powi(2);
    for (activation, bias, slope) in [
        (Activation::Relu, 0.5, 1.0),
        (Activation::Relu, -1e-12, 0.0),
        (Activation::Tanh, 0.5, tanh_slope),
        (Activation::Sigmoid, 0.0, 0.25),
    ] {
        let layer = Layer::new(array![[1.0], [1.0]], vec![bias], activation).unwrap();
        let shap = DeepShap::new(regression(&data, vec![layer]), &data).unwrap();
        for gap in [0.0, 1e-15, 1e-13] {
            let values = shap.explain([2.0, gap - 2.0]).unwrap().values();
            assert_close(&values, &[2.0 * slope, -2.0 * slope], 1e-9);
        }
    }
}

#[test]
fn a_softmax_of_two_classes_is_the_sigmoid_of_their_difference() {
    let random = &mut Random::new("softmax");
    let data = random.table(30, 4);
    let softmax = random.network(&data, &[5, 2], Activation::Relu, TreeLink::Softmax);
    let [hidden, last] = softmax.layers() else { unreachable!() };
    let weights = last.weights().dot(&array![[-1.0], [1.0]]);
    let last = Layer::new(weights, vec![last.biases()[1] - last.biases()[0]], last.activation());
    let layers = vec![hidden.clone(), last.unwrap()];
    let sigmoid = Network::new(data.schema().clone(), softmax.outputs().clone(), SIGMOID, layers);
    let sigmoid = sigmoid.unwrap();
    let values = |network: &Network, link| {
        let shap = DeepShap::builder().link(link).build(network, &data).unwrap();
        shap.explain(data.row(0)).unwrap().values()
    };
    assert_close(&values(&softmax, Link::Identity), &values(&sigmoid, Link::Identity), 1e-10);
    for network in [&softmax, &sigmoid] {
        assert_close(
            &values(network, Link::Logit),
            &values(&sigmoid.margins(), Link::Identity),
            1e-10,
        );
    }
}

#[test]
fn saturated_probabilities_and_their_log_odds_add_up() {
    let random = &mut Random::new("saturated");
    for (size, sums, link) in
        [1.0, 30.0, 1e4].map(|size| [(size, 1, SIGMOID), (size, 4, TreeLink::Softmax)]).concat()
    {
        let data = Table::from_array(random.matrix(25, 3) * size).unwrap();
        let network = random.network(&data, &[6, sums], Activation::Relu, link);
        for link in [Link::Identity, Link::Logit] {
            let shap = DeepShap::builder().link(link).build(&network, &data).unwrap();
            for outputs in shap.explain_all_outputs(&data).unwrap() {
                // A probability of 1 − 1e-7 keeps only nine digits of its log-odds.
                let tolerance = if link == Link::Logit { 1e-8 } else { 1e-11 };
                outputs.iter().for_each(|result| assert_adds_up(result, tolerance));
                if link == Link::Identity {
                    let total = |feature: usize| outputs.iter().map(|o| o.values()[feature]).sum();
                    assert_close(&[0, 1, 2].map(total), &[0.0; 3], tolerance);
                } else if size == 1e4 {
                    assert_eq!(outputs[0].scale, Scale::LogOdds);
                    assert!(outputs[0].run.has_warning(WarningKind::Clipped));
                }
            }
        }
    }
}

//! Dense networks, against textbook formulas and plain matrix products.

use std::f64::consts::PI;

use ndarray::{Array2, Axis, array, aview1};
use rand::RngExt;
use xai_core::{
    Activation, Column, Layer, Model, Network, Outputs, Result, Schema, TreeLink,
    internal::{
        forward::Pass,
        random::{Stream, StreamKey},
        simd::Instructions,
    },
};

type Formula = fn(f64) -> f64;

/// Each activation beside its textbook formula.
const FORMULAS: [(Activation, Formula); 13] = [
    (Activation::Identity, |x| x),
    (Activation::Relu, |x| x.max(0.0)),
    (Activation::LeakyRelu { slope: 0.1 }, |x| x.max(0.1 * x)),
    (Activation::Clip { least: -1.0, most: 6.0 }, |x| x.clamp(-1.0, 6.0)),
    (Activation::Sigmoid, |x| 1.0 / (1.0 + (-x).exp())),
    (Activation::Tanh, f64::tanh),
    (Activation::Erf, |x| 1.0 - libm::erfc(x)),
    (Activation::Softsign, |x| x / (1.0 + x.abs())),
    (Activation::Elu { alpha: 2.0 }, |x| x.max(0.0) + 2.0 * x.min(0.0).exp_m1()),
    (Activation::Softplus, |x| if x > 100.0 { x } else { x.exp().ln_1p() }),
    (Activation::Gelu, |x| x / 2.0 * (1.0 + libm::erf(x / 2_f64.sqrt()))),
    (Activation::GeluTanh, |x| {
        x / 2.0 * (1.0 + ((2.0 / PI).sqrt() * (x + 0.044715 * x.powi(3))).tanh())
    }),
    (Activation::Silu, |x| x / (1.0 + (-x).exp())),
];

fn random(shape: (usize, usize), stream: &mut Stream) -> Array2<f64> {
    Array2::from_shape_simple_fn(shape, || stream.random_range(-1.0..1.0))
}

fn regression(schema: Schema, layers: Vec<Layer>) -> Result<Network> {
    let width = layers.last().map_or(1, |layer| layer.biases().len());
    let outputs = Outputs::values((0..width).map(|output| output.to_string()));
    Network::new(schema, outputs, TreeLink::Identity, layers)
}

fn random_network(widths: &[usize], activation: Activation, stream: &mut Stream) -> Network {
    let layers = widths.windows(2).map(|pair| {
        let biases = random((1, pair[1]), stream).into_iter().collect();
        Layer::new(random((pair[0], pair[1]), stream), biases, activation).unwrap()
    });
    let schema = Schema::continuous((0..widths[0]).map(|column| format!("x{column}"))).unwrap();
    regression(schema, layers.collect()).unwrap()
}

#[test]
fn activations_follow_their_formulas_at_every_size() {
    let sizes = (-3000..=900).map(|power| 1.01_f64.powi(power)).chain([0.0, 1e-300, 1e100]);
    for x in sizes.flat_map(|size| [size, -size]) {
        for (activation, formula) in FORMULAS {
            let (ours, expected) = (activation.apply(x), formula(x));
            let allowed = 2e-15 * expected.abs().max(1.0);
            // The exponential stops falling near 1e-308, which is 0 beside any x.
            assert!((ours - expected).abs() <= allowed, "{activation:?} at {x}: {ours}");
        }
        assert!((Activation::Tanh.apply(x) - x.tanh()).abs() <= 1e-15 * x.tanh().abs(), "{x}");
    }
    assert!(FORMULAS.iter().all(|(activation, _)| activation.apply(f64::NAN).is_nan()));
}

#[test]
fn predictions_are_plain_matrix_products_whatever_the_batch_and_the_processor() {
    let stream = &mut StreamKey::new(0, "networks").stream();
    for (activation, formula) in FORMULAS {
        let widths = Vec::from_iter((0..4).map(|_| stream.random_range(1..14)));
        let network = random_network(&widths, activation, stream);
        let rows = random((21, widths[0]), stream);
        let expected = network.layers().iter().fold(rows.clone(), |inputs, layer| {
            (inputs.dot(&layer.weights()) + aview1(layer.biases())).mapv(formula)
        });
        let together = network.predict(rows.view()).unwrap();
        assert!((&together - &expected).iter().all(|gap| gap.abs() < 1e-13), "{activation:?}");

        let mut portable = Pass::new(&network, Instructions::Portable);
        for (row, answer) in rows.rows().into_iter().zip(together.rows()) {
            assert_eq!(network.predict(row.insert_axis(Axis(0))).unwrap().row(0), answer);
            portable.run(row.as_slice().unwrap()).unwrap();
            assert_eq!(Vec::from_iter(portable.raw_sums(0)), answer.to_vec());
        }
        assert_eq!(network.predict(random((0, widths[0]), stream).view()).unwrap().nrows(), 0);
    }
}

#[test]
fn levels_stand_for_their_values_and_only_cells_that_are_read_must_be_present() {
    let columns = [Column::categorical("term", ["36", "12"]), Column::continuous("unused")];
    let layer = Layer::new(array![[2.0], [0.0]], vec![1.0], Activation::Identity).unwrap();
    let by_index = regression(Schema::new(columns).unwrap(), vec![layer]).unwrap();
    let network = by_index.clone().with_level_values("term", vec![36.0, 12.0]).unwrap();
    let rows = array![[0.0, f64::NAN], [1.0, 5.0]];
    assert_eq!(by_index.predict(rows.view()).unwrap(), array![[1.0], [3.0]]);
    assert_eq!(network.predict(rows.view()).unwrap(), array![[73.0], [25.0]]);

    let refusal = network.predict(array![[f64::NAN, 1.0]].view()).unwrap_err();
    assert!(refusal.to_string().contains("\"term\" is missing"), "{refusal}");
    assert!(by_index.clone().with_level_values("term", vec![1.0]).is_err());
    assert!(by_index.with_level_values("unused", vec![1.0, 2.0]).is_err());

    let stored = serde_json::to_string(&network).unwrap();
    assert_eq!(serde_json::from_str::<Network>(&stored).unwrap(), network);
}

#[test]
fn a_misshapen_network_is_refused_when_it_is_made_or_read() {
    let network = random_network(&[2, 3, 1], Activation::Relu, &mut StreamKey::new(0, "").stream());
    let stored = serde_json::to_value(&network).unwrap();
    for (pointer, value, cause) in [
        ("/layers", "[]", "at least one layer"),
        ("/layers/0/biases", "[]", "0 units has 6 weights"),
        ("/layers/0/weights", "[1, 2, 3, 4]", "3 units has 4 weights"),
        ("/layers/1/weights", "[1, 2]", "layer 1 takes 2 inputs, but is given 3"),
        ("/layers/0/activation", r#"{"clip": {"least": 1, "most": 0}}"#, "out of range"),
        ("/link", r#""softmax""#, "cannot make 1 outputs"),
        ("/level_values", r#"{"7": [1]}"#, "column 7 must be categorical"),
    ] {
        let mut damaged = stored.clone();
        *damaged.pointer_mut(pointer).unwrap() = serde_json::from_str(value).unwrap();
        let refusal = serde_json::from_value::<Network>(damaged).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert!(Layer::new(array![[f64::NAN]], vec![0.0], Activation::Relu).is_err());
    assert!(Layer::new(array![[1.0, 2.0]], vec![0.0], Activation::Relu).is_err());
}

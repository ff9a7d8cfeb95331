//! No change to a sound file makes reading, binding or predicting panic.

use rand::{RngExt, seq::IndexedRandom};
use xai_core::internal::random::{Stream, StreamKey};
use xai_models::{Model, ModelFile, TreeEnsemble};

use crate::fixture::{Expected, bytes, models};

const NUMBERS: [&str; 12] = [
    "0",
    "1",
    "2",
    "-1",
    "-7",
    "64",
    "2147483647",
    "-2147483648",
    "4294967296",
    "18446744073709551615",
    "1e999",
    "NaN",
];

/// Changes a byte, a span or a number.
pub fn mutate(file: &mut Vec<u8>, stream: &mut Stream) {
    let start = stream.random_range(0..file.len());
    let end = file.len().min(start + stream.random_range(1..20));
    match stream.random_range(0..8) {
        0 => file[start] = stream.random(),
        1 => file[start] ^= 1 << stream.random_range(0..8),
        2 => drop(file.drain(start..end)),
        3 => drop(file.splice(start..start, file[start..end].to_vec())),
        _ => {
            let in_number = |byte: &&u8| b"0123456789.-E".contains(byte);
            let start = start + file[start..].iter().take_while(|byte| !in_number(byte)).count();
            let end = start + file[start..].iter().take_while(in_number).count();
            file.splice(start..end, NUMBERS.choose(stream).unwrap().bytes());
        }
    }
}

/// `XAI_MUTANTS` sets the number of mutants of each file, for a longer search.
#[test]
fn a_mutated_file_is_refused_or_is_a_sound_model() {
    let rounds = std::env::var("XAI_MUTANTS").map_or(200, |rounds| rounds.parse().unwrap());
    let (mut refused, mut accepted) = (0, 0);
    for (case, file) in [models("xgboost"), models("lightgbm"), models("catboost")].concat() {
        let (original, table) = (bytes(&file), Expected::of(&case).table());
        let mut stream = StreamKey::new(0, &file).stream();
        for _ in 0..rounds {
            let mut mutant = original.clone();
            (0..stream.random_range(1..=3)).for_each(|_| mutate(&mut mutant, &mut stream));
            let Ok(model) = ModelFile::from_bytes(&mutant).and_then(|f| f.bind(table.schema()))
            else {
                refused += 1;
                continue;
            };
            accepted += 1;
            let Some(trees) = model.ensemble() else {
                assert!(model.combinations().is_some(), "{file}");
                assert_eq!(model.predict(table.values()).unwrap().nrows(), table.len());
                continue;
            };
            assert_eq!(
                model.predict(table.values()).unwrap().dim(),
                (table.len(), trees.base().len())
            );
            let stored = serde_json::to_vec(trees).unwrap();
            assert_eq!(&serde_json::from_slice::<TreeEnsemble>(&stored).unwrap(), trees, "{file}");
        }
    }
    assert!(refused > 1000 && accepted > 1000, "{refused} refused, {accepted} accepted");
}

//! The true class or number of each row.

use std::sync::Arc;

use xai_core::{Error, Result, Value};

use crate::study::Study;

/// For each row that counts, its number or the index of its class.
pub fn read(study: &Study<'_>, labels: &[Value]) -> Result<Vec<f64>> {
    let (outputs, shared) = (study.outputs(), study.shared);
    let numbers = Vec::from_iter(outputs.names().iter().map(|name| as_number(name)));
    let read_one = |(label, row): (&Value, &usize)| {
        let fault = |cause: String| Error::Schema(format!("row {row}: its label is {cause}"));
        match label {
            Value::Missing => Err(fault("missing; leave out the rows that have none".into())),
            _ if outputs.is_classifier() => {
                let class = class_of(label, outputs.names(), &numbers).map(|class| class as f64);
                let classes = outputs.names();
                class.ok_or_else(|| {
                    fault(format!("{label}, but the model's classes are {classes:?}"))
                })
            }
            Value::Number(number) if number.abs() <= 1e60 => Ok(*number),
            _ => Err(fault(format!("{label}, but a regression needs a number below 1e60 in size"))),
        }
    };
    let counted = shared.counted("the number of labels", labels)?;
    counted.into_iter().zip(&shared.positions).map(read_one).collect()
}

/// `numbers` are what the `names` read as.
fn class_of(label: &Value, names: &[Arc<str>], numbers: &[Option<f64>]) -> Option<usize> {
    let number = match label {
        Value::Text(text) if names.contains(text) => return names.iter().position(|n| n == text),
        Value::Text(text) => as_number(text)?,
        Value::Number(number) => *number,
        _ => return None,
    };
    // Where classes are named 1 and 2, a label of 0 is a mistake, and not the first of them.
    let are_indices = numbers.iter().all(Option::is_none);
    let meaning = |class: usize| if are_indices { Some(class as f64) } else { numbers[class] };
    (0..names.len()).find(|&class| meaning(class) == Some(number))
}

fn as_number(text: &str) -> Option<f64> {
    let truth = ["false", "true"].iter().position(|word| text.eq_ignore_ascii_case(word));
    truth.map(|truth| truth as f64).or_else(|| text.parse().ok())
}

//! A few rows drawn evenly from any number, since files are often sorted.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use rand::RngExt;
use xai_core::{Table, internal::random::StreamKey};

use crate::{console::Console, input::Inputs};

const CHUNK_ROWS: usize = 1024;

pub struct Sample {
    pub table: Table,
    pub out_of: u64,
}

impl Sample {
    /// Reservoir sampling, which holds only the `size` rows that it has chosen so far.
    pub fn draw(inputs: &Inputs, size: usize, seed: u64, console: &mut Console) -> Result<Self> {
        let stream = &mut StreamKey::new(seed, "rows to evaluate").stream();
        let (mut chosen, mut out_of) = (Vec::new(), 0_u64);
        inputs.rows.for_each_chunk(CHUNK_ROWS, console, |mut chunk, console| {
            let usable = chunk.screened_by(&inputs.model)?;
            chunk.skipped.iter().for_each(|bad| console.skip(bad));
            for row in usable.into_iter().map(|position| chunk.table.row(position)) {
                out_of += 1;
                if chosen.len() < size {
                    chosen.push(row.to_vec());
                } else if let Some(place) = chosen.get_mut(stream.random_range(0..out_of) as usize)
                {
                    place.copy_from_slice(row.cells());
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
        ensure!(out_of > 0, "every row was skipped");
        ensure!(out_of > 1, "one row is too few to evaluate a method on");
        Ok(Self { table: Table::from_rows(inputs.reference.schema().clone(), chosen)?, out_of })
    }
}

//! A plot that is shown or saved alone.

use pyo3::prelude::*;
use xai_core::Record;
use xai_report::{Plot, Svg, internal::Figure};

use crate::{
    errors::Raises,
    wide_records::{Features, with_features},
};

/// How any plot looks: its `top`, size, title and theme.
#[derive(FromPyObject)]
pub struct Look(usize, Option<(u32, u32)>, Option<String>, String);

impl Look {
    pub fn plot(&self) -> Raises<Plot> {
        let Self(top, size, title, theme) = self;
        let plot = Plot::new().top(*top).theme(theme.parse()?);
        let plot = size.iter().fold(plot, |plot, &(width, height)| plot.size(width, height));
        Ok(title.iter().fold(plot, |plot, title| plot.title(title)))
    }
}

/// A finished plot.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct Picture(pub Svg);

#[pymethods]
impl Picture {
    fn svg(&self) -> String {
        self.0.to_string()
    }

    fn png(&self, py: Python<'_>) -> Raises<Vec<u8>> {
        Ok(py.detach(|| self.0.to_png())?)
    }
}

/// One plot of any number of records, which are taken one at a time. A wide row comes with the
/// features that the plot is to cover.
#[pyfunction]
pub fn picture(
    records: &Bound<'_, PyAny>,
    kind: Option<&str>,
    feature: Option<String>,
    look: Look,
    note: Option<String>,
) -> Raises<Picture> {
    let (plot, advice) = (look.plot()?, ["use result[row]", "choose one with target="]);
    let mut figure = Figure::new(kind.map(str::parse).transpose()?, feature, advice)?;
    for row in records.try_iter()? {
        let (record, common): (String, Option<Features<'_>>) = row?.extract()?;
        let record = Record::from_json(&record)?;
        figure.push(&match common {
            Some(common) => with_features(record, &common)?,
            None => record,
        })?;
    }
    Ok(Picture(records.py().detach(|| figure.draw(&plot, note))?))
}

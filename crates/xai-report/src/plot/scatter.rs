//! Two columns of a table, by class.

use xai_core::{Error, Result, Table, internal::settings::require};

use crate::draw::{Axis, Canvas, Font, Frame, Ink, Marker, RIGHT, Svg};

/// A scatter plot of two numeric columns, with a shape and a colour for each class.
#[derive(Debug, Clone)]
#[must_use]
pub struct Scatter {
    x: String,
    y: String,
    title: String,
}

impl Scatter {
    /// A plot of the column named `y` against the column named `x`.
    pub fn new(x: &str, y: &str) -> Self {
        Self { x: x.into(), y: y.into(), title: format!("{y} against {x}") }
    }

    /// The heading. Default "`y` against `x`".
    pub fn title(mut self, title: &str) -> Self {
        self.title = title.into();
        self
    }

    /// Draws `rows`, whose `labels` are indices into `classes`. Rows that miss either value are
    /// counted in a note.
    ///
    /// # Errors
    /// If there is no row, a column is absent or categorical, there is not one label per row, a
    /// label has no class, or there are more than 56 classes.
    pub fn draw(&self, rows: &Table, labels: &[usize], classes: &[impl AsRef<str>]) -> Result<Svg> {
        if rows.is_empty() {
            return Err(Error::NoRows { what: "the table to plot" });
        }
        let (x, y) = (numeric_column(rows, &self.x)?, numeric_column(rows, &self.y)?);
        require(labels.len() == rows.len(), "the number of labels", labels.len(), rows.len())?;
        let (count, most) = (classes.len(), Marker::CLASSES);
        require(count <= most, "the number of classes", count, format_args!("at most {most}"))?;
        let mut points = Vec::new();
        for (row, &label) in rows.rows().zip(labels) {
            require(label < count, "a label", label, format_args!("below {count}"))?;
            if !row[x].is_nan() && !row[y].is_nan() {
                points.push((row[x], row[y], label));
            }
        }

        let mut canvas = Canvas::new(&self.title);
        let names = classes.iter().map(|name| name.as_ref().to_owned());
        canvas.legend((0..).map(Marker::of_class).zip(names));
        let frame = Frame::draw(&mut canvas, 360.0, points.iter().map(|point| point.1), &self.y);
        let (start, end) = (frame.left + Frame::INSET, RIGHT - Frame::INSET);
        let across = Axis::spanning(points.iter().map(|point| point.0), start, end);
        across.draw_grid(&mut canvas, frame.top);
        across.draw_labels(&mut canvas, &self.x);
        let place = |&(x, y, class)| (Marker::of_class(class), (across.at(x), frame.y.at(y)));
        canvas.cloud(&points.iter().map(place).collect::<Vec<_>>());
        let missing = rows.len() - points.len();
        if missing > 0 {
            let note = format!("Not drawn for a missing value: {missing} of {} rows.", rows.len());
            canvas.paragraph(Font::Small, Ink::Muted, &note);
        }
        Ok(canvas.finish())
    }
}

fn numeric_column(rows: &Table, name: &str) -> Result<usize> {
    let index = rows.schema().index_of(name)?;
    match rows.schema().columns()[index].levels() {
        Some(_) => {
            Err(Error::Unsupported(format!("column {name:?} holds categories, not numbers")))
        }
        None => Ok(index),
    }
}

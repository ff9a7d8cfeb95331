//! Inputs that are not tables, explained by switching their parts on and off.

use std::{fmt, ops::Range, sync::Arc};

use ndarray::Array2;

use crate::{ModelAnswer, ModelError, Outputs, Warning};

/// A piece of an input that can be hidden, such as a word or a superpixel.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// The name of its feature in an explanation. No two parts of an input share one.
    pub name: Arc<str>,
    /// Where it stands: ranges of a text's bytes or of an image's pixels. It may be empty.
    pub spans: Vec<Range<usize>>,
}

impl Part {
    /// A part with this name and these spans.
    pub fn new(name: impl AsRef<str>, spans: Vec<Range<usize>>) -> Self {
        Self { name: name.as_ref().into(), spans }
    }
}

/// One input, split into parts. Every method's builder explains one with `explain_masked`.
///
/// Each part becomes a feature with the levels `absent` and `present`.
pub trait Masker: Sync {
    /// What the model takes.
    type Input: Send;

    /// The parts, in the order that explanations list them.
    fn parts(&self) -> &[Part];

    /// The input with each part shown or hidden. With all present, it is the original.
    fn render(&self, present: &[bool]) -> Self::Input;

    /// About how much memory one input takes, which decides the size of a batch.
    fn input_bytes(&self) -> usize;

    /// Reasons to doubt any explanation made through this masker. Each result carries them.
    fn warnings(&self) -> Vec<Warning> {
        Vec::new()
    }
}

/// A model of texts, images or other inputs. [`InputFn`] makes one of a closure.
///
/// It is called from the thread that asked for the explanation.
pub trait InputModel<I> {
    /// What [`InputModel::predict`] returns.
    fn outputs(&self) -> &Outputs;

    /// One row of outputs for each input, as for [`Model::predict`](crate::Model::predict).
    ///
    /// # Errors
    /// Any error stops the run and comes back inside [`Error::Model`](crate::Error::Model).
    fn predict(&self, inputs: &[I]) -> Result<Array2<f64>, ModelError>;
}

/// A closure over a batch of inputs, with a declaration of what it returns.
#[derive(Clone)]
pub struct InputFn<F> {
    outputs: Outputs,
    predict: F,
}

impl<F> InputFn<F> {
    /// A model that calls `predict`.
    pub fn new<I, R: ModelAnswer>(outputs: Outputs, predict: F) -> Self
    where
        F: Fn(&[I]) -> R,
    {
        Self { outputs, predict }
    }
}

impl<I, R: ModelAnswer, F: Fn(&[I]) -> R> InputModel<I> for InputFn<F> {
    fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    fn predict(&self, inputs: &[I]) -> Result<Array2<f64>, ModelError> {
        (self.predict)(inputs).into_matrix()
    }
}

impl<F> fmt::Debug for InputFn<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InputFn").field("outputs", &self.outputs).finish_non_exhaustive()
    }
}

//! The one error type of the explainers.

/// What a model may fail with. It comes back unchanged inside [`Error::Model`].
pub type ModelError = Box<dyn std::error::Error + Send + Sync + 'static>;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something could not be done. Rows are counted from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A table that must have rows has none.
    #[error("{what} has no rows")]
    NoRows {
        /// The table's role, such as "the reference data".
        what: &'static str,
    },
    /// A row or table has another number of columns than expected.
    #[error("expected {expected} columns, found {found}")]
    WrongWidth {
        /// The number of columns needed.
        expected: usize,
        /// The number given.
        found: usize,
    },
    /// A column that is needed is absent.
    #[error("there is no column named {name:?}")]
    MissingColumn {
        /// The name that was looked for.
        name: String,
    },
    /// Names, kinds, levels or groups contradict each other.
    #[error("{0}")]
    Schema(String),
    /// A cell holds something that its column cannot.
    #[error("row {row}, column {column:?}: {cause}")]
    Cell {
        /// The cell's row.
        row: usize,
        /// The cell's column.
        column: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A setting or an argument is out of its range.
    #[error("{name} is {value}, but must be {allowed}")]
    Setting {
        /// The setting's name.
        name: &'static str,
        /// The value given.
        value: String,
        /// The values that would do.
        allowed: String,
    },
    /// The model returned an error of its own.
    #[error("the model failed: {0}")]
    Model(ModelError),
    /// The model's answer is not what its [`Outputs`](crate::Outputs) declare.
    #[error("the model returned {0}")]
    ModelOutput(String),
    /// The method does not apply to this model or data.
    #[error("{0}")]
    Unsupported(String),
    /// The arithmetic has no finite, unique answer.
    #[error("{0}")]
    Numeric(String),
    /// A global surrogate does not follow the model well enough to stand for it.
    #[error(
        "the surrogate scores {score:.3} on the test rows, which is not above {threshold}; try a \
         larger or another kind of surrogate, or more training rows"
    )]
    Unfaithful {
        /// Its accuracy, or for a regression its R².
        score: f64,
        /// What it had to exceed.
        threshold: f64,
    },
    /// Stored data is damaged, of another kind, or from a later release.
    #[error("{0}")]
    Format(String),
    /// A reader or a writer failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The run was stopped through its [`Monitor`](crate::Monitor).
    #[error("the run was cancelled")]
    Cancelled,
    /// The model no longer gives the answers that it gave when the explainer was built.
    #[error(
        "the model's answers have changed since the explainer was built, as they do after a \
         refit; build a new explainer"
    )]
    ModelChanged,
}

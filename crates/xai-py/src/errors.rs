//! From the libraries' errors to the package's exceptions.

use pyo3::{PyErr, import_exception};
use xai_core::Error;

import_exception!(xai_rs._errors, XaiError);
import_exception!(xai_rs._errors, DataError);
import_exception!(xai_rs._errors, FormatError);
import_exception!(xai_rs._errors, ModelChangedError);
import_exception!(xai_rs._errors, ModelOutputError);
import_exception!(xai_rs._errors, NumericError);
import_exception!(xai_rs._errors, SettingError);
import_exception!(xai_rs._errors, UnsupportedError);

/// A result that Python receives.
pub type Raises<T> = Result<T, Raised>;

/// An exception. It lets `?` take both the libraries' errors and Python's.
pub struct Raised(PyErr);

impl From<PyErr> for Raised {
    fn from(exception: PyErr) -> Self {
        Self(exception)
    }
}

impl From<Raised> for PyErr {
    fn from(raised: Raised) -> Self {
        raised.0
    }
}

impl From<Error> for Raised {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        Self(match error {
            Error::NoRows { .. }
            | Error::WrongWidth { .. }
            | Error::MissingColumn { .. }
            | Error::Schema(_)
            | Error::Cell { .. } => DataError::new_err(message),
            Error::Setting { .. } => SettingError::new_err(message),
            Error::ModelOutput(_) => ModelOutputError::new_err(message),
            Error::ModelChanged => ModelChangedError::new_err(message),
            Error::Unsupported(_) => UnsupportedError::new_err(message),
            Error::Numeric(_) => NumericError::new_err(message),
            Error::Format(_) => FormatError::new_err(message),
            _ => XaiError::new_err(message),
        })
    }
}

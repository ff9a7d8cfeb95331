//! A split in the form that is quickest to ask of many cells.

use xai_core::{Split, SplitTest, internal::split_limit};

/// Sends every cell the way that the [`Split`] it was made from does.
#[derive(Debug, Clone)]
pub(super) enum Question {
    AtMost {
        threshold: f64,
        missing_left: bool,
    },
    /// Levels below 64, one to a bit.
    FewLevels {
        levels: u64,
        missing_left: bool,
    },
    Other(Box<Split>),
}

/// Evaluates `$body` with `$goes_left` bound to a closure of one kind of question, so that a loop
/// in the body does not ask for the kind at every cell.
macro_rules! asking {
    ($question:expr, |$goes_left:ident| $body:expr) => {{
        use $crate::tree::question::Question;
        match *$question {
            Question::AtMost { threshold, missing_left: false } => {
                let $goes_left = |cell: f64| cell <= threshold;
                $body
            }
            Question::AtMost { threshold, missing_left: true } => {
                let $goes_left = |cell: f64| (cell <= threshold) | cell.is_nan();
                $body
            }
            Question::FewLevels { levels, missing_left } => {
                let $goes_left = |cell: f64| {
                    let listed = levels.unbounded_shr(cell as u32) & 1 == 1;
                    (listed & (cell >= 0.0)) | (missing_left & cell.is_nan())
                };
                $body
            }
            Question::Other(ref split) => {
                let $goes_left = |cell: f64| split.goes_left(cell);
                $body
            }
        }
    }};
}
pub(super) use asking;

impl Question {
    pub fn new(split: &Split) -> Self {
        let missing_left = split.missing_left();
        match split.test() {
            _ if split.zero_is_missing() => Self::Other(Box::new(split.clone())),
            &SplitTest::AtMost(threshold) => {
                Self::AtMost { threshold: split_limit(threshold), missing_left }
            }
            SplitTest::Levels(levels) if levels.iter().all(|&level| level < 64) => {
                Self::FewLevels {
                    levels: levels.iter().map(|level| 1 << level).sum(),
                    missing_left,
                }
            }
            _ => Self::Other(Box::new(split.clone())),
        }
    }

    #[inline(always)]
    pub fn goes_left(&self, cell: f64) -> bool {
        asking!(self, |goes_left| goes_left(cell))
    }
}

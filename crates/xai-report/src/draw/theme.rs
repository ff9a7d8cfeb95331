//! A picture's colours.

use std::borrow::Cow;

const STYLE: &str = include_str!("../../templates/plot.css");
const DARK_SCHEME: &str = "@media (prefers-color-scheme: dark) {\n";

/// The colours of a plot.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Theme {
    /// An SVG file follows its viewer's light or dark scheme, and a PNG file is light.
    #[default]
    Auto,
    /// Dark text on white.
    Light,
    /// Light text on dark grey.
    Dark,
}

impl Theme {
    /// Each theme has a class of its own, so that pictures on one web page keep their own colours.
    pub(super) fn class(self) -> &'static str {
        match self {
            Self::Auto => "xai",
            Self::Light => "xai-light",
            Self::Dark => "xai-dark",
        }
    }

    pub(super) fn style(self) -> Cow<'static, str> {
        let (light, dark) = STYLE.split_once(DARK_SCHEME).unwrap_or((STYLE, ""));
        let rules = match self {
            Self::Auto => return STYLE.trim_end().into(),
            Self::Light => light.trim_end().into(),
            Self::Dark => format!("{light}{}", dark.trim_end().trim_end_matches("\n}")),
        };
        rules.replace(".xai", &format!(".{}", self.class())).into()
    }
}

impl std::str::FromStr for Theme {
    type Err = xai_core::Error;

    /// Reads `auto`, `light` or `dark`.
    fn from_str(word: &str) -> xai_core::Result<Self> {
        match word {
            "auto" => Ok(Self::Auto),
            "light" => Ok(Self::Light),
            "dark" => Ok(Self::Dark),
            _ => Err(xai_core::internal::settings::out_of_range(
                "theme",
                format_args!("{word:?}"),
                "auto, light or dark",
            )),
        }
    }
}

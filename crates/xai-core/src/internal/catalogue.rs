//! One declaration for each of a method's settings.
//!
//! The macro `settings!` turns it into the builder's field, default, setter, docs and range check,
//! and into a [`Setting`], from which the command line makes its flag and its help.

use std::fmt;

use serde::{
    Serialize,
    de::{self, DeserializeOwned, value::StrDeserializer},
};
pub use serde_json::Value;

use super::settings::out_of_range;
use crate::Result;

/// A builder whose settings can be listed, and set by name.
pub trait Settings: Default {
    /// Every setting, in the order of declaration.
    fn catalogue() -> Vec<Setting>;

    /// Changes one setting. Its range is checked when the explainer is built.
    fn set(&mut self, name: &str, value: &Value) -> Result<()>;
}

/// What a front end needs to know of one setting.
#[derive(Debug, Clone)]
pub struct Setting {
    /// Its name in Rust and Python. The flag has hyphens in place of the underscores.
    pub name: &'static str,
    /// One sentence on what it does.
    pub help: &'static str,
    /// Its default, which is null where that depends on the data or on other settings.
    pub default: Value,
    /// What a null default comes to, in words, or else nothing.
    pub unset: &'static str,
    /// The words that it takes, if it is a choice.
    pub choices: Vec<&'static str>,
}

impl Setting {
    /// The entry of a setting of type `T`. `help` is a line of a doc comment.
    pub fn new<T: Serialize + DeserializeOwned>(
        name: &'static str,
        help: &'static str,
        default: &T,
        unset: &'static str,
    ) -> Self {
        let default = serde_json::to_value(default).expect("every key is a string");
        Self { name, help: help.trim(), default, unset, choices: choices::<T>() }
    }
}

/// Reads a setting's value. `range` is its range in words, or else empty.
pub fn read<T: DeserializeOwned>(name: &'static str, value: &Value, range: &str) -> Result<T> {
    // People write large counts as 1e5, which is a float in JSON and in Python.
    let whole = value.as_f64().filter(|x| x.fract() == 0.0 && (0.0..9e15).contains(x));
    let read = T::deserialize(value);
    read.or_else(|cause| {
        whole.and_then(|x| T::deserialize(Value::from(x as u64)).ok()).ok_or(cause)
    })
    .map_err(|cause| {
        let takes = |example: Value| T::deserialize(example).is_ok();
        let allowed = match choices::<T>() {
            _ if value.is_object() => format!("well formed: {cause}"),
            choices if !choices.is_empty() => format!("one of {choices:?}"),
            _ if takes(true.into()) => "true or false".into(),
            _ if takes(vec!["name"].into()) => "a list of names".into(),
            _ if takes(serde_json::Map::new().into()) => "a mapping from names to values".into(),
            _ if takes(vec![0.5, 0.5].into()) => "a lowest and a highest value".into(),
            _ if takes(0.5.into()) => range.into(),
            _ if range.is_empty() => "a whole number from 0 to 2⁶⁴ − 1".into(),
            _ => format!("a whole number, {}", range.replace('_', ",")),
        };
        out_of_range(name, value.as_str().map_or_else(|| value.to_string(), Into::into), allowed)
    })
}

/// The variants of an enum that a bare word can name. Serde lists them when it meets another word.
fn choices<T: DeserializeOwned>() -> Vec<&'static str> {
    let read = |word| T::deserialize(StrDeserializer::<Variants>::new(word));
    let Variants(all) = read("").err().unwrap_or_default();
    all.iter().copied().filter(|word| read(word).is_ok()).collect()
}

#[derive(Debug, Default, thiserror::Error)]
#[error("expected one of {0:?}")]
struct Variants(&'static [&'static str]);

impl de::Error for Variants {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self::default()
    }

    fn unknown_variant(_: &str, expected: &'static [&'static str]) -> Self {
        Self(expected)
    }
}

/// Declares a method's builder, which also gets `seed`, `batch_memory`, `check` and `monitor`.
///
/// Each entry is `setter(its argument): the field's type = the default`, and then if need be:
/// - `meaning "..."`: what a default of `None` comes to;
/// - `allowed [...]`: the range, in the words of `require_allowed!`;
/// - `clears other`: a setting that this setter puts back to `None`;
/// - `via Type`: what the argument becomes on its way to the field's type;
/// - `by function`: what is called on the argument on its way there;
/// - `omitted_if "path"`: when it is not stored, so that a release without it can read the rest.
///
/// The first line of its doc comment is the help of its flag, so it must stand alone.
#[doc(hidden)]
#[macro_export]
macro_rules! settings {
    (
        $(#[$attribute:meta])*
        pub struct $builder:ident {$(
            #[doc = $help:literal]
            $(#[doc = $more:literal])*
            $name:ident($argument:ty): $field:ty = $default:expr
                $(, meaning $unset:literal)?
                $(, allowed [$($range:tt)+])?
                $(, clears $other:ident)?
                $(, via $via:ty)?
                $(, by $convert:path)?
                $(, omitted_if $omitted:literal)?;
        )+}
    ) => {
        $(#[$attribute])*
        #[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[must_use]
        pub struct $builder {
            pub(crate) seed: u64,
            $($(#[serde(skip_serializing_if = $omitted)])? pub(crate) $name: $field,)+
            #[serde(skip)]
            pub(crate) resources: $crate::internal::evaluator::Resources,
        }

        impl Default for $builder {
            fn default() -> Self {
                Self { seed: 0, $($name: $default,)+ resources: Default::default() }
            }
        }

        impl $builder {
            $crate::common_setters!();

            /// Whether each call also scores a few rows again, to check that the model has not
            /// changed since the explainer was built and is not random. Default: `true`.
            pub fn check(mut self, check: bool) -> Self {
                self.resources.check = check;
                self
            }

            $(
                #[doc = $help]
                $(#[doc = $more])*
                #[doc = ""]
                #[doc = concat!(" Default: `", stringify!($default), "`", $(", meaning ", $unset,)? ".")]
                $(#[doc = concat!(" It must be ", stringify!($($range)+), ".")])?
                pub fn $name(mut self, $name: $argument) -> Self {
                    $(let $name: $via = $name.into();)?
                    $(let $name = $convert($name);)?
                    self.$name = $name.into();
                    $(self.$other = None;)?
                    self
                }
            )+

            pub(crate) fn check_ranges(&self) -> $crate::Result<()> {
                $($(if let Some(value) = Option::<$argument>::from(self.$name) {
                    $crate::require_allowed!(stringify!($name), value, $($range)+)?;
                })?)+
                Ok(())
            }
        }

        impl $crate::internal::catalogue::Settings for $builder {
            fn catalogue() -> Vec<$crate::internal::catalogue::Setting> {
                use $crate::internal::catalogue::Setting;
                let defaults = Self::default();
                vec![
                    Setting::new("seed", "The seed of all sampling.", &defaults.seed, ""),
                    $(Setting::new(stringify!($name), $help, &defaults.$name, concat!($($unset)?)),)+
                ]
            }

            fn set(
                &mut self,
                name: &str,
                value: &$crate::internal::catalogue::Value,
            ) -> $crate::Result<()> {
                use $crate::internal::catalogue::read;
                match name {
                    "seed" => self.seed = read("seed", value, "")?,
                    "check" => self.resources.check = read("check", value, "")?,
                    "batch_memory" => self.resources.batch_memory = read("batch_memory", value, "")?,
                    $(stringify!($name) => {
                        self.$name = read(stringify!($name), value, stringify!($($($range)+)?))?;
                    })+
                    _ => return Err($crate::Error::Format(format!("there is no setting {name:?}"))),
                }
                Ok(())
            }
        }
    };
}

/// Checks a value against a range that is written in words, so that docs and errors can quote it.
#[doc(hidden)]
#[macro_export]
macro_rules! require_allowed {
    ($name:expr, $value:expr, from $least:literal to $most:literal) => {
        $crate::internal::settings::require_between($name, $value, $least, $most)
    };
    ($name:expr, $value:expr, at least $least:literal) => {{
        let valid = ($value as f64).is_finite() && $value as f64 >= $least as f64;
        $crate::internal::settings::require(valid, $name, $value, concat!("at least ", $least))
    }};
    ($name:expr, $value:expr, a finite number above 0) => {
        $crate::internal::settings::require_positive($name, $value)
    };
    ($name:expr, $value:expr, above 0 and below 1) => {
        $crate::internal::settings::require_fraction($name, $value)
    };
}

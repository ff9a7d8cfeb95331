//! The flags of a plot that is written alone.

use std::{
    io::{self, IsTerminal, Write},
    path::Path,
};

use anyhow::Result;
use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use xai_report::{
    Plot, Svg, Theme,
    internal::{Figure, PlotKind},
};

use super::Destination;
use crate::{
    failure::{require_usage, usage},
    flag_values::With,
};

const SLIDE: (u32, u32) = (1280, 720);

/// The size and colours of any command's plot.
#[derive(Args, Default)]
pub struct LookFlags {
    /// svg, png: the size in pixels, or `page` for the narrow shape that a page has [default: 1280x720]
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = size)]
    plot_size: Option<Size>,
    /// svg, png: the colours; auto follows the viewer, and is light in a PNG [default: auto]
    #[arg(long, value_parser = PossibleValuesParser::new(["auto", "light", "dark"]).try_map(|word| word.parse::<Theme>()))]
    theme: Option<Theme>,
}

/// Which plot of explanations is drawn.
#[derive(Args, Default)]
pub struct PlotFlags {
    /// svg, png: which plot to draw [default: explanation for one row, summary for several]
    #[arg(long, value_name = "KIND")]
    #[arg(value_parser = PossibleValuesParser::new(PlotKind::NAMES).try_map(|name| name.parse::<PlotKind>()))]
    plot: Option<PlotKind>,
    /// svg, png: the feature of a dependence plot [default: the most important]
    #[arg(long, value_name = "NAME")]
    feature: Option<String>,
    #[command(flatten)]
    pub look: LookFlags,
}

#[derive(Clone, Copy)]
struct Size(Option<(u32, u32)>);

fn size(text: &str) -> Result<Size, &'static str> {
    let side = |text: &str| text.parse().ok().filter(|side| (200..=8000).contains(side));
    match text.split_once(['x', '×']).and_then(|(width, height)| side(width).zip(side(height))) {
        None if text != "page" => {
            Err("expected page, or two numbers from 200 to 8000 as in 1280x720")
        }
        pixels => Ok(Size(pixels)),
    }
}

impl LookFlags {
    /// The name of a flag that was given.
    pub fn given(&self) -> Option<&'static str> {
        self.plot_size.map(|_| "--plot-size").or(self.theme.map(|_| "--theme"))
    }

    pub fn plot(&self, top: Option<usize>, title: Option<&str>) -> Plot {
        let size = self.plot_size.map_or(Some(SLIDE), |size| size.0);
        Plot::new()
            .with(top, Plot::top)
            .with(title, Plot::title)
            .with(self.theme, Plot::theme)
            .with(size, |plot, (width, height)| plot.size(width, height))
    }
}

impl PlotFlags {
    /// The name of a flag that was given.
    pub fn given(&self) -> Option<&'static str> {
        let feature = self.feature.as_ref().map(|_| "--feature");
        self.plot.map(|_| "--plot").or(feature).or(self.look.given())
    }

    pub fn figure(&self) -> Result<Figure> {
        let advice = ["choose it with --row", "choose one with --class"];
        Figure::new(self.plot, self.feature.clone(), advice).map_err(usage)
    }
}

/// Writes `picture` as SVG, or else as PNG.
pub fn write_picture(out: &mut Destination, picture: &Svg, is_png: bool) -> Result<()> {
    if !is_png {
        return Ok(writeln!(out, "{picture}")?);
    }
    #[cfg(feature = "png")]
    return Ok(out.write_all(&picture.to_png()?)?);
    #[cfg(not(feature = "png"))]
    Err(usage("this build of xai lacks the feature `png`; write the plot as SVG"))
}

/// A terminal would show a PNG file as noise.
pub fn require_place_for_png(out: Option<&Path>) -> Result<()> {
    let is_shown = out.is_none_or(|path| path == "-") && io::stdout().is_terminal();
    require_usage(!is_shown, "--format png needs --out, or a pipe")
}

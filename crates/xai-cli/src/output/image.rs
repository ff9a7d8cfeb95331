//! Writing the explanation of an image, whose page is an overlay.

use std::{io::Write, path::Path};

use anyhow::Result;
use xai_core::{Explanation, Record, image::Image};
use xai_report::ImageOverlay;

use super::{Destination, Format, OutputFlags, ReasonFlags, Writer};
use crate::{
    console::{self, Console},
    flag_values::With,
};

pub enum ImageWriter {
    Page(Destination, ImageOverlay),
    Record(Box<Writer>),
}

impl ImageWriter {
    pub fn open(flags: &OutputFlags, reasons: &ReasonFlags, inputs: [&Path; 2]) -> Result<Self> {
        if flags.format() != Format::Html {
            return Ok(Self::Record(Writer::open(flags, reasons, inputs)?.into()));
        }
        let page = ImageOverlay::new(flags.title.as_deref().unwrap_or("Explanation of an image"));
        let out = Destination::open(flags.out.as_deref(), inputs)?;
        Ok(Self::Page(out, page.with(flags.top, ImageOverlay::top)))
    }

    pub fn finish(
        self,
        image: &Image,
        explanation: Explanation,
        facts: &[(&str, String)],
        console: &Console,
    ) -> Result<()> {
        console.end_progress();
        match self {
            Self::Record(mut writer) => {
                writer.write(&Record::new(0, explanation))?;
                writer.finish(console)
            }
            Self::Page(mut out, page) => {
                let page = facts.iter().fold(page, |page, (name, value)| page.fact(name, value));
                let notes = console.notes().iter();
                let page = notes.fold(page, |page, note| page.note(note));
                out.write_all(page.render(image, &explanation)?.as_bytes())?;
                explanation.run().warnings.iter().for_each(|w| console::say("warning", w));
                out.complete()
            }
        }
    }
}

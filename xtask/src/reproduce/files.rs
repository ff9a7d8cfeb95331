//! Writing the results.

use std::path::Path;

use anyhow::{Context, Result};
use xai_report::internal::Scatter;

use super::{lab::Lab, subjects::Subject};
use crate::{
    page::{create_folder, write},
    section::Section,
};

pub fn write_results(folder: &Path, lab: &Lab, sections: &[Section]) -> Result<()> {
    let tables = sections.iter().map(Section::to_markdown).collect::<Result<Vec<_>>>()?.join("\n");
    let size = if lab.quick { "quick" } else { "full" };
    let figures = "![Figure 2.1](figure-2.1.svg)\n![Figure 2.2](figure-2.2.svg)";
    let markdown = format!(
        "# Skluzáček (2020) reproduced: {size} run, seed {}\n\n{figures}\n\n{tables}",
        lab.seed
    );
    write(&folder.join("results.md"), &markdown)?;
    let json = serde_json::json!({ "seed": lab.seed, "quick": lab.quick, "tables": sections });
    write(&folder.join("results.json"), &format!("{json:#}\n"))
}

pub fn write_figures(folder: &Path, artificial: &[Subject]) -> Result<()> {
    create_folder(folder)?;
    for (number, name) in [("2.1", "cross"), ("2.2", "groups")] {
        let subject =
            artificial.iter().find(|subject| subject.name() == name).context("a set is missing")?;
        let data = &subject.whole;
        let plot = Scatter::new("I1", "I2").title(&format!("Figure {number}: the {name} data"));
        let svg = plot.draw(data.table(), data.labels(), data.classes())?;
        write(&folder.join(format!("figure-{number}.svg")), &svg.to_string())?;
    }
    Ok(())
}

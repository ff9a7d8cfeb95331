//! Writing the results.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use xai_report::Scatter;

use super::{lab::Lab, section::Section, subjects::Subject};

pub fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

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
        let svg = plot.draw(data.table(), data.labels(), data.class_names())?;
        write(&folder.join(format!("figure-{number}.svg")), &svg.to_string())?;
    }
    Ok(())
}

/// Replaces what stands between each table's markers, and nothing else.
pub fn rewrite_tables(page: &Path, sections: &[Section]) -> Result<()> {
    let text =
        fs::read_to_string(page).with_context(|| format!("cannot read {}", page.display()))?;
    write(page, &sections.iter().try_fold(text, |text, section| with_table(&text, section))?)
}

fn with_table(text: &str, section: &Section) -> Result<String> {
    let (start, end) = (format!("<!-- {} -->", section.id), format!("<!-- end {} -->", section.id));
    let (before, rest) =
        text.split_once(&start).with_context(|| format!("the page lacks {start}"))?;
    let (_, after) = rest.split_once(&end).with_context(|| format!("the page lacks {end}"))?;
    Ok(format!("{before}{start}\n{}{end}{after}", section.to_markdown()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_text_between_the_markers_is_replaced() {
        let mut section = Section::new("scores", "Scores".into(), ["method"]);
        section.push("new", []);
        let page =
            with_table("prose\n<!-- scores -->\nold\n<!-- end scores -->\nmore", &section).unwrap();
        assert!(
            page.starts_with("prose\n<!-- scores -->\n")
                && page.ends_with("<!-- end scores -->\nmore")
        );
        assert!(page.contains("new") && !page.contains("old"));
        assert_eq!(with_table(&page, &section).unwrap(), page);
        assert!(with_table("prose", &section).unwrap_err().to_string().contains("<!-- scores -->"));
    }
}

//! Writing files, and the tables of a page.

use std::{fs, path::Path};

use anyhow::{Context, Result};

use crate::section::Section;

pub fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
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

//! One self-contained page for any number of explanations.

mod anchors;
mod attributions;
mod counterfactuals;
pub(crate) mod decision;
#[cfg(any(feature = "image", feature = "text"))]
pub(crate) mod masked;
mod page;
mod picked;
mod reason_counts;
pub(crate) mod review;
mod rows;
pub(crate) mod rule_set;
mod runs;
mod same_case;
mod warnings;

use xai_core::{
    Error, Record, Result,
    internal::{
        kind::Kind,
        pick::{DEFAULT_TOP_FEATURES, Picker},
        settings::{require, require_between},
    },
};

use self::{
    anchors::Anchors,
    attributions::Attributions,
    counterfactuals::Counterfactuals,
    page::{Page, Part, Section},
    reason_counts::ReasonCounts,
    rows::Rows,
    runs::Runs,
    warnings::Warnings,
};
use crate::{
    Plot, ReasonCodes, Reasons, check, listed::all_features, stream::Lot, wording::counted,
};

/// Outputs, or anchors' classes, that one report keeps totals for.
const MOST_OUTPUTS: usize = 2000;

/// Builds an HTML report from records pushed one at a time, in memory that does not grow with
/// their number. The page has no script and makes no request.
///
/// Totals cover every record, and are kept apart for each output, scale and method. The point
/// plots and the rows shown one by one are samples, and the page says so. Attributions of texts
/// and images are only shown one by one. Give the settings before the first record; facts and notes
/// can be added at any time.
#[derive(Debug, Clone)]
#[must_use]
pub struct HtmlReport {
    title: String,
    facts: Vec<(String, String)>,
    notes: Vec<String>,
    top: usize,
    is_brief: bool,
    reason_codes: Option<ReasonCodes>,
    pick_rows: Option<usize>,
    pick_features: usize,
    /// Made at the first record, when the settings are final.
    picker: Option<Picker>,
    records: u64,
    attributions: Attributions,
    anchors: Anchors,
    counterfactuals: Counterfactuals,
    reason_counts: ReasonCounts,
    warnings: Warnings,
    runs: Runs,
    rows: Rows,
    /// The first setting that came after a record, and so would apply to only some of them.
    late_setting: Option<&'static str>,
}

impl HtmlReport {
    /// A report with this title and no records.
    pub fn new(title: &str) -> Self {
        Self {
            title: title.into(),
            facts: Vec::new(),
            notes: Vec::new(),
            top: 10,
            is_brief: false,
            reason_codes: None,
            pick_rows: None,
            pick_features: DEFAULT_TOP_FEATURES,
            picker: None,
            records: 0,
            attributions: Attributions::default(),
            anchors: Anchors::new(),
            counterfactuals: Counterfactuals::default(),
            reason_counts: ReasonCounts::default(),
            warnings: Warnings::default(),
            runs: Runs::default(),
            rows: Rows::new(50),
            late_setting: None,
        }
    }

    /// Adds a line to the table under the title, such as the model's file.
    pub fn fact(mut self, name: &str, value: impl ToString) -> Self {
        self.facts.push((name.into(), value.to_string()));
        self
    }

    /// Adds a paragraph of plain text under the title.
    pub fn note(mut self, note: &str) -> Self {
        self.notes.push(note.into());
        self
    }

    /// How many features, or rules, each plot and table lists. Default 10; at least 1.
    pub fn top(mut self, top: usize) -> Self {
        self.top = top;
        self
    }

    /// How many explanations are shown one by one. Default 50; from 0 to 10,000.
    pub fn row_sections(mut self, sections: usize) -> Self {
        self.rows = Rows::new(sections);
        self.noting_if_late("row_sections")
    }

    /// Keeps the page small enough for a notebook's cell: two plots for each output, and three rows.
    #[doc(hidden)]
    pub fn brief(self) -> Self {
        Self { is_brief: true, ..self.row_sections(3) }
    }

    /// Gives reasons for each record that is about the codes' output, and counts them.
    pub fn reason_codes(mut self, codes: ReasonCodes) -> Self {
        self.reason_codes = Some(codes);
        self.noting_if_late("reason_codes")
    }

    /// Shows up to this many rows, from 1 to 1,000, chosen from all the records by submodular pick.
    ///
    /// Every record must then be an attribution or a surrogate, of one method and scale. One row is
    /// held for each distinct set of kept features, up to 1,000,000 features in all.
    pub fn pick(mut self, rows: usize) -> Self {
        self.pick_rows = Some(rows);
        self.noting_if_late("pick")
    }

    /// How many features each row keeps for [`HtmlReport::pick`]. Default 5; at least 1.
    pub fn pick_features(mut self, features: usize) -> Self {
        self.pick_features = features;
        self.noting_if_late("pick_features")
    }

    /// Adds a record.
    ///
    /// # Errors
    /// If a setting is out of range; if the record is malformed or is about a 2,001st output; if
    /// it has other features than earlier ones of its output, or is of another model or reference
    /// group as in [`Summary::push`](crate::Summary::push), which for anchors shows in the base
    /// rate; and as [`ReasonCodes::reasons`] and [`HtmlReport::pick`]. The report is then
    /// unchanged.
    pub fn push(&mut self, record: &Record) -> Result<()> {
        self.push_with_id(record, None)
    }

    /// Adds a record with the text, such as an applicant's number, that heads its row's section.
    /// Without one, the record's own [`id`](Record::id) is shown.
    ///
    /// # Errors
    /// As [`HtmlReport::push`].
    pub fn push_with_id(&mut self, record: &Record, id: Option<&str>) -> Result<()> {
        let id = id.or(record.id.as_deref());
        self.check_settings()?;
        check::explanation(&record.explanation)?;
        let reasons = self.reasons_for(record)?;
        if self.records == 0 {
            self.picker =
                self.pick_rows.map(|rows| Picker::new(rows, self.pick_features)).transpose()?;
        }
        let candidate =
            self.picker.as_ref().map(|p| picked::candidate(p, &record.explanation)).transpose()?;
        match Kind::of(&record.explanation) {
            Kind::Anchor(anchor) => self.anchors.push(anchor)?,
            Kind::Counterfactual(found) => self.counterfactuals.push(found)?,
            // Each row lists other features, so their means are not known.
            Kind::Attribution(shares) if all_features(shares).is_some() => {}
            Kind::Surrogate(fitted) if all_features(&fitted.attribution).is_some() => {}
            Kind::Attribution(shares) => self.attributions.push(record, shares)?,
            Kind::Surrogate(fitted) => self.attributions.push(record, &fitted.attribution)?,
        }
        if let Some((picker, candidate)) = self.picker.as_mut().zip(candidate) {
            picker.push_with_id(record.row, id, &candidate)?;
        }
        let lot = Lot::new(record.row, self.records);
        self.records += 1;
        self.warnings.push(record, id, lot);
        self.runs.push(record.explanation.run());
        if let Some(reasons) = &reasons {
            self.reason_counts.push(&record.explanation.run().method, reasons);
        }
        self.rows.push(record, id, reasons, lot);
        Ok(())
    }

    /// Adds an attribution to the summary alone. A record that lists only some features is shown but
    /// not summed up, so its maker adds this one, with features that all the rows share.
    #[doc(hidden)]
    pub fn summarise(&mut self, record: &Record) -> Result<()> {
        let shares = record.explanation.attribution();
        shares.map_or(Ok(()), |shares| self.attributions.push(record, shares))
    }

    /// The page.
    ///
    /// # Errors
    /// If no record was pushed, or a setting is out of range or came after the first record.
    pub fn render(&self) -> Result<String> {
        self.check_settings()?;
        if self.records == 0 {
            return Err(Error::NoRows { what: "the report" });
        }
        let plot = Plot::new().top(self.top);
        let mut lead = vec![Part::Text(format!("{}.", counted(self.records, "explanation")))];
        lead.extend(self.warnings.banner(self.records).map(Part::Banner));
        lead.extend((!self.facts.is_empty()).then(|| Part::Facts(self.facts.clone())));
        lead.extend(self.notes.iter().cloned().map(Part::Text));

        let mut summary = self.attributions.parts(&plot, self.is_brief)?;
        summary.extend(self.anchors.parts(self.top));
        let reasons = self.reason_codes.as_ref().map(|c| self.reason_counts.parts(c, self.records));
        let picked = self.picker.as_ref().map(|picker| picked::parts(picker, &plot)).transpose()?;
        let sections = [
            ("Summary", summary),
            ("Changing the decision", self.counterfactuals.parts(self.top)),
            ("Picked rows", picked.unwrap_or_default()),
            ("Reasons", reasons.unwrap_or_default()),
            ("Warnings", self.warnings.parts(self.records)),
            ("Rows", self.rows.parts(&plot)?),
            ("Settings", if self.is_brief { Vec::new() } else { self.runs.parts() }),
        ];
        let sections = sections.into_iter().filter(|(_, parts)| !parts.is_empty());
        let sections = sections.map(|(title, parts)| Section { title, parts }).collect();
        Ok(Page { title: &self.title, lead, sections }.to_string())
    }

    fn reasons_for(&self, record: &Record) -> Result<Option<Reasons>> {
        match (&self.reason_codes, record.explanation.attribution()) {
            (Some(codes), Some(shares)) if codes.output == shares.output => {
                codes.reasons(shares).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn noting_if_late(mut self, setting: &'static str) -> Self {
        self.late_setting = self.late_setting.or((self.records > 0).then_some(setting));
        self
    }

    fn check_settings(&self) -> Result<()> {
        if let Some(setting) = self.late_setting {
            require(false, setting, "set after the first record", "set before it")?;
        }
        check::top(self.top)?;
        require_between("row_sections", self.rows.sections, 0, 10_000)
    }
}

fn require_room_for_an_output(outputs: usize) -> Result<()> {
    require_between("the number of outputs in a report", outputs + 1, 1, MOST_OUTPUTS)
}

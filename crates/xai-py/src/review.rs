//! The review of a whole model. Every finding crosses the boundary in its stored form.

use pyo3::prelude::*;
use serde_json::{Map, Value as Json};
use xai_core::{Result, Value, review::Finding};
use xai_methods::review::{Extras, Grouping, ReviewRequest, Sweep};
use xai_report::{Terminal, internal::FindingTable, review_page};

use crate::{
    errors::Raises,
    figure::{Look, Picture},
    host::Host,
    json,
    model::Model,
    request::Request,
    table::Table,
};

/// A feature's name, and its grid as JSON if it has one.
type Varied = (String, Option<String>);
/// A name, each row's value as JSON, and the values of the group and of the one that it is compared with.
type Grouped = (String, String, Option<String>, Option<String>);

/// One model on one table.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct Reviewer(xai_methods::review::Reviewer);

#[pymethods]
impl Reviewer {
    #[new]
    fn new(
        py: Python<'_>,
        host: Host,
        settings: &str,
        model: &Model,
        shipped: &Model,
        data: &Table,
    ) -> Raises<Self> {
        let mut settings = json::read::<Map<String, Json>>(settings)?.into_iter();
        let request = settings
            .try_fold(ReviewRequest::default(), |all, (name, value)| all.with(&name, value))?;
        let (model, shipped) = (&model.subject, &shipped.subject);
        host.run(py, |monitor| {
            xai_methods::review::Reviewer::new(request, model, shipped, &data.0, monitor).map(Self)
        })
    }

    /// The request under which a model is read for a review.
    #[staticmethod]
    fn reading() -> Request {
        Request(ReviewRequest::reading())
    }

    /// Each setting's default as JSON, against which the tests check the signature.
    #[staticmethod]
    fn defaults() -> String {
        let each = ReviewRequest::settings().into_iter().map(|own| (own.name.into(), own.default));
        json::write(&Map::from_iter(each))
    }

    fn partial_dependence(
        &self,
        py: Python<'_>,
        host: Host,
        features: Vec<Varied>,
    ) -> Raises<String> {
        let sweeps = features.into_iter().map(sweep).collect::<Result<Vec<_>>>()?;
        self.find(py, host, |own| own.partial_dependence(&sweeps))
    }

    fn accumulated_effects(&self, py: Python<'_>, host: Host, feature: Varied) -> Raises<String> {
        self.find(py, host, |own| own.accumulated_effects(sweep(feature)?))
    }

    fn importance(&self, py: Python<'_>, host: Host, labels: &str) -> Raises<String> {
        self.find(py, host, |own| own.importance(&json::read::<Vec<Value>>(labels)?))
    }

    fn interaction_strength(&self, py: Python<'_>, host: Host) -> Raises<String> {
        self.find(py, host, |own| own.interaction_strength())
    }

    fn group_gap(&self, py: Python<'_>, host: Host, by: Grouped) -> Raises<String> {
        self.find(py, host, |own| own.group_gap(&grouping(by)?))
    }

    fn model_change(&self, py: Python<'_>, host: Host, earlier: &Self) -> Raises<String> {
        self.find(py, host, |own| own.model_change(&earlier.0))
    }

    fn rule_set(&self, py: Python<'_>, host: Host, label: &str) -> Raises<String> {
        host.run(py, |monitor| Ok(json::write(&self.0.under(monitor).rule_set(label)?)))
    }

    fn review(
        &self,
        py: Python<'_>,
        host: Host,
        labels: Option<&str>,
        by: Vec<Grouped>,
        earlier: Option<&Self>,
    ) -> Raises<String> {
        let labels = labels.map(json::read::<Vec<Value>>).transpose()?;
        let groupings = &by.into_iter().map(grouping).collect::<Result<Vec<_>>>()?;
        let extras =
            Extras { labels: labels.as_deref(), groupings, earlier: earlier.map(|own| &own.0) };
        self.find(py, host, |own| own.review(extras))
    }
}

impl Reviewer {
    fn find<T: Into<Finding>>(
        &self,
        py: Python<'_>,
        host: Host,
        work: impl FnOnce(&xai_methods::review::Reviewer) -> Result<T> + Send,
    ) -> Raises<String> {
        host.run(py, |monitor| Ok(work(&self.0.under(monitor))?.into().to_json()))
    }
}

fn sweep((feature, grid): Varied) -> Result<Sweep> {
    let sweep = Sweep::new(feature);
    Ok(match grid {
        Some(grid) => sweep.at(json::read::<Vec<Value>>(&grid)?),
        None => sweep,
    })
}

fn grouping((name, values, group, against): Grouped) -> Result<Grouping> {
    let mut grouping = Grouping::new(&name, json::read::<Vec<Value>>(&values)?);
    if let Some(group) = group {
        grouping = grouping.group(json::read::<Value>(&group)?);
    }
    if let Some(against) = against {
        grouping = grouping.against(json::read::<Value>(&against)?);
    }
    Ok(grouping)
}

/// A stored finding, which has been checked, and its views.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct FindingViews(Finding);

#[pymethods]
impl FindingViews {
    #[new]
    fn new(stored: &str) -> Raises<Self> {
        Ok(Self(Finding::from_json(stored)?))
    }

    fn table(&self) -> Raises<String> {
        Ok(json::write(&FindingTable::of(&self.0)?))
    }

    fn text(&self) -> Raises<String> {
        Ok(Terminal::new().finding(&self.0, None)?)
    }

    fn html(&self, title: &str) -> Raises<String> {
        Ok(review_page(&self.0, title, &[])?)
    }

    fn picture(&self, output: Option<&str>, look: Look) -> Raises<Picture> {
        Ok(Picture(look.plot()?.finding(&self.0, output)?))
    }

    /// Each different warning of the finding and of its parts.
    fn warnings(&self) -> Vec<String> {
        xai_report::internal::warnings_of(&self.0)
    }

    fn interval_meaning(&self) -> &'static str {
        self.0.scope().interval_over.meaning()
    }
}

//! `xai explain --image`.

use std::path::Path;

use anyhow::Result;
use xai_core::{InputModel, Scale, Target};

use super::Explain;
use crate::{
    console::Console,
    failure::{in_flag, require_usage},
    input::source::short_name,
    method::with_flag_named,
    output::{ImageWriter, state_reference},
};

impl Explain {
    pub(super) fn run_on_image(&self, path: &Path) -> Result<()> {
        let fault = format!("--method {} does not apply to an image", self.method);
        require_usage(self.method.uses_reference(), fault)?;
        let writer = ImageWriter::open(&self.results, &self.reasons, [&self.input.model, path])?;
        let console = &mut Console::new();
        let model = self.image.classifier(&self.input, self.output)?;
        let masker = self.image.masker(path, &model, console)?;
        let outputs = model.outputs();
        let target = match self.class.as_deref() {
            Some(name) => {
                outputs.index_of(name).map(|_| name.into()).map_err(in_flag("--class"))?
            }
            None if self.predicted_class => Target::Predicted,
            None => Target::Auto,
        };
        if !self.method.explains_decision()
            && self.output.is_none()
            && outputs.scale() == Scale::Margin
        {
            console.note(
                "these are logits; a superpixel can raise a class's logit and yet lower its \
                 probability (see --output)",
            );
        }
        let monitor = console.progress("Explaining", None);
        let request = self.settings.request(self.method, &target)?;
        let mut explanation =
            request.explain_masked(&model, &masker, monitor).map_err(with_flag_named)?;
        state_reference(&mut explanation, &self.image.reference());

        let facts = [
            ("Model", short_name(&self.input.model)),
            ("Image", short_name(path)),
            ("Compared with", self.image.reference()),
        ];
        writer.finish(masker.image(), explanation, &facts, console)
    }
}

//! Plots with a size, a title and a theme of their own.

use xai_report::{
    Error, Plot, Result, Svg, Theme,
    internal::{Figure, PlotKind},
};

use crate::{
    fixtures::{MARKUP, applicant, member, one_of_each_kind, records, shares, summary},
    picture::{Picture, assert_near},
    white_box::{coefficients, small_tree},
};

const SIZES: [(u32, u32); 5] = [(1280, 720), (1024, 768), (600, 600), (500, 900), (1920, 600)];

fn every_plot(plot: &Plot) -> Result<Vec<Svg>> {
    let many = summary(&records((0..200).map(member)));
    let mut all = vec![
        plot.summary(&many)?,
        plot.beeswarm(&many)?,
        plot.dependence(&many, "gappy")?,
        plot.dependence(&many, "level")?,
        plot.coefficients(&coefficients(1.0))?,
        plot.odds_ratios(&coefficients(1.0))?,
        plot.tree(small_tree(), 0)?,
    ];
    for explanation in one_of_each_kind() {
        all.push(plot.explanation(&explanation)?);
    }
    Ok(all)
}

/// Each word that is not a number, since a wider axis has more ticks.
fn words(svg: &Svg) -> Vec<String> {
    let text = Picture::of(svg).words();
    let mut words =
        Vec::from_iter(text.split(' ').filter(|w| w.parse::<f64>().is_err()).map(String::from));
    words.sort();
    words
}

#[test]
fn every_plot_has_the_size_that_is_asked_for_and_loses_no_word() {
    let on_a_page = every_plot(&Plot::new()).unwrap();
    for (width, height) in SIZES {
        for (svg, usual) in
            every_plot(&Plot::new().size(width, height)).unwrap().iter().zip(&on_a_page)
        {
            assert_eq!(words(svg), words(usual));
            let markup = svg.to_string();
            let document = roxmltree::Document::parse(&markup).unwrap();
            let numbers = |node: roxmltree::Node, name| -> Vec<f64> {
                let text = node.attribute(name).unwrap_or("0 0");
                text.split([' ', '(', ')']).filter_map(|part| part.parse().ok()).collect()
            };
            let root = document.root_element();
            assert_eq!(
                [numbers(root, "width")[0], numbers(root, "height")[0]],
                [width, height].map(f64::from)
            );
            let paper = numbers(root, "viewBox");
            assert!(
                (paper[2] / paper[3] * f64::from(height) / f64::from(width) - 1.0).abs() < 1e-3
            );
            for text in document.descendants().filter(|node| node.has_tag_name("text")) {
                let shift = numbers(text.parent().unwrap(), "transform");
                let (x, y) = (numbers(text, "x")[0] + shift[0], numbers(text, "y")[0] + shift[1]);
                assert!(x < paper[2] && y < paper[3] - 10.0, "{:?} at {x}, {y}", text.text());
            }
        }
    }
}

#[test]
fn the_bars_of_a_slide_are_where_its_axis_says() {
    let svg = Plot::new().size(1280, 720).waterfall(&applicant().into()).unwrap();
    let picture = Picture::of(&svg);
    assert_near(&picture.bars("raises"), &[[0.5, 0.8], [0.6, 0.7], [0.66, 0.67]], 1e-3);
    assert_near(&picture.bars("lowers"), &[[0.6, 0.8], [0.66, 0.7]], 1e-3);
}

#[test]
fn a_title_stays_text_and_keeps_the_plots_own_below_it() {
    let [titled, usual] = [Plot::new().title(MARKUP), Plot::new()].map(|p| every_plot(&p).unwrap());
    for (titled, usual) in titled.iter().zip(&usual) {
        assert_eq!(Picture::of(titled).words(), format!("{MARKUP} {}", Picture::of(usual).words()));
    }
}

#[test]
fn a_theme_does_not_follow_the_viewer() {
    let last_paper = |theme| {
        let markup = Plot::new().theme(theme).waterfall(&applicant().into()).unwrap().to_string();
        assert!(!markup.contains("@media") && !markup.contains(".xai "));
        assert_eq!(markup.matches('{').count(), markup.matches('}').count());
        markup.lines().rfind(|line| line.contains(".paper")).unwrap().to_owned()
    };
    assert_eq!(last_paper(Theme::Light), ".xai-light .paper { color: #fff }");
    assert_eq!(last_paper(Theme::Dark), ".xai-dark .paper { color: #171b21 }");
}

#[test]
fn a_size_that_cannot_be_read_is_refused() {
    let draw = |plot: Plot| plot.waterfall(&applicant().into());
    assert!(matches!(draw(Plot::new().size(0, 720)), Err(Error::Setting { .. })));
    assert!(matches!(draw(Plot::new().size(1280, 8001)), Err(Error::Setting { .. })));
    let names = Vec::from_iter((0..200).map(|n| format!("x{n}")));
    let wide = shares(&Vec::from_iter(names.iter().map(|name| (&name[..], 0.001, Some(0.0)))));
    let error = Plot::new().top(200).size(1280, 720).waterfall(&wide.into()).unwrap_err();
    assert!(error.to_string().contains("does not fit in 1280 × 720 pixels"), "{error}");
}

#[test]
fn a_figure_is_the_plot_that_its_name_and_its_rows_call_for() {
    let (plot, rows) = (Plot::new(), records((0..30).map(member)));
    let draw = |kind: Option<&str>, feature: Option<&str>, rows: &[_]| {
        let kind = kind.map(str::parse::<PlotKind>).transpose()?;
        let mut figure = Figure::new(kind, feature.map(Into::into), ["one row", "one output"])?;
        rows.iter().try_for_each(|row| figure.push(row))?;
        figure.draw(&plot, None)
    };
    let all = summary(&rows);
    assert_eq!(draw(None, None, &rows).unwrap(), plot.summary(&all).unwrap());
    assert_eq!(
        draw(None, None, &rows[..1]).unwrap(),
        plot.explanation(&rows[0].explanation).unwrap()
    );
    assert_eq!(draw(Some("beeswarm"), None, &rows).unwrap(), plot.beeswarm(&all).unwrap());
    assert_eq!(draw(Some("dependence"), None, &rows).unwrap(), plot.dependence(&all, "x").unwrap());
    assert_eq!(draw(None, Some("level"), &rows).unwrap(), plot.dependence(&all, "level").unwrap());

    let mut other = member(1);
    other.output = "approved".into();
    let refusals = [
        (draw(Some("waterfall"), None, &rows), "one row"),
        (draw(None, None, &records([member(0), other])), "one output"),
        (draw(Some("summary"), Some("x"), &rows), "only a dependence plot"),
        (draw(Some("pie"), None, &rows), "beeswarm"),
    ];
    for (refused, cause) in refusals {
        assert!(refused.unwrap_err().to_string().contains(cause), "{cause}");
    }
}

#[cfg(all(feature = "png", feature = "image"))]
#[test]
fn a_png_has_its_size_its_paper_and_its_text() {
    for (theme, paper, ink) in [(Theme::Auto, 0xff, 0x1b), (Theme::Dark, 0x17, 0xe8)] {
        let svg = Plot::new().size(640, 360).theme(theme).waterfall(&applicant().into()).unwrap();
        let mut file =
            png::Decoder::new(std::io::Cursor::new(svg.to_png().unwrap())).read_info().unwrap();
        let mut pixels = vec![0; file.output_buffer_size().unwrap()];
        let frame = file.next_frame(&mut pixels).unwrap();
        assert_eq!((frame.width, frame.height), (640, 360));
        let reds = Vec::from_iter(pixels.iter().step_by(frame.color_type.samples()).copied());
        assert_eq!([reds[0], reds[640 * 360 - 1]], [paper; 2]);
        // The top 35 lines hold nothing but the title.
        assert!(reds[..640 * 35].iter().filter(|&&red| red == ink).count() > 200);
    }
}

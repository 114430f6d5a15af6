//! Charts, as SVG.

use crate::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::collections::HashSet;
use std::path::Path;

pub const FONT: (&str, u32) = ("sans-serif", 15);
pub const COLOURS: [RGBColor; 3] =
    [RGBColor(0xd9, 0x7b, 0x29), RGBColor(0x77, 0x77, 0x77), RGBColor(0x1f, 0x6f, 0xb4)];

/// A bar for each ratio, growing either way from 1.
pub fn ratios(path: &Path, title: &str, bars: &[(String, f64)]) -> Result<()> {
    let area = SVGBackend::new(path, (760, 100 + 24 * bars.len() as u32)).into_drawing_area();
    area.fill(&WHITE)?;
    let (least, most) =
        bars.iter().fold((0.5f64, 2.0f64), |(least, most), bar| (least.min(bar.1), most.max(bar.1)));
    let span = least * 0.9..most * 1.25;
    let marks = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0].into_iter().filter(|mark| span.contains(mark)).collect();
    let axis = span.log_scale().with_key_points(marks);
    let mut chart = ChartBuilder::on(&area)
        .caption(title, (FONT.0, 18))
        .margin(12)
        .x_label_area_size(28)
        .y_label_area_size(250)
        .build_cartesian_2d(axis, 0.0..bars.len() as f64)?;
    chart
        .configure_mesh()
        .disable_y_mesh()
        .disable_y_axis()
        .label_style(FONT)
        .x_label_formatter(&|x| format!("{x}×"))
        .draw()?;
    for (at, (label, ratio)) in bars.iter().enumerate() {
        let (middle, colour) = ((bars.len() - at) as f64 - 0.5, COLOURS[if *ratio < 1.0 { 0 } else { 2 }]);
        chart.draw_series([Rectangle::new(
            [(1.0, middle - 0.35), (*ratio, middle + 0.35)],
            colour.filled(),
        )])?;
        let texts = [
            (label.clone(), least * 0.9, -8, HPos::Right),
            (format!("{ratio:.2}"), ratio.max(1.0), 6, HPos::Left),
        ];
        for (text, x, gap, side) in texts {
            let ((x, y), style) =
                (chart.backend_coord(&(x, middle)), TextStyle::from(FONT).pos(Pos::new(side, VPos::Center)));
            area.draw(&Text::new(text, (x + gap, y), style))?;
        }
    }
    Ok(area.present()?)
}

/// Some sets of points, each a predicted and a measured number of cycles, round the line on which those agree.
pub fn predictions(path: &Path, sets: [(&str, Vec<[f64; 2]>); 2]) -> Result<()> {
    let area = SVGBackend::new(path, (560, 520)).into_drawing_area();
    area.fill(&WHITE)?;
    let values = || sets.iter().flat_map(|set| &set.1).flatten().copied();
    let (least, most) = (values().fold(f64::MAX, f64::min).max(1.0), values().fold(1.0, f64::max));
    let mut chart = ChartBuilder::on(&area)
        .margin(12)
        .x_label_area_size(44)
        .y_label_area_size(60)
        .build_cartesian_2d((least..most).log_scale(), (least..most).log_scale())?;
    let power = |cycles: &f64| format!("{cycles:e}");
    chart
        .configure_mesh()
        .max_light_lines(0)
        .label_style(FONT)
        .x_desc("predicted cycles")
        .y_desc("measured cycles")
        .x_label_formatter(&power)
        .y_label_formatter(&power)
        .draw()?;
    chart.draw_series([PathElement::new([(least, least), (most, most)], COLOURS[1])])?;
    for ((label, points), colour) in sets.iter().zip([COLOURS[0].mix(0.4), COLOURS[2].mix(1.0)]) {
        // Points that would hide each other are drawn once, which keeps the file small.
        let mut cells = HashSet::new();
        let shown =
            points.iter().filter(|point| cells.insert(point.map(|cycles| (8.0 * cycles.ln()) as i32)));
        let dot = move |at| Circle::new(at, 2, colour.filled());
        let dots = shown.map(|&[x, y]| Circle::new((x, y), 2, colour.filled()));
        chart.draw_series(dots)?.label(*label).legend(dot);
    }
    chart.configure_series_labels().position(SeriesLabelPosition::UpperLeft).label_font(FONT).draw()?;
    Ok(area.present()?)
}

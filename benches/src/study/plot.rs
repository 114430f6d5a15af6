//! The plot of the fusion study, as SVG.

use crate::Result;
use crate::chart::{COLOURS, FONT};
use plotters::coord::Shift;
use plotters::prelude::*;
use std::path::Path;

/// One plot of three lines.
pub struct Panel {
    pub title: String,
    /// A number of outputs, and the value of each line there.
    pub points: Vec<(f64, [f64; 3])>,
}

/// Panels, two to a row. `unit` labels their vertical axes.
pub fn lines(path: &Path, names: [&str; 3], unit: &str, panels: &[Panel]) -> Result<()> {
    let rows = panels.len().div_ceil(2);
    let area = SVGBackend::new(path, (880, 300 * rows as u32)).into_drawing_area();
    area.fill(&WHITE)?;
    for (panel, part) in panels.iter().zip(area.split_evenly((rows, 2))) {
        plot(&part, names, unit, panel)?;
    }
    Ok(area.present()?)
}

fn plot(area: &DrawingArea<SVGBackend, Shift>, names: [&str; 3], unit: &str, panel: &Panel) -> Result<()> {
    let (xs, top): (Vec<f64>, f64) = (
        panel.points.iter().map(|point| point.0).collect(),
        panel.points.iter().flat_map(|point| point.1).fold(0.0, f64::max),
    );
    let mut chart = ChartBuilder::on(area)
        .caption(&panel.title, FONT)
        .margin(12)
        .x_label_area_size(40)
        .y_label_area_size(60)
        .build_cartesian_2d((0.9..xs[xs.len() - 1] * 1.1).log_scale().with_key_points(xs), 0.0..top * 1.1)?;
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0)
        .y_labels(5)
        .x_label_formatter(&|x| format!("{x}"))
        .x_desc("outputs")
        .y_desc(unit)
        .draw()?;
    for (line, (name, colour)) in names.into_iter().zip(COLOURS).enumerate() {
        let (points, style) =
            (panel.points.iter().map(|point| (point.0, point.1[line])), colour.stroke_width(2));
        let key = move |(x, y)| PathElement::new([(x, y), (x + 16, y)], style);
        chart.draw_series(LineSeries::new(points, style))?.label(name).legend(key);
    }
    Ok(chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperLeft)
        .background_style(WHITE)
        .draw()?)
}

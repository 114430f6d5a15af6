//! k-means clustering: an `argmin` over distances that are never stored, and a `scatter_add`.
//!
//! `cargo run --release --example kmeans` prints a table and draws the clusters in a new PNG.

#[path = "common/output.rs"]
mod output;

use image::{Rgb, RgbImage};
use morok::{Tensor, kernel};

kernel! {
    /// One round of Lloyd's algorithm: labels each point with its nearest centre, and moves each centre to
    /// the mean of its points. Also gives the mean squared distance before the move.
    fn improve<N, K, D>(
        points: &Tensor<f32, N, D>,
        centres: &mut Tensor<f32, K, D>,
    ) -> (Tensor<i64, N>, f32) {
        let label = tensor(|n| argmin(|k| sum(|d| (points[[n, d]] - centres[[k, d]]).powi(2))));
        let error = mean(|n| sum(|d| (points[[n, d]] - centres[[label[n], d]]).powi(2)));
        let totals = scatter_add([K, D], |n, d| ([label[n], d], points[[n, d]]));
        let counts = scatter_add([K], |n| ([label[n]], 1.0)).unsqueeze(1);
        *centres = select(counts > 0.0, totals / counts, centres);
        (label, error)
    }
}

const COLOURS: [[u8; 3]; 6] =
    [[230, 159, 0], [86, 180, 233], [0, 158, 115], [0, 114, 178], [213, 94, 0], [204, 121, 167]];

fn main() -> output::Result<()> {
    let output = output::Output::from_command_line("kmeans")?;
    // Six overlapping clouds, each a sunflower spiral that thins out like a normal distribution.
    let clouds = [[150., 150.], [350., 210.], [620., 140.], [190., 430.], [450., 450.], [640., 370.]];
    let points = Tensor::from_fn([clouds.len() * 5000, 2], |[n, axis]| {
        let (cloud, seed) = (clouds[n % clouds.len()], (n / clouds.len()) as f32 + 0.5);
        let (radius, angle) = (60.0 * (-(seed / 5000.0).ln()).sqrt(), seed * 2.399_963);
        cloud[axis] + radius * [angle.cos(), angle.sin()][axis]
    });
    // A poor start: all the centres huddled in the middle.
    let mut centres =
        Tensor::from_fn([COLOURS.len(), 2], |[k, axis]| [380 + k % 3 * 10, 280 + k / 3 * 10][axis] as f32);

    println!("round  mean squared distance");
    let mut round = 0;
    let labels = loop {
        let before = centres.clone();
        let (labels, error) = improve(&points, &mut centres)?;
        round += 1;
        println!("{round:5} {error:22.2}");
        if centres == before || round == 50 {
            break labels;
        }
    };

    let mut picture = RgbImage::from_pixel(800, 600, Rgb([255; 3]));
    let mut dot = |at: &[f32], side: u32, colour| {
        let [x, y] = [at[0], at[1]].map(|at| at as i64 - i64::from(side / 2));
        image::imageops::replace(&mut picture, &RgbImage::from_pixel(side, side, Rgb(colour)), x, y);
    };
    points.as_slice().chunks(2).zip(labels.iter()).for_each(|(at, &k)| dot(at, 2, COLOURS[k as usize]));
    centres.as_slice().chunks(2).for_each(|at| dot(at, 9, [0; 3]));
    println!("wrote {}", output.write(picture)?.display());
    Ok(())
}

#[test]
fn one_round_on_five_points() {
    let points =
        Tensor::from_vec([5, 2], vec![0.0, 0.0, 10.0, 10.0, 2.0, 0.0, 12.0, 14.0, 1.0, 3.0]).unwrap();
    // No point is nearest to the last centre, which must stay where it is.
    let mut centres = Tensor::from_vec([3, 2], vec![10.0, 10.0, 0.0, 0.0, -50.0, 7.0]).unwrap();
    let (labels, error) = improve(&points, &mut centres).unwrap();
    assert_eq!(labels.as_slice(), [1, 0, 1, 0, 1]);
    assert_eq!(error, (4.0 + 20.0 + 10.0) / 5.0);
    assert_eq!(centres.as_slice(), [11.0, 12.0, 1.0, 1.0, -50.0, 7.0]);
}

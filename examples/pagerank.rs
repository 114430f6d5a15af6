//! PageRank on a sparse matrix: a sum whose length and subscripts come from the data.
//!
//! `cargo run --release --example pagerank` prints a table of the best pages of a made-up web.

use morok::{Error, Tensor, kernel};

kernel! {
    const DAMPING: f64 = 0.85;

    /// One power iteration; gives how far the ranks moved. The links into page `i` come from the pages
    /// `source[start[i]..start[i + 1]]`, and page `j` has `links_out[j]` links.
    fn surf<N, E>(
        rank: &mut Tensor<f64, N>,
        start: &Tensor<i64, { N + 1 }>,
        source: &Tensor<u32, E>,
        links_out: &Tensor<u32, N>,
    ) -> f64 {
        let share = (rank / links_out.max(1) as f64).contiguous();
        let followed = tensor([N], |i| sum([start[i + 1] - start[i]], |k| share[source[start[i] + k]]));
        // A surfer who is bored, or on a page without links, jumps to any page.
        let jumping = 1.0 - DAMPING + DAMPING * select(links_out == 0, rank, 0.0).sum();
        let (old, new) = (rank, DAMPING * followed + jumping / N as f64);
        *rank = new;
        (new - old).abs().sum()
    }
}

/// The ranks of the pages, given links as `(to, from)`, and the iterations that they took.
fn pagerank(pages: usize, mut links: Vec<(u32, u32)>) -> Result<(Tensor<f64>, usize), Error> {
    links.sort_unstable();
    let start =
        Tensor::from_fn([pages + 1], |[i]| links.partition_point(|link| (link.0 as usize) < i) as i64);
    let source: Vec<u32> = links.iter().map(|link| link.1).collect();
    let mut links_out = vec![0u32; pages];
    source.iter().for_each(|&page| links_out[page as usize] += 1);

    let (mut rank, mut iterations) = (Tensor::full([pages], 1.0 / pages as f64), 1);
    while surf(&mut rank, &start, &source, &links_out)? > 1e-10 {
        iterations += 1;
    }
    Ok((rank, iterations))
}

/// Links that mostly copy the target of an earlier link, so that a few pages become famous.
fn web(pages: u32, count: usize) -> Vec<(u32, u32)> {
    let mut state = 1u64;
    let mut below = |n: u32| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (((state >> 32) * u64::from(n)) >> 32) as u32
    };
    let mut links: Vec<(u32, u32)> = Vec::with_capacity(count);
    while links.len() < count {
        let copies = links.len() > 20 && below(4) > 0;
        let to = if copies { links[below(links.len() as u32) as usize].0 } else { below(pages) };
        links.push((to, below(pages)));
    }
    links
}

fn main() -> Result<(), Error> {
    let (pages, links) = (200_000, web(200_000, 2_000_000));
    let (rank, iterations) = pagerank(pages, links.clone())?;
    println!("{pages} pages, {} links, {iterations} iterations\n", links.len());
    println!("  page      rank  links in");
    let mut best: Vec<usize> = (0..pages).collect();
    best.sort_by(|&a, &b| rank[[b]].total_cmp(&rank[[a]]));
    for &page in &best[..10] {
        let links_in = links.iter().filter(|link| link.0 as usize == page).count();
        println!("{page:6} {:9.6} {links_in:9}", rank[[page]]);
    }
    Ok(())
}

#[test]
fn the_ranks_are_what_a_surfer_leaves_unchanged() {
    // Sparse enough to have pages with no links in, and pages with no links out.
    let (pages, links) = (53, web(53, 101));
    let (rank, _) = pagerank(pages, links.clone()).unwrap();
    let mut next = vec![(1.0 - DAMPING) / pages as f64; pages];
    for page in 0..pages {
        let linked: Vec<_> =
            links.iter().filter(|link| link.1 as usize == page).map(|link| link.0 as usize).collect();
        let targets = if linked.is_empty() { (0..pages).collect() } else { linked };
        targets.iter().for_each(|&to| next[to] += DAMPING * rank[[page]] / targets.len() as f64);
    }
    assert!(rank.iter().zip(&next).all(|(rank, next)| (rank - next).abs() < 1e-10), "{rank} became {next:?}");
}

//! Text that is printed several times, slightly apart, to look bold or to cast a shadow.

use super::lines::Piece;
use foldhash::HashMap;

pub fn read_once(scraps: Vec<Piece>) -> Vec<Piece> {
    let mut scraps: Vec<_> = scraps
        .chunk_by(repeats_letter)
        .flat_map(letter_by_letter)
        .collect();
    let mut places: HashMap<(String, i32), Vec<Piece>> = HashMap::default();
    scraps.retain(|scrap| {
        let line = (scrap.baseline / 4.0) as i32;
        // Two narrow letters of one word stand about a fifth of their size apart.
        let is_same = |other: &Piece| {
            (other.left - scrap.left)
                .abs()
                .max((other.baseline - scrap.baseline).abs())
                < 0.12 * scrap.size
        };
        let mut near = (-1..=1)
            .filter_map(|step| places.get(&(scrap.text.clone(), line.saturating_add(step))));
        let is_new = !near.any(|others| others.iter().rev().take(200).any(is_same));
        places
            .entry((scrap.text.clone(), line))
            .or_default()
            .push(scrap.clone());
        is_new
    });
    scraps
}

/// Where each letter is printed again at once, pdf.js starts a new scrap at each step back: "D", "Diiv", "ve".
fn repeats_letter(scrap: &Piece, next: &Piece) -> bool {
    let back = (scrap.right - next.left) / scrap.size;
    scrap.is_level_with(next)
        && (0.15..1.2).contains(&back)
        && scrap.text.chars().last() == next.text.chars().next()
}

fn letter_by_letter(run: &[Piece]) -> Vec<Piece> {
    if run.len() < 2 {
        return run.to_vec();
    }
    let letters: Vec<char> = run.iter().flat_map(|scrap| scrap.text.chars()).collect();
    let repeats = || letters.chunk_by(|a, b| a == b);
    let counts = || repeats().filter(|same| same[0] != ' ').map(<[char]>::len);
    let Some(times) = (2..=5)
        .rev()
        .find(|times| counts().all(|count| count % times == 0))
    else {
        return run.to_vec();
    };
    vec![Piece {
        text: repeats()
            .flat_map(|same| &same[..same.len().div_ceil(times)])
            .collect(),
        right: run[run.len() - 1].right,
        ..run[0].clone()
    }]
}

//! What TeX draws in ways of its own: underscores as rules, and roots and sums that hang from the top of a line.

use super::{lines::Piece, reading::Area};

/// Its font of large signs gives the letters whose places they have.
pub fn large_signs(text: &str) -> String {
    let sign = |letter| match letter {
        'R' | 'Z' => '∫',
        'P' | 'X' => '∑',
        'Q' | 'Y' => '∏',
        'S' | '[' => '⋃',
        'T' | '\\' => '⋂',
        'p'..='t' => '√',
        _ => letter,
    };
    text.chars().map(sign).collect()
}

pub fn mend(scraps: &mut [Piece], rules: &[Area]) {
    for at in 1..scraps.len() {
        let (before, sign) = (&scraps[at - 1], &scraps[at]);
        if sign.text.trim().chars().all(|sign| "√∫∑∏⋃⋂".contains(sign)) {
            let goes_on = (0.0..sign.size).contains(&(sign.left - before.right + 1.0));
            let line = scraps
                .get(at + 1)
                .filter(|_| sign.text.contains('√') || !goes_on)
                .unwrap_or(before);
            if (0.0..1.7 * sign.size).contains(&(line.baseline - sign.baseline)) {
                scraps[at].baseline = line.baseline;
            }
        }
    }
    for &[left, height, right, _] in rules
        .iter()
        .filter(|[left, _, right, _]| right - left < 12.0)
    {
        let is_before = |scrap: &&mut Piece| {
            let is_on_line = (height - scrap.baseline).abs() < 0.06 * scrap.size
                && right - left < 0.7 * scrap.size;
            is_on_line && (scrap.left..scrap.right + 0.2 * scrap.size).contains(&left)
        };
        if let Some(scrap) = scraps.iter_mut().find(is_before) {
            underscore(scrap, left, right);
        }
    }
}

/// pdf.js has taken its place for a space, or has ended the scrap there.
fn underscore(scrap: &mut Piece, left: f32, right: f32) {
    if left >= scrap.right - 0.5 {
        scrap.text.push('_');
        scrap.right = right;
        return;
    }
    let place = |at: usize| scrap.left + (scrap.right - scrap.left) * scrap.share_before(at);
    let distance = |at: &usize| (place(*at) - left).abs();
    let spaces = scrap.text.match_indices(' ').map(|(at, _)| at);
    if let Some(at) = spaces
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        .filter(|at| distance(at) < 1.5 * scrap.size)
    {
        scrap.text.replace_range(at..=at, "_");
    }
}

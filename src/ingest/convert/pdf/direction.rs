//! Arabic and Hebrew. pdf.js puts the letters of each scrap in reading order, but not the scraps of a line.

use super::lines::Piece;

pub fn is_right_to_left(letter: char) -> bool {
    matches!(letter, '\u{590}'..='\u{8ff}') && !letter.is_numeric()
}

pub fn is_mostly_right_to_left<'a>(scraps: impl IntoIterator<Item = &'a Piece>) -> bool {
    let letters = scraps
        .into_iter()
        .flat_map(|scrap| scrap.text.chars())
        .filter(|letter| letter.is_alphabetic());
    letters
        .map(|letter| if is_right_to_left(letter) { 1 } else { -1 })
        .sum::<i64>()
        > 0
}

/// Joins the scraps of each line that has such letters, as far as its next wide gap.
pub fn join_lines(scraps: Vec<Piece>) -> Vec<Piece> {
    let mut out = Vec::with_capacity(scraps.len());
    for line in scraps.chunk_by(Piece::is_level_with) {
        if !line
            .iter()
            .any(|scrap| scrap.text.contains(is_right_to_left))
        {
            out.extend_from_slice(line);
            continue;
        }
        let mut line = line.to_vec();
        line.sort_by(|a, b| a.left.total_cmp(&b.left));
        out.extend(
            line.chunk_by(|a, b| b.left - a.right < 0.9 * a.size)
                .map(joined),
        );
    }
    out
}

/// Takes scraps from left to right.
fn joined(scraps: &[Piece]) -> Piece {
    let is_backwards = is_mostly_right_to_left(scraps);
    // Numbers and words of the other direction are islands, with any signs between them.
    let is_against = |scrap: &&Piece| match is_backwards {
        true => {
            scrap.text.contains(char::is_alphanumeric) && !scrap.text.contains(is_right_to_left)
        }
        false => scrap.text.contains(is_right_to_left),
    };
    let is_along = |scrap: &&Piece| scrap.text.contains(char::is_alphabetic) && !is_against(scrap);
    let mut order: Vec<_> = scraps.iter().collect();
    if is_backwards {
        order.reverse();
    }
    for stretch in order.split_mut(is_along) {
        if let (Some(first), Some(last)) = (
            stretch.iter().position(is_against),
            stretch.iter().rposition(is_against),
        ) {
            stretch[first..=last].reverse();
        }
    }
    // A sentence's last sign stands on the left of a number that ends it.
    let text = |scrap: &Piece| {
        let rest = scrap
            .text
            .trim_start_matches(['.', ',', ':', ';', '!', '?', '،']);
        match is_backwards && !rest.contains(is_right_to_left) {
            true => [rest, &scrap.text[..scrap.text.len() - rest.len()]].concat(),
            false => scrap.text.clone(),
        }
    };
    let mut piece = Piece {
        left: scraps[0].left,
        right: scraps[scraps.len() - 1].right,
        text: text(order[0]),
        ..order[0].clone()
    };
    for pair in order.windows(2) {
        let gap = (pair[1].left - pair[0].right).max(pair[0].left - pair[1].right);
        piece.text.extend([
            if gap > 0.15 * piece.size { " " } else { "" },
            &text(pair[1]),
        ]);
        piece.links.extend_from_slice(&pair[1].links);
    }
    // Some programs give a bracket as it looks, and not as what it does.
    if let (Some(close), Some(open)) = (piece.text.find(')'), piece.text.find('('))
        && close < open
    {
        let mirrored = |sign| match sign {
            '(' => ')',
            ')' => '(',
            _ => sign,
        };
        piece.text = piece.text.chars().map(mirrored).collect();
    }
    piece
}

/// A page that is read from the right is laid out in a mirror.
pub fn mirror(pieces: &mut [Piece]) {
    for piece in pieces.iter_mut() {
        (piece.left, piece.right) = (-piece.right, -piece.left);
    }
    for line in pieces.chunk_by_mut(Piece::is_level_with) {
        line.sort_by(|a, b| a.left.total_cmp(&b.left));
    }
}

//! Code: lines in a font of even width, with their indentation and the spaces that line them up.

use super::lines::{Kind, Line, Piece};
use crate::ingest::convert::{blocks::Block, inline};

/// The width of a letter, in font sizes, where it cannot be measured.
const USUAL_WIDTH: f32 = 0.6;
const MOST_SPACES: f32 = 120.0;

/// Makes one piece of each line that is all code, or code and then a comment or a name in another font.
pub fn join_lines(scraps: Vec<Piece>) -> Vec<Piece> {
    let mut out = Vec::with_capacity(scraps.len());
    for line in scraps.chunk_by(|a, b| a.is_level_with(b) && b.left > a.left) {
        if !is_code(line) {
            out.extend_from_slice(line);
            continue;
        }
        let mut piece = Piece {
            kind: Kind::Code(letter_width(&line[0])),
            ..line[0].clone()
        };
        for next in &line[1..] {
            piece.text.extend([
                &spaces(next.left - piece.right, letter_width(&line[0])),
                &*next.text,
            ]);
            piece.right = next.right;
        }
        out.push(piece);
    }
    out
}

fn is_code(line: &[Piece]) -> bool {
    let comment = line.iter().position(|scrap| {
        scrap.kind == Kind::Monospace
            && ["#", "//"]
                .iter()
                .any(|sign| scrap.text.trim_end().ends_with(sign))
    });
    let code = &line[..comment.map_or(line.len(), |at| at + 1)];
    // Quotation marks and Chinese come from other fonts.
    let is_foreign = |scrap: &Piece| {
        !scrap
            .text
            .contains(|letter: char| letter.is_ascii_alphanumeric())
    };
    let is_sentence = |scrap: &Piece| scrap.text.contains(['，', '。', '、', '：']);
    let letters = |is_wanted: bool| {
        code.iter()
            .filter(|scrap| (scrap.kind == Kind::Monospace) == is_wanted)
            .map(|scrap| scrap.text.chars().count())
            .sum::<usize>()
    };
    code[0].kind == Kind::Monospace
        && code.iter().all(|scrap| {
            scrap.kind == Kind::Monospace
                || (scrap.kind == Kind::Text && is_foreign(scrap) && !is_sentence(scrap))
        })
        && (letters(false) <= letters(true) || code[0].text.starts_with(['#', '$']))
}

fn letter_width(scrap: &Piece) -> f32 {
    let width = (scrap.right - scrap.left) / scrap.text.chars().count() as f32;
    if (0.4..0.8).contains(&(width / scrap.size)) {
        width
    } else {
        USUAL_WIDTH * scrap.size
    }
}

fn spaces(gap: f32, width: f32) -> String {
    " ".repeat((gap / width + 0.6).min(MOST_SPACES) as usize)
}

fn width_of(line: &Line) -> Option<f32> {
    match line[0].kind {
        Kind::Code(width) => Some(width),
        _ => None,
    }
}

/// The block of code that the lines start with, and how many of them it takes.
pub fn block(lines: &[Line]) -> Option<(Block, usize)> {
    let width = width_of(&lines[0])?;
    let step = |pair: &[Line]| (pair[1][0].baseline - pair[0][0].baseline) / pair[1][0].size;
    // A line with a word in italics, as a name to fill in is set, still belongs between two lines of code.
    let belongs = |at: usize| {
        let is_between = || {
            lines.get(at + 1).and_then(width_of).is_some()
                && step(&lines[at - 1..]).max(step(&lines[at..])) < 1.4
                && lines[at][0].left > lines[0][0].left - 1.0
                && lines[at][0].kind == Kind::Monospace
        };
        step(&lines[at - 1..]) < 4.0 && (width_of(&lines[at]).is_some() || is_between())
    };
    let count = 1 + (1..lines.len()).take_while(|&at| belongs(at)).count();
    let margin = lines[..count]
        .iter()
        .map(|line| line[0].left)
        .fold(f32::MAX, f32::min);
    let mut text = String::new();
    for (at, line) in lines[..count].iter().enumerate() {
        text.push_str(if at > 0 && step(&lines[at - 1..]) > 1.9 {
            "\n\n"
        } else {
            "\n"
        });
        let mut edge = margin;
        for piece in line {
            text.extend([spaces(piece.left - edge, width), inline::plain(&piece.text)]);
            edge = piece.right;
        }
    }
    Some((
        Block::Code {
            language: String::new(),
            text,
        },
        count,
    ))
}

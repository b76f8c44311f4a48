//! The lines that are drawn on a page, gathered into grids.

use super::{
    gaps,
    lines::{self, Piece},
    reading::Area,
};

/// Lines this close are one, and meet.
pub const NEAR: f32 = 3.0;
/// A page with more is a drawing.
const MOST_RULES: usize = 400;

/// A line at a height from left to right, or at a distance from the left from top to bottom.
#[derive(Clone, Copy)]
pub struct Rule {
    pub at: f32,
    pub from: f32,
    pub to: f32,
}

impl Rule {
    fn reaches(&self, place: f32) -> bool {
        (self.from - NEAR..=self.to + NEAR).contains(&place)
    }

    fn meets(&self, crossing: &Self) -> bool {
        self.reaches(crossing.at) && crossing.reaches(self.at)
    }
}

#[derive(Default)]
pub struct Grid {
    pub level: Vec<Rule>,
    pub upright: Vec<Rule>,
}

impl Grid {
    /// Where the columns and the rows begin and end. A table need have no frame.
    pub fn edges(&self) -> (Vec<f32>, Vec<f32>) {
        let edges = |own: &[Rule], crossing: &[Rule]| {
            let first = crossing.iter().map(|rule| rule.from).reduce(f32::min);
            let last = crossing.iter().map(|rule| rule.to).reduce(f32::max);
            let mut edges: Vec<_> = own
                .iter()
                .map(|rule| rule.at)
                .chain(first)
                .chain(last)
                .collect();
            edges.sort_by(f32::total_cmp);
            edges.dedup_by(|next, edge| *next - *edge <= NEAR);
            edges
        };
        (
            edges(&self.upright, &self.level),
            edges(&self.level, &self.upright),
        )
    }
}

/// Joins the strokes of each line, which are often drawn a cell at a time.
fn merged(mut rules: Vec<Rule>) -> Vec<Rule> {
    rules.sort_by(|a, b| a.at.total_cmp(&b.at));
    for same in rules.chunk_by_mut(|a, b| b.at - a.at < 1.0) {
        let at = same[0].at;
        same.iter_mut().for_each(|rule| rule.at = at);
        same.sort_by(|a, b| a.from.total_cmp(&b.from));
    }
    rules.dedup_by(|next, rule| {
        let goes_on = next.at == rule.at && next.from <= rule.to + NEAR;
        if goes_on {
            rule.to = rule.to.max(next.to);
        }
        goes_on
    });
    rules.retain(|rule| rule.to - rule.from > 2.0 * NEAR);
    rules
}

pub fn grids(drawn: &[Area], scraps: &[Piece]) -> Vec<Grid> {
    let level = drawn.iter().filter(|[_, top, _, bottom]| top == bottom);
    let mut level = merged(
        level
            .map(|&[from, at, to, _]| Rule { at, from, to })
            .collect(),
    );
    let upright = drawn.iter().filter(|[left, _, right, _]| left == right);
    let mut upright = merged(
        upright
            .map(|&[at, from, _, to]| Rule { at, from, to })
            .collect(),
    );
    if level.len().max(upright.len()) > MOST_RULES {
        return Vec::new();
    }
    let mut grids = Vec::new();
    let mut loose = Vec::new();
    while let Some(first) = upright.pop() {
        let mut grid = Grid {
            level: Vec::new(),
            upright: vec![first],
        };
        let mut followed = 0;
        while let Some(&rule) = grid.upright.get(followed) {
            followed += 1;
            for crossing in level.extract_if(.., |crossing| rule.meets(crossing)) {
                grid.upright
                    .extend(upright.extract_if(.., |other| other.meets(&crossing)));
                grid.level.push(crossing);
            }
        }
        if grid.edges().0.len() > 2 && !grid.level.is_empty() {
            grids.push(grid);
        } else {
            loose.append(&mut grid.level);
        }
    }
    loose.append(&mut level);
    loose.sort_by(|a, b| a.at.total_cmp(&b.at));
    while let Some(&first) = loose.first() {
        let is_alike = |rule: &mut Rule| {
            (rule.from - first.from)
                .abs()
                .max((rule.to - first.to).abs())
                <= NEAR
        };
        let mut alike = vec![loose.remove(0)];
        alike.extend(loose.extract_if(.., is_alike));
        grids.extend(between_level_rules(&alike, scraps));
    }
    grids
}

/// Tables with no lines between their columns: runs of bands between rules of one width, through which the same gaps run.
fn between_level_rules(rules: &[Rule], scraps: &[Piece]) -> Vec<Grid> {
    let mut grids = Vec::new();
    let mut run: Vec<Rule> = Vec::new();
    let mut columns: Vec<(f32, f32)> = Vec::new();
    let mut pieces: Vec<Piece> = Vec::new();
    for pair in rules.windows(2) {
        let is_inside = |scrap: &&Piece| {
            (pair[0].at..pair[1].at).contains(&scrap.middle()) && pair[0].reaches(scrap.left)
        };
        let band = lines::pieces(scraps.iter().filter(is_inside).cloned().collect());
        if band.is_empty() && pair[1].at - pair[0].at < 2.0 * NEAR {
            continue;
        }
        let own = gaps::columns(&band).len();
        let together = gaps::columns(pieces.iter().chain(&band));
        if own < 2 || together.len() < own.max(columns.len()) {
            grids.extend(with_columns(std::mem::take(&mut run), &columns));
            pieces.clear();
        }
        if own >= 2 {
            run.extend(&pair[usize::from(!run.is_empty())..]);
            pieces.extend(band);
        }
        columns = gaps::columns(&pieces);
    }
    grids.extend(with_columns(run, &columns));
    grids
}

fn with_columns(level: Vec<Rule>, columns: &[(f32, f32)]) -> Option<Grid> {
    let [first, _, .., last] = level[..] else {
        return None;
    };
    let between = |pair: &[(f32, f32)]| Rule {
        at: (pair[0].1 + pair[1].0) / 2.0,
        from: first.at,
        to: last.at,
    };
    Some(Grid {
        upright: columns.windows(2).map(between).collect(),
        level,
    })
}

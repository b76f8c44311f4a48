//! What shows, by words alone, that a unit answers a question.
//!
//! The weights were chosen on the sets of the `answers` benchmark, and one set of them serves all.

use super::{
    kinds,
    question::{Need, Presence, Question},
    units::{Kind, Unit},
    wants::{COMPARES, Wants},
    write,
};
use crate::{
    search::analyzer::Language,
    text::{script::Script, sentences::sentences},
};

/// How much a word counts by where it stands. In the unit's own statement it counts 1.
const IN_FRAME: f32 = 0.9;
const IN_HEADING: f32 = 0.85;
const IN_PATH: f32 = 0.7;
const IN_ID: f32 = 0.6;
const NEARBY: f32 = 0.5;
const IN_PASSAGE: f32 = 0.3;
/// A word that stands farther off than the headings is not part of what the unit says.
const STATED: f32 = 0.65;

/// With fewer bytes than this beyond the question's words, a unit only repeats them.
const SHORTEST_ANSWER: usize = 25;
/// What follows the subject of a definition.
const DEFINING: [&str; 7] = [
    " is a",
    " is the ",
    " are ",
    " means ",
    " refers to ",
    "是",
    " 是",
];

/// Where a unit stands.
pub struct Setting {
    pub language: Language,
    pub relevance: f32,
    pub document_share: f32,
    pub in_passage: Presence,
    pub in_path: Presence,
    pub in_title: Presence,
    pub in_id: Presence,
    pub heading: String,
}

/// Each number is from 0 to 1.
#[derive(Default)]
pub struct Signs {
    /// The share of the question that is in the unit or around it.
    cover: f32,
    /// The share that is in its own statement.
    core: f32,
    /// The share of the question's neighbouring words that are neighbours here too.
    adjacent: f32,
    /// How much of the statement is the question's words.
    density: f32,
    relevance: f32,
    document_share: f32,
    /// Whether the statement holds the kind of thing that is asked for, and whether anything shown does.
    core_holds: f32,
    shown_holds: f32,
    /// How nearly the heading is the question.
    heading: f32,
    /// Whether it is the entry of a name that was asked for.
    defines: f32,
    /// Whether it begins with what it is asked to explain.
    subject: f32,
    /// The least that any name or number of the question counts.
    exact: f32,
    /// What its kind is worth for this question. It may be negative.
    form: f32,
    /// Whether a number that is asked for stands far from the question's words.
    is_number_far: bool,
    lacks_exact: bool,
    pub lacks_code: bool,
    levels: Vec<f32>,
    /// Whether each need names the document, and so is what all of it is about.
    is_topic: Vec<bool>,
    pub is_stated: Vec<bool>,
}

impl Signs {
    pub fn of(question: &Question, unit: &Unit, setting: &Setting) -> Self {
        let has = |text: &str| question.presence(text, setting.language);
        let shown = write::plain(&unit.blocks);
        let is_entry = unit.kind == Kind::Opening && is_signature(&setting.heading);
        let statement = match unit.kind {
            // An entry does not repeat its name, which stands in its signature.
            _ if is_entry => format!("{} {}", entry_name(&setting.heading), unit.core),
            Kind::Row => format!("{} | {}", unit.core, unit.frame),
            _ => unit.core.clone(),
        };
        let core = has(&statement);
        let heading = has(&setting.heading);
        let places = [
            (&core, 1.0),
            (&has(&unit.frame), IN_FRAME),
            (&heading, if is_entry { 1.0 } else { IN_HEADING }),
            (&setting.in_path, IN_PATH),
            (&setting.in_id, IN_ID),
            (&has(&unit.near), NEARBY),
            (&setting.in_passage, IN_PASSAGE),
        ];
        let needs = 0..question.needs.len();
        let level = |need: usize| {
            places
                .iter()
                .map(|(place, worth)| place.of_need[need] * worth)
                .fold(0.0, f32::max)
        };
        let levels: Vec<_> = needs.clone().map(level).collect();
        let is_topic: Vec<_> = needs
            .map(|need| setting.in_title.of_need[need] == 1.0 || setting.in_id.of_need[need] == 1.0)
            .collect();
        let least = |counts: fn(&Need) -> bool| {
            let own = question
                .needs
                .iter()
                .zip(&levels)
                .filter(|(need, _)| counts(need));
            own.map(|(_, &level)| level).fold(1.0, f32::min)
        };

        let mut signs = Self {
            cover: question.share(&levels),
            core: question.share(&core.of_need),
            adjacent: adjacent(question, &core),
            density: (core.bytes() as f32 / (unit.core.len() + 60) as f32).min(1.0),
            relevance: setting.relevance,
            document_share: setting.document_share,
            core_holds: kinds::holds(question.wants, &statement, &core),
            shown_holds: kinds::holds(question.wants, &shown, &has(&shown)),
            heading: matched_share(&setting.heading, &heading) * question.share(&heading.of_need),
            exact: least(|need| need.is_exact),
            is_number_far: question.wants == Wants::Number
                && !kinds::has_number_beside(&statement, &core)
                && unit.kind != Kind::Row,
            lacks_exact: least(|need| need.is_exact) < NEARBY,
            lacks_code: least(Need::is_code) < IN_PASSAGE,
            is_stated: levels
                .iter()
                .zip(&is_topic)
                .map(|(&level, &is_topic)| is_topic || level >= STATED)
                .collect(),
            levels,
            is_topic,
            ..Self::default()
        };
        if unit.kind == Kind::Opening && question.names(entry_name(&setting.heading)) {
            signs.defines = question.share(&heading.of_need);
        }
        if question.wants == Wants::Meaning
            && signs.core > 0.5
            && begins_with_subject(&statement, &core)
        {
            signs.subject = signs.core;
        }
        signs.form = signs.form(question.wants, unit);
        // An opening that comes to the point only later should yield to the sentence that does.
        let first_sentence = sentences(&statement).first().map_or(0, |first| first.end);
        let comes_late = core
            .places
            .iter()
            .all(|(place, _)| place.start >= first_sentence);
        if unit.kind == Kind::Opening && comes_late && signs.heading == 0.0 {
            signs.form -= 0.5;
        }
        if question.is_comparison && COMPARES.are_in(&unit.core) {
            signs.form += 1.5;
        }
        let gives_figure =
            matches!(question.wants, Wants::Number | Wants::Time) && signs.core_holds == 1.0;
        if shown.len() < has(&shown).bytes() + SHORTEST_ANSWER
            && unit.kind != Kind::Row
            && !gives_figure
        {
            signs.form -= 1.0;
        }
        signs
    }

    fn form(&self, wants: Wants, unit: &Unit) -> f32 {
        let kind = match (unit.kind, wants) {
            (Kind::TwoSentences, _) => -0.6,
            (Kind::Opening, _) => 0.5 + 3.0 * self.heading,
            (Kind::List, Wants::List) => 1.0,
            (Kind::Code, Wants::Steps) => 2.0 * self.cover,
            _ => 0.0,
        };
        let asks = unit.core.trim_end().ends_with(['?', '？']);
        let names_it = if wants == Wants::Meaning {
            self.heading + 1.5 * self.document_share
        } else {
            0.0
        };
        kind + names_it - if asks { 0.5 } else { 0.0 }
    }

    /// For ranking units against each other.
    pub fn score(&self) -> f32 {
        let words = 4.0 * self.cover + 3.0 * self.core + 4.0 * self.adjacent + 2.0 * self.density;
        let place = 3.0 * self.relevance + 1.5 * self.document_share + self.heading;
        let kind = 2.0 * (self.core_holds + self.shown_holds + self.defines)
            + 1.5 * self.subject
            + self.form;
        words + place + kind + self.exact - f32::from(self.lacks_exact)
    }

    pub fn holds_kind(&self) -> bool {
        self.shown_holds > 0.4
    }

    /// About 1 if the unit says all that is asked. `lead` is how far its score is above that of any other passage.
    pub fn confidence(&self, question: &Question, lead: f32) -> f32 {
        self.weighed(question, lead, false)
    }

    /// The same for a judge that knows synonyms, and is left to decide on the words that no document has.
    pub fn confidence_in_known_words(&self, question: &Question, lead: f32) -> f32 {
        self.weighed(question, lead, true)
    }

    fn weighed(&self, question: &Question, lead: f32, skips_unknown: bool) -> f32 {
        let needs = || question.needs.iter().enumerate();
        let telling = || needs().filter(|(at, need)| !need.is_light && !self.is_topic[*at]);
        let stated = telling().filter(|(at, _)| self.is_stated[*at]).count();
        // People word things their own way, so a word that no document has is forgiven if enough others are there.
        // Not so in a question of yes or no, where that word is what is asked.
        let is_lenient = stated >= 2 && 2 * stated > telling().count() && !question.is_yes_or_no;
        let known = needs().filter(|(_, need)| !need.is_unknown);
        let heaviest_known = known.map(|(_, need)| need.weight).fold(0.0, f32::max);

        let mut total = 0.0;
        let mut found = 0.0;
        for (at, need) in needs() {
            if skips_unknown && need.is_unknown && !need.is_exact {
                continue;
            }
            let is_forgiven = is_lenient && need.is_unknown && !need.is_exact;
            let weight = if is_forgiven {
                need.weight.min(0.5 * heaviest_known)
            } else {
                need.weight
            };
            let weight = if need.is_light { 0.5 * weight } else { weight };
            total += weight;
            found += weight
                * match self.levels[at] {
                    _ if self.is_topic[at] => 1.0,
                    level if level < IN_PASSAGE => 0.3 * level,
                    level => level,
                };
        }
        let mut confidence = found / total.max(f32::MIN_POSITIVE);
        // Chinese has no spaces, so short words also meet by chance. They count in full only in the question's order.
        if question.script == Some(Script::Han) && question.needs.len() > 2 {
            confidence -= 0.1 * (1.0 - self.adjacent);
        }
        if is_lenient {
            confidence += 0.3 * (lead / 6.0).clamp(0.0, 1.0);
        }
        if self.shown_holds < 0.7 {
            confidence -= 0.6 * (1.0 - self.shown_holds);
        } else if self.is_number_far {
            confidence -= 0.25;
        }
        if self.lacks_exact {
            confidence -= 0.4;
        }
        if question.is_yes_or_no && !skips_unknown && telling().any(|(_, need)| need.is_unknown) {
            confidence -= 0.15;
        }
        confidence
    }
}

fn adjacent(question: &Question, core: &Presence) -> f32 {
    let are_adjacent = |need: usize| {
        let places = |need: usize| core.places.iter().filter(move |(_, own)| *own == need);
        places(need).any(|(first, _)| {
            places(need + 1).any(|(second, _)| (first.end..=first.end + 4).contains(&second.start))
        })
    };
    let pairs = question.needs.len().saturating_sub(1);
    (0..pairs).filter(|&need| are_adjacent(need)).count() as f32 / pairs.max(1) as f32
}

/// Whether a heading is the name of a function, a class or the like.
pub fn is_signature(heading: &str) -> bool {
    let ends_name = |last: char| last.is_ascii_alphanumeric() || last == '_';
    // A few words may stand before the name, such as "async def" or a return type.
    let is_call = |before: &str| before.ends_with(ends_name) && before.split(' ').count() <= 4;
    let has_call = heading
        .match_indices('(')
        .any(|(at, _)| is_call(&heading[..at]))
        && !heading.ends_with(['?', '？']);
    has_call || (!heading.contains(' ') && heading.trim_end_matches('.').contains(['.', '_']))
}

/// The name in a signature, or else the whole heading.
fn entry_name(heading: &str) -> &str {
    if !is_signature(heading) {
        return heading;
    }
    let before_call = heading.split('(').next().unwrap_or_default();
    before_call.rsplit([' ', '@']).next().unwrap_or_default()
}

/// How much of a heading's name is the question's words.
fn matched_share(heading: &str, presence: &Presence) -> f32 {
    let name = entry_name(heading);
    let start = heading.find(name).unwrap_or(0);
    let letters = || {
        name.char_indices()
            .filter(|(_, letter)| letter.is_alphabetic())
    };
    let matched = letters()
        .filter(|(at, _)| presence.covers(start + at))
        .count();
    matched as f32 / letters().count().max(1) as f32
}

fn begins_with_subject(text: &str, presence: &Presence) -> bool {
    presence.places.iter().any(|(range, _)| {
        // There is room for an article.
        range.start <= 4
            || DEFINING
                .iter()
                .any(|verb| text[range.end..].starts_with(verb))
    })
}

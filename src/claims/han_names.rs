//! Chinese has no capitals, so a name is known by its form and by another of that form in its place.

use super::{
    Fault, Lack, Sentence,
    source::{Source, squeeze},
};
use crate::text::script::Script;
use std::ops::Range;

/// The most common, which about six in seven people have. 于 is far more often a preposition.
const SURNAMES: &str = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许邓韩冯曹彭曾肖田董潘袁蔡蒋余杜叶程魏苏吕丁任卢姚沈钟姜崔谭陆范汪廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫雷龙史陶贺毛段郝顾龚邵万覃武钱戴严莫孔向常";
const PLACE_ENDINGS: [char; 8] = ['省', '市', '县', '州', '国', '岛', '寺', '站'];

pub(super) fn faults(sentence: &Sentence, sources: &[&Source], given: &[&Source]) -> Vec<Fault> {
    let text = sentence.text;
    let mut faults: Vec<Fault> = Vec::new();
    for (range, is_person) in candidates(text) {
        let name = squeeze(&text[range.clone()]);
        let is_known = |piece: &str| {
            sources
                .iter()
                .chain(given)
                .any(|source| source.squeezed().contains(piece))
        };
        if faults
            .last()
            .is_some_and(|last| last.range.end > range.start)
            || is_known(&name)
        {
            continue;
        }
        let own = context(text, &range);
        for source in sources {
            let stands_there = |(other, is_other_person): &(Range<usize>, bool)| {
                *is_other_person == is_person
                    && is_same_place(
                        &own,
                        &context(&source.text, other),
                        &name,
                        &source.text[other.clone()],
                    )
                    && !text.contains(&source.text[other.clone()])
            };
            if let Some((other, _)) = candidates(&source.text).into_iter().find(stands_there) {
                let instead = Some(source.text[other].to_owned());
                faults.push(sentence.fault(range, Lack::Name, instead));
                break;
            }
        }
    }
    faults
}

/// One side must agree in full, and the other in its nearest character. A province, city or county in place of another
/// needs only the one side.
fn is_same_place(own: &[String; 2], theirs: &[String; 2], name: &str, other: &str) -> bool {
    let agrees = |side: usize| own[side].chars().count() == 2 && own[side] == theirs[side];
    let touches = |side: usize| own[side].chars().next() == theirs[side].chars().next();
    let are_divisions = ['省', '市', '县']
        .iter()
        .any(|&ending| name.ends_with(ending) && other.ends_with(ending));
    (agrees(0) && (touches(1) || are_divisions)) || (agrees(1) && touches(0))
}

/// Whatever has the form of a person's name, or else of a place's.
fn candidates(text: &str) -> Vec<(Range<usize>, bool)> {
    let characters: Vec<_> = text.char_indices().collect();
    let mut names = Vec::new();
    for (at, &(start, first)) in characters.iter().enumerate() {
        for word in [3, 2]
            .into_iter()
            .filter_map(|length| characters.get(at..at + length))
        {
            let (last_at, last) = word[word.len() - 1];
            let is_han = word.iter().all(|&(_, next)| {
                Script::of(next) == Some(Script::Han) && !"的了是在和与为于由".contains(next)
            });
            let is_person = SURNAMES.contains(first);
            if is_han && (is_person || PLACE_ENDINGS.contains(&last)) {
                names.push((start..last_at + last.len_utf8(), is_person));
            }
        }
    }
    names
}

/// The two characters on each side. Any punctuation is the same as the end of the text.
fn context(text: &str, range: &Range<usize>) -> [String; 2] {
    let two = |characters: &mut dyn Iterator<Item = char>| {
        characters
            .filter(|next| *next != ' ')
            .take_while(|next| next.is_alphanumeric())
            .take(2)
            .collect()
    };
    [
        two(&mut text[..range.start].chars().rev()),
        two(&mut text[range.end..].chars()),
    ]
}

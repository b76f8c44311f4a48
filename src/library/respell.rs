//! The likely spelling of a query that has a word which no passage has.

use super::{Library, diagnose::MOST_WORDS_NAMED, snapshot::Snapshot};
use crate::{
    base::finding::Result,
    search::{
        analyzer::Kind,
        key::{self, Space},
        names,
        query::{Term, keys_of},
        spelling::edit_distance,
    },
};
use std::cmp::Reverse;

const LONGEST_NAME: usize = 100;
/// Of the words that are near enough, this many are compared by how common they are.
const MOST_COMPARED: usize = 32;

impl Library {
    /// The query with each absent word replaced by the nearest one that documents have, if any has one.
    pub(super) async fn respell(
        &self,
        snapshot: &Snapshot,
        query: &str,
        absent: &[&Term],
    ) -> Result<Option<String>> {
        if absent.is_empty() {
            return Ok(None);
        }
        if let Some(name) = self.name_with_swap(snapshot, query).await? {
            let is_one_word = query.trim().chars().skip(1).all(char::is_lowercase);
            if !is_one_word || !(self.is_real_word)(absent[0].folded.clone()).await {
                return Ok(Some(name));
            }
        }
        let mut respelled = query.to_owned();
        // A number that is one digit off is another number, not a slip.
        let is_word =
            |term: &&&Term| term.kind == Kind::Word && !term.folded.contains(char::is_numeric);
        for term in absent.iter().take(MOST_WORDS_NAMED).rev().filter(is_word) {
            if let Some(word) = self.nearest_word(snapshot, &term.folded).await?
                && !may_be_name(term, &word)
                && !(self.is_real_word)(term.folded.clone()).await
            {
                respelled.replace_range(term.range.clone(), &word);
            }
        }
        Ok((respelled != query).then_some(respelled))
    }

    /// The title or name that the query becomes if two neighbouring letters change places.
    async fn name_with_swap(&self, snapshot: &Snapshot, query: &str) -> Result<Option<String>> {
        let typed: Vec<_> = query.chars().collect();
        let is_swappable = |&at: &usize| {
            typed.len() <= LONGEST_NAME && typed[at - 1..=at].iter().all(char::is_ascii_alphabetic)
        };
        let swapped = |at: usize| {
            let mut letters = typed.clone();
            letters.swap(at - 1, at);
            String::from_iter(letters)
        };
        let guesses: Vec<_> = (1..typed.len()).filter(is_swappable).map(swapped).collect();
        let keys: Vec<_> = guesses
            .iter()
            .map(|guess| key::for_name(&names::plain(guess)))
            .collect();
        let named = self
            .postings(snapshot, &keys.chunks(1).collect::<Vec<_>>())
            .await?;
        let ranks = named
            .iter()
            .map(|passages| passages.iter().map(|passage| passage.frequency).max());
        let best = guesses.into_iter().zip(ranks).max_by_key(|&(_, rank)| rank);
        Ok(best.and_then(|(guess, rank)| rank.and(Some(guess))))
    }

    /// The commonest of the words that are the fewest edits away.
    async fn nearest_word(&self, snapshot: &Snapshot, typed: &str) -> Result<Option<String>> {
        let letters: Vec<_> = typed.chars().collect();
        let [first, second, third, _, ..] = letters[..] else {
            return Ok(None);
        };
        // All words with one initial are many shards, so the likeliest beginnings are tried first.
        let likeliest = [[first, second], [first, third], [second, first]].map(String::from_iter);
        let mut best = None;
        for starts in [&likeliest[..], &[first.to_string()]] {
            let dictionary = self
                .dictionary(snapshot, &starts.iter().collect::<Vec<_>>())
                .await?;
            let mut near = Vec::new();
            for start in starts {
                dictionary.words(start, &mut |word| {
                    near.extend(edit_distance(&letters, word).map(|edits| (edits, word.to_owned())))
                });
            }
            near.sort_unstable();
            near.dedup();
            let counted = near
                .into_iter()
                .take(MOST_COMPARED)
                .filter_map(|(edits, word)| {
                    let passages = dictionary
                        .postings(&keys_of(&word, &snapshot.languages, Space::Searchable))
                        .len();
                    (passages > 0).then_some((edits, Reverse(passages), word))
                });
            best = counted.chain(best).min();
            if let Some((1, ..)) = best {
                break;
            }
        }
        Ok(best.map(|(.., word)| word))
    }
}

/// Short names differ by one letter as a matter of course: Mark and Marc, Bern and Born. Two swapped are still a slip.
fn may_be_name(typed: &Term, guess: &str) -> bool {
    let differing = typed
        .folded
        .chars()
        .zip(guess.chars())
        .filter(|(own, other)| own != other);
    let is_capitalised = typed.range.start > 0 && typed.word.starts_with(char::is_uppercase);
    is_capitalised
        && guess.len() <= 6
        && guess.len() == typed.folded.len()
        && differing.count() == 1
}

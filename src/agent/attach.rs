//! Gives citations to an answer that has none. Small models seldom write any.

use crate::{
    claims::Material,
    text::{refusal::says_nothing_found, sentences::sentences},
    trace::Run,
};

/// The answer with a citation in each sentence that a passage supports, and the numbers of those passages.
pub(super) fn attached(run: &Run, answer: &str) -> (String, Vec<usize>) {
    if !run.read_prose(answer).citations.is_empty() {
        return (answer.to_owned(), Vec::new());
    }
    let material = run.material(&[]);
    let mut text = String::new();
    let mut cited = Vec::new();
    let mut in_code = false;
    for line in answer.split_inclusive('\n') {
        let is_fence = line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
        in_code ^= is_fence;
        if in_code
            || is_fence
            || line.starts_with("    ")
            || line.trim_start().starts_with(['|', '#'])
        {
            text.push_str(line);
            continue;
        }
        for range in sentences(line) {
            let sentence = &line[range];
            let words = sentence.trim_end().trim_end_matches(['.', '!', '。', '！']);
            text.push_str(words);
            if let Some(number) = support(words, &material) {
                text.push_str(&format!(" [{number}]"));
                cited.push(number);
            }
            text.push_str(&sentence[words.len()..]);
        }
    }
    cited.sort_unstable();
    cited.dedup();
    (text, cited)
}

fn support(sentence: &str, material: &Material) -> Option<usize> {
    let is_statement = !sentence.ends_with(['?', '？', ':', '：']) && !says_nothing_found(sentence);
    material
        .support_for(sentence.trim())
        .filter(|_| is_statement)
}

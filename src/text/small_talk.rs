//! What needs no search and no tool.

use super::{
    cues::Cues,
    words::{has_cue, is_unspaced, runs, shared, terms},
};

/// Greetings, thanks and praise, with the words that go with them.
#[rustfmt::skip]
const SMALL_TALK: Cues = Cues(&[
    "hi", "hello", "hey", "thanks", "thank", "thx", "bye", "goodbye", "ok", "okay", "good", "great", "nice",
    "morning", "afternoon", "evening", "night", "very", "lot", "help", "helps", "helped", "helpful", "yes",
    "cool", "doing", "today", "again", "cheers", "perfect", "awesome", "welcome", "name", "meet",
    "brilliant", "excellent", "wonderful", "amazing", "fantastic", "lovely", "super", "wow", "really",
    "well done", "good job", "great job", "nice work", "exactly", "needed", "appreciate", "appreciated",
    "useful", "got", "re", "你好", "您好", "谢谢", "謝謝", "多谢", "感谢", "谢", "非常", "再见", "早上好",
    "下午好", "晚上好", "晚安", "好的", "明白", "懂", "嗨", "哈喽", "呀", "啦", "你是谁", "能做", "太",
    "真", "很", "棒", "厉害", "不错", "辛苦", "帮大忙", "帮助", "有用", "清楚", "完美", "赞",
]);
/// In a short message that asks nothing, one of these is enough.
#[rustfmt::skip]
const THANKS: Cues = Cues(&[
    "danke", "dank", "merci", "gracias", "obrigado", "obrigada", "grazie", "bedankt", "tack", "takk",
    "kiitos", "dziękuję", "teşekkür", "спасибо", "Спасибо", "дякую", "Дякую", "شكرا", "धन्यवाद",
    "ありがとう", "감사합니다", "고마워", "ขอบคุณ", "cảm ơn", "terima kasih", "hallo", "bonjour", "hola",
    "ciao", "こんにちは", "안녕",
]);
#[rustfmt::skip]
const WELCOMES: Cues = Cues(&[
    "welcome", "glad", "pleasure", "happy to", "thank you", "thanks", "anytime", "不客气", "不用谢",
    "很高兴", "过奖", "谢谢", "gern", "gerne", "freut", "de rien", "plaisir", "de nada", "alegra", "prego",
    "どういたしまして", "ожалуйста",
]);
const WRITING_TASKS: &str = "translate|rewrite|reword|rephrase|proofread|write|draft|joke|poem|shorter|simpler|repeat|翻译|改写|润色|写一|笑话|简短|再说";
const MOST_WORDS: usize = 6;

/// Whether it is a greeting, thanks or the like, and nothing more.
pub fn is_small_talk(question: &str) -> bool {
    let mut rest = question.to_owned();
    let cues = SMALL_TALK.find(question);
    for cue in &cues {
        rest.replace_range(cue.clone(), &" ".repeat(cue.len()));
    }
    let is_polite = !cues.is_empty() || has_cue(question, "you");
    let is_brief_thanks = THANKS.are_in(question)
        && !asks(question)
        && runs(question).len() <= MOST_WORDS
        && question.chars().count() <= 48;
    (is_polite && terms(&rest).is_empty()) || is_brief_thanks
}

fn asks(text: &str) -> bool {
    text.contains(['?', '？', '؟', '吗', '呢'])
        || Cues(&[
            "what", "how", "when", "where", "who", "why", "tell", "多少", "什么", "怎么", "哪",
        ])
        .begins(text)
}

/// Whether a message asked nothing and its reply told nothing, in any language.
pub fn is_courteous_exchange(message: &str, reply: &str) -> bool {
    let most_chars = if reply.contains(is_unspaced) { 60 } else { 200 };
    let is_brief =
        reply.chars().count() <= most_chars && !reply.contains(|next: char| next.is_ascii_digit());
    // A reply that informs takes up the words that it was asked about.
    let is_warm = reply.contains(['!', '！']) && shared(&terms(message), &terms(reply)) == 0;
    !asks(message) && is_brief && (is_warm || WELCOMES.are_in(reply))
}

/// Whether the model is asked to produce a text, whose words are then not its own account.
pub fn is_writing_task(question: &str) -> bool {
    has_cue(question, WRITING_TASKS)
}

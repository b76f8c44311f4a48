//! Equations on one line, as people type them: `3/8`, `2^5`, `√(x+1)`. Web pages have MathML, and Office its own markup.

use super::{
    inline::{self, BREAK, Position, grouped},
    symbols,
    tree::Node,
};

pub fn fraction(above: &str, below: &str) -> String {
    // The first mark parts it from the whole number of 1½.
    format!("{BREAK}{}/{}{BREAK}", grouped(above), grouped(below))
}

/// Two storeys with no bar, as in a binomial coefficient.
fn stacked(above: &str, below: &str) -> String {
    format!("{above}; {below}")
}

fn with_scripts(base: String, lower: &str, upper: &str) -> String {
    let mut out = base.trim_end().trim_end_matches(BREAK).to_owned();
    if out.contains(['/', '+', '−', '-', '^']) && !out.ends_with([')', ']']) {
        out = grouped(&out);
    }
    for (script, position) in [(lower, Position::Lowered), (upper, Position::Raised)] {
        let sign = if position == Position::Raised {
            '^'
        } else {
            '_'
        };
        let written = match script.contains(char::is_alphanumeric) || script.is_empty() {
            true => inline::shifted(&out, script.trim(), position),
            false if script.contains(['′', '″', '°', '*', '∗']) => script.to_owned(),
            false => format!("{sign}{}", grouped(script)),
        };
        out.push_str(&written);
    }
    out
}

fn root(degree: &str, content: &str) -> String {
    match degree.trim() {
        "" | "2" => format!("√{}{BREAK}", grouped(content)),
        degree => format!("{}^(1/{})", grouped(content), grouped(degree)),
    }
}

pub fn from_mathml(node: &Node) -> String {
    let elements = node
        .children
        .iter()
        .filter(|child| !child.name.is_empty() || !child.text.trim().is_empty());
    let parts: Vec<_> = elements.map(from_mathml).collect();
    let part = |at: usize| parts.get(at).cloned().unwrap_or_default();
    // In a web page a name keeps its prefix.
    match node.name.rsplit(':').next().unwrap_or_default() {
        "annotation" | "annotation-xml" | "mphantom" => String::new(),
        "mi" | "mn" | "mo" => {
            // These stand for an application or a product, and are not seen.
            node.all_text().trim().replace(
                ['\u{2061}', '\u{2062}', '\u{2063}', '\u{2064}'],
                &BREAK.to_string(),
            )
        }
        "mtext" | "ms" => node.all_text(),
        "mspace" => " ".into(),
        "mfrac"
            if node
                .attribute("linethickness")
                .is_some_and(|line| line.trim_end_matches(char::is_alphabetic) == "0") =>
        {
            stacked(&part(0), &part(1))
        }
        "mfrac" => fraction(&part(0), &part(1)),
        "msup" => with_scripts(part(0), "", &part(1)),
        "mover" | "munder"
            if !part(1).contains(char::is_alphanumeric) && part(1).chars().count() == 1 =>
        {
            part(0) + &part(1)
        }
        "mover" => with_scripts(part(0), "", &part(1)),
        "msub" | "munder" => with_scripts(part(0), &part(1), ""),
        "msubsup" | "munderover" | "mmultiscripts" if parts.len() <= 3 => {
            with_scripts(part(0), &part(1), &part(2))
        }
        "mmultiscripts" => parts.join(" "),
        "msqrt" => root("", &parts.concat()),
        "mroot" => root(&part(1), &part(0)),
        "mfenced" => format!(
            "{}{}{}",
            node.attribute("open").unwrap_or("("),
            parts.join(", "),
            node.attribute("close").unwrap_or(")")
        ),
        "mtr" | "mlabeledtr" => parts.join(" "),
        "mtable" => parts.join("; "),
        _ if parts.is_empty() => node.all_text().trim().to_owned(),
        _ => parts.concat(),
    }
}

pub fn from_office(node: &Node) -> String {
    let part = |name| node.at(&[name]).map(from_office).unwrap_or_default();
    let all = |name| node.named(name).map(from_office).collect::<Vec<_>>();
    let setting = |name| {
        node.at(&[&format!("{}Pr", node.name), name])?
            .attribute("val")
    };
    match &*node.name {
        "t" => node.all_text(),
        "sym" => super::office::symbol(node),
        "del" | "moveFrom" => String::new(),
        name if name.ends_with("Pr") => String::new(),
        "f" if setting("type") == Some("noBar") => stacked(&part("num"), &part("den")),
        "f" => fraction(&part("num"), &part("den")),
        "sSup" | "sSub" | "sSubSup" => with_scripts(part("e"), &part("sub"), &part("sup")),
        "sPre" => with_scripts(String::new(), &part("sub"), &part("sup")) + &part("e"),
        "limLow" => with_scripts(part("e"), &part("lim"), ""),
        "limUpp" => with_scripts(part("e"), "", &part("lim")),
        "rad" => root(&part("deg"), &part("e")),
        "nary" => {
            let sign = symbols::in_font(None, setting("chr").unwrap_or("∫"));
            format!(
                "{} {}",
                with_scripts(sign, &part("sub"), &part("sup")),
                part("e")
            )
        }
        "d" => format!(
            "{}{}{}",
            setting("begChr").unwrap_or("("),
            all("e").join(setting("sepChr").unwrap_or("|")),
            setting("endChr").unwrap_or(")")
        ),
        "func" => format!("{}{BREAK}{}", part("fName"), part("e")),
        "acc" => part("e") + setting("chr").unwrap_or("\u{302}"),
        "bar" => part("e") + "\u{305}",
        "mr" => all("e").join(" "),
        "m" => all("mr").join("; "),
        "eqArr" => all("e").join("; "),
        "oMathPara" => all("oMath").join("\n"),
        _ => node.children.iter().map(from_office).collect(),
    }
}

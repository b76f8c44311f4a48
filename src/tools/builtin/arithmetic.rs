//! The calculator: a small parser of our own, so that a mistake can be named precisely and nothing else can run.

use crate::base::{
    limits::NESTING,
    phrase::{Phrase, shortened},
};

type Outcome = Result<f64, Phrase>;

pub fn evaluate(expression: &str) -> Outcome {
    let plain: String = expression
        .chars()
        .map(plain_form)
        .collect::<String>()
        .replace("**", "^");
    let mut parser = Parser {
        rest: plain.trim_end().trim_end_matches('='),
        depth: 0,
    };
    let value = parser.sum()?;
    if !parser.rest.trim().is_empty() {
        return Err(parser.unexpected());
    }
    if !value.is_finite() {
        return Err(phrase!(
            "The result is not a finite number: something is divided by zero, too large or out of range."
        ));
    }
    // Rounding to the digits that a double really has makes 0.1 + 0.2 come out as 0.3.
    Ok(if value.fract() == 0.0 {
        value
    } else {
        format!("{value:.14e}").parse().unwrap_or(value)
    })
}

fn plain_form(character: char) -> char {
    match character {
        '×' | '·' => '*',
        '÷' => '/',
        '−' | '–' => '-',
        '！'..='～' => char::from_u32(character as u32 - 0xFEE0).unwrap_or(character),
        _ => character.to_ascii_lowercase(),
    }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn take(&mut self, signs: &str) -> Option<char> {
        self.rest = self.rest.trim_start();
        let sign = self
            .rest
            .chars()
            .next()
            .filter(|&next| signs.contains(next))?;
        self.rest = &self.rest[1..];
        Some(sign)
    }

    fn take_while(&mut self, belongs: fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(
            self.rest
                .find(|next| !belongs(next))
                .unwrap_or(self.rest.len()),
        );
        taken
    }

    fn unexpected(&self) -> Phrase {
        match self.rest.trim() {
            "" => phrase!("The expression ends too soon."),
            rest => phrase!(
                "The expression makes no sense from “{rest}”.",
                rest = shortened(rest, 20)
            ),
        }
    }

    fn sum(&mut self) -> Outcome {
        let mut value = self.product()?;
        while let Some(sign) = self.take("+-") {
            value += self.product()? * if sign == '+' { 1.0 } else { -1.0 };
        }
        Ok(value)
    }

    fn product(&mut self) -> Outcome {
        let mut value = self.signed()?;
        while let Some(sign) = self.take("*/%") {
            match (sign, self.signed()?) {
                ('*', factor) => value *= factor,
                ('/', divisor) => value /= divisor,
                (_, divisor) => value %= divisor,
            }
        }
        Ok(value)
    }

    fn signed(&mut self) -> Outcome {
        self.depth += 1;
        if self.depth > NESTING {
            return Err(phrase!(
                "The expression is nested more than {limit} levels deep.",
                limit = NESTING
            ));
        }
        let value = match self.take("+-") {
            Some(sign) => self.signed()? * if sign == '+' { 1.0 } else { -1.0 },
            None => {
                let base = self.atom()?;
                if self.take("^").is_some() {
                    base.powf(self.signed()?)
                } else {
                    base
                }
            }
        };
        self.depth -= 1;
        Ok(value)
    }

    fn atom(&mut self) -> Outcome {
        if self.take("(").is_some() {
            let value = self.sum()?;
            return self
                .take(")")
                .map(|_| value)
                .ok_or_else(|| self.unexpected());
        }
        match self.rest.chars().next() {
            Some('a'..='z') => self.named(),
            _ => self.number(),
        }
    }

    fn number(&mut self) -> Outcome {
        let start = self.rest;
        self.take_while(|next| next.is_ascii_digit() || next == '.');
        if let Some(exponent) = self.rest.strip_prefix('e') {
            self.rest = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
            self.take_while(|next| next.is_ascii_digit());
        }
        start[..start.len() - self.rest.len()].parse().map_err(|_| {
            Parser {
                rest: start,
                depth: 0,
            }
            .unexpected()
        })
    }

    fn named(&mut self) -> Outcome {
        let name = self.take_while(|next| next.is_ascii_alphanumeric());
        let mut arguments = Vec::new();
        if self.take("(").is_some() {
            arguments.push(self.sum()?);
            while self.take(",").is_some() {
                arguments.push(self.sum()?);
            }
            self.take(")").ok_or_else(|| self.unexpected())?;
        }
        Ok(match (name, &arguments[..]) {
            ("pi", []) => std::f64::consts::PI,
            ("e", []) => std::f64::consts::E,
            ("sqrt", [x]) => x.sqrt(),
            ("abs", [x]) => x.abs(),
            ("round", [x]) => x.round(),
            ("round", [x, places]) => (x * 10_f64.powf(*places)).round() / 10_f64.powf(*places),
            ("floor", [x]) => x.floor(),
            ("ceil", [x]) => x.ceil(),
            ("ln", [x]) => x.ln(),
            ("log" | "log10", [x]) => x.log10(),
            ("exp", [x]) => x.exp(),
            ("sin", [x]) => x.sin(),
            ("cos", [x]) => x.cos(),
            ("tan", [x]) => x.tan(),
            ("min", [first, rest @ ..]) => rest.iter().copied().fold(*first, f64::min),
            ("max", [first, rest @ ..]) => rest.iter().copied().fold(*first, f64::max),
            _ => {
                let name = shortened(name, 20);
                let count = arguments.len();
                return Err(phrase!(
                    "The calculator has no “{name}” that takes {count|argument|arguments}.",
                    name = name,
                    count = count
                ));
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::evaluate;

    #[test]
    fn follows_the_usual_precedence() {
        for (expression, value) in [
            ("2 + 3 * 4", 14.0),
            ("-2^2", -4.0),
            ("2^3^2", 512.0),
            ("2 ** -1", 0.5),
            ("0.1 + 0.2", 0.3),
            ("（１２＋６）÷４＝", 4.5),
            ("max(1, 2e3, 7 % 4)", 2000.0),
            ("round(10 / 3, 2)", 3.33),
        ] {
            assert_eq!(evaluate(expression), Ok(value), "{expression}");
        }
    }

    #[test]
    fn names_what_is_wrong() {
        for (expression, part) in [
            ("1/0", "finite"),
            ("2 +", "too soon"),
            ("1,5", "“,5”"),
            ("foo(1)", "“foo”"),
            (&"(".repeat(9999), "nested"),
        ] {
            assert!(
                evaluate(expression).unwrap_err().to_string().contains(part),
                "{expression}"
            );
        }
    }
}

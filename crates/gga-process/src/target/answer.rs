//! The one place that reads what wrappers print.

use serde_json::Value;

use crate::Exit;

/// The prefixes that ParamILS, SMAC 2 and SMAC3 know, up to the colon.
const RESULT: &str = r"(?i-u)result\s+(?:for|of)\s+(?:paramils|smac|hal|this\s+wrapper|(?:this\s+)?algorithm\s+run)\s*:\s*";

/// How a wrapper says what became of its run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    /// `Result of this algorithm run: SAT, time, length, quality, seed`, or AClib2's JSON.
    Smac,
    /// The same line, with the run length as the value.
    RunLength,
    /// `cost` or `cost time`, and nothing else.
    Irace,
    /// `GGA SUCCESS cost`.
    Pydgga,
}

/// A wrapper's word for how its run went.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Word {
    Sat,
    Unsat,
    Success,
    Timeout,
    OutOfMemory,
    Wrong,
    Abort,
    Crashed,
}

/// What a wrapper has said.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Answer {
    pub word: Word,
    pub seconds: Option<f64>,
    pub value: Option<f64>,
    /// As it was printed, for messages.
    pub text: String,
}

impl Protocol {
    /// Its name in journals.
    pub fn name(self) -> &'static str {
        ["smac", "runlength", "irace", "pydgga"][self as usize]
    }

    pub(super) fn patterns(self) -> Vec<String> {
        match self {
            // Some wrappers print both forms.
            Self::Smac | Self::RunLength => {
                vec![format!(r"{RESULT}(\{{.*)"), format!(r"{RESULT}([^{{\s].*)")]
            }
            Self::Irace => Vec::new(),
            Self::Pydgga => vec![r"(?-u)^\s*GGA\s+([A-Z_]+(?:\s+\S+)?)\s*$".into()],
        }
    }

    /// The answer of a process, or why it has none.
    pub(super) fn read(self, exit: &Exit) -> Result<Answer, String> {
        let found = |index: usize| exit.matches.get(index).and_then(Option::as_deref);
        let missing = |example| format!("it printed no line like `{example}`");
        let (text, parse): (_, fn(&str) -> Option<Answer>) = match (self, found(0), found(1)) {
            (Self::Smac, Some(text), _) => (text, json),
            (Self::Smac, None, Some(text)) => (text, |text| classic(text, 3)),
            (Self::RunLength, _, Some(text)) => (text, |text| classic(text, 2)),
            (Self::Smac | Self::RunLength, ..) => {
                return Err(missing("Result of this algorithm run: SAT, 1.5, 0, 0, 1"));
            }
            (Self::Irace, ..) if exit.stdout_tail.trim().is_empty() => (&exit.stderr_tail, irace),
            (Self::Irace, ..) => (&exit.stdout_tail, irace),
            (Self::Pydgga, Some(text), _) => (text, pydgga),
            (Self::Pydgga, ..) => return Err(missing("GGA SUCCESS 1.5")),
        };
        parse(text.trim()).ok_or_else(|| match self {
            Self::Irace => "its output is not just `cost` or `cost time`".into(),
            _ => format!("its result `{text:.100}` cannot be read"),
        })
    }
}

fn classic(text: &str, value_at: usize) -> Option<Answer> {
    let fields: Vec<&str> = text.split(',').collect();
    Some(Answer {
        word: word(fields[0])?,
        seconds: fields.get(1).copied().and_then(number),
        value: fields.get(value_at).copied().and_then(number),
        text: text.into(),
    })
}

fn json(text: &str) -> Option<Answer> {
    // Python writes these two into JSON, which has no such numbers.
    let standard = text.replace("-Infinity", "null").replace("Infinity", "null");
    let fields: Value = serde_json::from_str(&standard.replace("NaN", "null")).ok()?;
    let figure = |key: &str| fields[key].as_f64().or_else(|| number(fields[key].as_str()?));
    Some(Answer {
        word: word(fields["status"].as_str()?)?,
        seconds: figure("runtime"),
        value: figure("cost"),
        text: text.into(),
    })
}

fn irace(text: &str) -> Option<Answer> {
    let numbers = text.split_whitespace().map(|word| word.parse().ok());
    let (cost, seconds) = match *numbers.collect::<Option<Vec<f64>>>()?.as_slice() {
        [cost] => (cost, None),
        [cost, seconds] => (cost, Some(seconds).filter(|seconds| seconds.is_finite())),
        _ => return None,
    };
    let word = if cost.is_finite() { Word::Success } else { Word::Crashed };
    Some(Answer { word, seconds, value: cost.is_finite().then_some(cost), text: text.into() })
}

fn pydgga(text: &str) -> Option<Answer> {
    let mut words = text.split_whitespace();
    let word = word(words.next()?)?;
    Some(Answer { word, seconds: None, value: words.next().and_then(number), text: text.into() })
}

fn word(text: &str) -> Option<Word> {
    Some(match text.trim().to_uppercase().as_str() {
        "SAT" | "SATISFIABLE" => Word::Sat,
        "UNSAT" | "UNSATISFIABLE" => Word::Unsat,
        "SUCCESS" => Word::Success,
        "TIMEOUT" => Word::Timeout,
        "MEMOUT" => Word::OutOfMemory,
        "WRONG" | "WRONG ANSWER" => Word::Wrong,
        "ABORT" => Word::Abort,
        "CRASHED" | "KILLED" => Word::Crashed,
        _ => return None,
    })
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

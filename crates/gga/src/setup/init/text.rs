//! The words of a drafted scenario.

use gga_scenario::yaml_scalar;

use super::candidate::{Candidate, Candidates, Reason};
use super::example::{Example, USUAL_FOLDERS};

const USUAL_FLAG: &str = "--{name}={value}";
const LONGEST_DESCRIPTION: usize = 90;
const NAMES_IN_A_LINE: usize = 6;
const REASONS: [(Reason, &str); 5] = [
    (Reason::Output, "These seem to change only what is printed or written"),
    (Reason::Limit, "These seem to set limits or resources; a solver that gives up looks fast"),
    (Reason::Correctness, "These may bear on whether the answer is right or is checked"),
    (Reason::Fixed, "These are set in the command"),
    (Reason::NoRange, "For these, the help does not show which values are worth trying"),
];

pub(super) struct Draft<'a> {
    pub example: &'a Example,
    pub candidates: &'a Candidates,
    /// Where the solver runs, if that is not the scenario's folder.
    pub directory: Option<String>,
    /// Such a solver exits with 0 when it has no answer.
    pub is_sat_solver: bool,
}

impl Draft<'_> {
    pub fn text(&self) -> String {
        let command = command(&self.example.with(self.candidates.seed.clone()));
        let flag = self.candidates.usual_flag().unwrap_or(USUAL_FLAG.into());
        let directory =
            self.directory.as_ref().map(|path| format!("directory: {}\n", yaml_scalar(path)));
        let directory = directory.unwrap_or_default();
        let instances = yaml_scalar(self.example.instances.as_deref().unwrap_or(USUAL_FOLDERS[0]));
        let codes = if self.is_sat_solver { "10, 20" } else { "0, 10, 20" };
        let (parameters, left_out) = (self.parameters(&flag), self.left_out());
        format!(
            r"# A scenario for gga. Try it with `gga check`, then run `gga tune`.

# How the solver is called, and how each parameter is written in {{params}}.
command: {command}
flag: {flag}
{directory}
# A folder, a glob or a list file. Without test instances, some are set aside to judge the result.
instances: {instances}
# test_instances: test

# How a run shows success. If the solver exits with 0 even when it fails, name a line that it
# prints on success instead: {{pattern: 'Optimal solution found'}}
solved: {{exit_codes: [{codes}]}}

# Where the answer is, so that a configuration that is fast but wrong is disqualified. Exit codes
# 10 and 20 are compared without this.
# answer: {{pattern: 'Objective value: +(\S+)'}}

# What is better: less CPU time, or a number in the output, as in {{minimize: 'cost: (\S+)'}}
objective: runtime

# The time after which a run has failed, and the time for the whole tuning.
cutoff: 10s
budget: {{time: 10m}}

{parameters}{left_out}"
        )
    }

    fn parameters(&self, flag: &str) -> String {
        let Candidates { starters, others, .. } = self.candidates;
        let lines = |candidates: &[Candidate], mark: &str| -> String {
            candidates.iter().map(|own| format!("  {mark}{}\n", line(own, flag))).collect()
        };
        // The reader quotes the line of a mistake, so an empty list explains itself.
        match (lines(starters, "").as_str(), lines(others, "# ").as_str()) {
            ("", "") => "parameters:  # none is listed yet: write the solver's own, like these\n  \
                 # decay: {real: [0.5, 0.999], default: 0.95}\n  \
                 # restarts: {integer: [10, 1000], log: true, default: 100}\n  \
                 # mode: {categorical: [fast, careful], default: fast}\n  \
                 # simplify: {switch: [--simplify, --no-simplify], default: true}\n"
                .into(),
            ("", off) => format!(
                "# Drafted from the solver's help. Switch on only what cannot change the answer.\n\
                 parameters:  # none is switched on yet: remove the # before those to tune\n{off}"
            ),
            (on, off) => format!(
                "# Drafted from the solver's help, with ranges around the defaults.\n\
                 parameters:\n{on}{}{off}",
                if off.is_empty() {
                    ""
                } else {
                    "\n  # To tune one of these too, remove its #. Make sure that it cannot change the answer.\n"
                }
            ),
        }
    }

    fn left_out(&self) -> String {
        let paragraph = |(reason, words): (Reason, &str)| {
            let own = self.candidates.left_out.iter().filter(|(own, _)| *own == reason);
            let names: Vec<&str> = own.map(|(_, name)| name.as_str()).collect();
            let lines = names.chunks(NAMES_IN_A_LINE).map(|few| format!("#   {}\n", few.join(" ")));
            (!names.is_empty())
                .then(|| format!("\n# Not offered. {words}:\n{}", lines.collect::<String>()))
        };
        REASONS.into_iter().filter_map(paragraph).collect()
    }
}

fn line(Candidate { entry, declaration }: &Candidate, usual_flag: &str) -> String {
    let flag = entry.flag().filter(|own| own != usual_flag).map(|own| format!(", flag: '{own}'"));
    // The reader counts open brackets even in comments, and a cut may leave some.
    let tame = |c| match c {
        '[' | '{' => '(',
        ']' | '}' => ')',
        _ if c.is_ascii_graphic() || c.is_alphanumeric() => c,
        _ => ' ',
    };
    let comment: String = entry.description.chars().map(tame).take(LONGEST_DESCRIPTION).collect();
    let mark = if comment.is_empty() { "" } else { "  # " };
    format!("{}: {{{declaration}{}}}{mark}{comment}", entry.name, flag.unwrap_or_default())
}

/// One line where splitting gives the words back, and otherwise a list.
fn command(words: &[String]) -> String {
    let is_plain = |word: &String| {
        !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_=+./,{}".contains(c))
    };
    if words.iter().all(is_plain) {
        words.join(" ")
    } else {
        format!("[{}]", words.iter().map(|word| yaml_scalar(word)).collect::<Vec<_>>().join(", "))
    }
}

//! Runs as CSV.

use std::collections::HashMap;
use std::io::{self, Write};

use gga_race::Status;

use crate::stream::{names, value_of};
use crate::words::visible;
use crate::{Stream, Tuning};

impl Tuning {
    /// Writes a row for each run, with a column for each parameter.
    pub fn write_csv(&self, to: impl Write) -> io::Result<()> {
        let parameters = self.space.parameters();
        let columns =
            "run configuration instance seed held_out status seconds cap value answer detail";
        let mut numbers = HashMap::new();
        let rows = self.runs.iter().zip(1_u64..).map(|(run, number)| {
            let (job, outcome, next) = (&run.job, &run.outcome, numbers.len());
            let own = [
                number.to_string(),
                numbers.entry(&job.configuration).or_insert(next).to_string(),
                text(self.instance(job.case.instance)),
                job.case.seed.to_string(),
                job.case.held_out.to_string(),
                status_name(outcome.status).replace(' ', "_"),
                outcome.seconds.to_string(),
                job.cap.to_string(),
                optional(outcome.value),
                optional(outcome.answer.as_ref().map(|answer| &answer.text)),
                optional(outcome.detail.as_deref()),
            ];
            let genes = parameters.iter().zip(job.configuration.genes());
            let values = genes.map(|(p, gene)| optional(gene.map(|gene| p.domain.value(gene))));
            own.into_iter().chain(values).collect()
        });
        write(to, columns, parameters.iter().map(|parameter| parameter.name.as_str()), rows)
    }
}

impl Stream {
    /// Writes a row for each instance, with a column for each of the winner's parameters.
    pub fn write_csv(&self, to: impl Write) -> io::Result<()> {
        let names = names(self.answers.iter().filter_map(|answer| answer.winner.as_ref()));
        let rows = self.answers.iter().map(|answer| {
            let winner = answer.racers.iter().find(|racer| &*racer.result == "won");
            let own = [
                answer.number.to_string(),
                text(&answer.instance),
                optional(answer.seed),
                text(&answer.status),
                answer.seconds.to_string(),
                optional(answer.value),
                optional(winner.map(|racer| &racer.role)),
            ];
            let value =
                |name: &&str| optional(answer.winner.as_ref().and_then(|w| value_of(w, name)));
            own.into_iter().chain(names.iter().map(value)).collect()
        });
        write(to, "number instance seed status seconds value winner", names.iter().copied(), rows)
    }
}

pub(crate) fn status_name(status: Status) -> &'static str {
    match status {
        Status::Solved => "solved",
        Status::Capped => "capped",
        Status::TimedOut => "timed out",
        Status::OutOfMemory => "out of memory",
        Status::Crashed => "crashed",
        Status::Wrong => "wrong",
    }
}

fn write<'a>(
    to: impl Write,
    columns: &str,
    parameters: impl Iterator<Item = &'a str>,
    rows: impl Iterator<Item = Vec<String>>,
) -> io::Result<()> {
    // The prefix keeps a parameter called `seed` apart from the run's.
    let parameters = parameters.map(|name| text(&format!("param_{name}")));
    let head = columns.split(' ').map(String::from).chain(parameters).collect();
    let mut writer = csv::Writer::from_writer(to);
    for row in std::iter::once(head).chain(rows) {
        writer.write_record(row).map_err(|error| match error.kind() {
            csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
            _ => error.into(),
        })?;
    }
    writer.flush()
}

fn optional(value: Option<impl ToString>) -> String {
    value.map_or(String::new(), |value| text(&value.to_string()))
}

/// An apostrophe goes before what a spreadsheet would take for a formula.
fn text(cell: &str) -> String {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@'])
        && !cell.parse().is_ok_and(f64::is_finite);
    if is_formula { format!("'{}", visible(cell)) } else { visible(cell) }
}

//! `gga saps`: the demo's solver, with the manners of a SAT solver.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, value_parser};
use gga_demo::saps::{SETTINGS, solve};

use crate::terminal;

const SATISFIABLE: u8 = 10;

#[derive(Args)]
pub struct Arguments {
    /// A formula in DIMACS format
    instance: PathBuf,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    settings: Values,
}

pub fn run(Arguments { instance, seed, settings }: Arguments) -> anyhow::Result<ExitCode> {
    let context = || instance.display().to_string();
    let cnf =
        std::fs::read_to_string(&instance).with_context(context)?.parse().with_context(context)?;
    let search = solve(&cnf, settings.0, seed, u64::MAX);
    let model = search.model.context("the formula has no model")?;
    let literals = (1..)
        .zip(model)
        .map(|(variable, value)| format!("{} ", if value { variable } else { -variable }));
    terminal::print(&format!(
        "c steps {}\ns SATISFIABLE\nv {}0\n",
        search.steps,
        literals.collect::<String>()
    ))?;
    Ok(ExitCode::from(SATISFIABLE))
}

/// An option for each row of the solver's own table.
struct Values([f64; SETTINGS.len()]);

impl Args for Values {
    fn augment_args(command: Command) -> Command {
        command.args(SETTINGS.map(|setting| {
            let help = format!("{} [default: {}]", setting.help, setting.default);
            Arg::new(setting.name).long(setting.name).value_parser(value_parser!(f64)).help(help)
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Values {
    fn from_arg_matches(given: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(SETTINGS.map(|setting| *given.get_one(setting.name).unwrap_or(&setting.default))))
    }

    fn update_from_arg_matches(&mut self, given: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(given).map(|values| *self = values)
    }
}

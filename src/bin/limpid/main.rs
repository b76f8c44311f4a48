//! The `limpid` command.

mod hub;
mod model;
mod output;

use clap::{Parser, Subcommand};
use output::{Outcome, Output};
use std::process::ExitCode;

/// Prepares, publishes and checks Limpid knowledge bases.
#[derive(Parser)]
#[command(name = "limpid", version, after_help = output::EXIT_CODES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Write an embedding model at int8, in parts that any static host accepts
    Model(model::Options),
}

fn main() -> ExitCode {
    let Arguments { command, json } = Arguments::parse();
    let output = Output { json };
    let outcome: Outcome = match command {
        Command::Model(options) => model::run(&options, output),
    };
    output.finish(outcome)
}

//! The `limpid` command.

mod assets;
mod build;
mod config;
mod disk;
mod expected;
mod folder;
mod hub;
mod model;
mod output;
mod pages;
mod pdf;
mod push;
mod questions;
mod remarks;
mod search;
mod searcher;
mod serve;
mod site;
mod source;

use clap::{Parser, Subcommand};
use futures::executor::block_on;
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
    /// Turn a folder of documents, or a pack, into a site for any static host
    Build(build::Options),
    /// Serve a site to this computer only
    Serve(serve::Options),
    /// Print the passages that match a query, or the cause of none
    Search(search::Options),
    /// Put a set of questions to the built-in model, and fail if one misses
    Check(questions::Options),
    /// Upload the passages to a search service, creating the index if it is absent
    Push(push::Options),
    /// Write an embedding model at int8, in parts that any static host accepts
    Model(model::Options),
}

fn main() -> ExitCode {
    let Arguments { command, json } = Arguments::parse();
    let output = Output { json };
    let outcome: Outcome = match command {
        Command::Build(options) => block_on(build::run(&options, output)),
        Command::Serve(options) => serve::run(&options, output),
        Command::Search(options) => block_on(search::run(&options, output)),
        Command::Check(options) => block_on(questions::run(&options, output)),
        Command::Push(options) => block_on(push::run(&options, output)),
        Command::Model(options) => model::run(&options, output),
    };
    output.finish(outcome)
}

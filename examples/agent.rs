//! An agent with one tool of its own: `cargo run --example agent [BASE_URL MODEL]`.
//!
//! Without a server, the simulated model answers.

use limpid::{Agent, ChatModel, Problem, Tool};

/// Gives the time of the next ferry to a port.
#[derive(serde::Deserialize, schemars::JsonSchema)]
struct NextFerry {
    /// The port to sail to.
    port: String,
}

fn main() -> Result<(), Problem> {
    let next_ferry = Tool::new("next_ferry", async |NextFerry { port }| {
        match port.as_str() {
            "Bergen" => Ok("12:40"),
            _ => Err(format!("No ferry sails to {port}.")),
        }
    });
    let model = match &std::env::args().collect::<Vec<_>>()[..] {
        [_, base_url, model] => {
            ChatModel::server(base_url, model, std::env::var("API_KEY").ok().as_deref())
        }
        _ => ChatModel::simulated(),
    };
    let agent = Agent::new(model).tool(next_ferry);

    let answer = futures::executor::block_on(agent.ask("When is the next ferry to Bergen?"))?;
    println!("{}", answer.text);
    for warning in answer.warnings {
        eprintln!("{}: {warning}", warning.code);
    }
    Ok(())
}

//! Runs histories and workloads on whichever Loro it is linked with.
//!
//! With `--cfg model` that is the unpatched crate, and `model.rs` stands in for the feature.

#[cfg_attr(model, path = "model.rs")]
#[cfg_attr(not(model), path = "feature.rs")]
mod children;
mod contents;
#[cfg(not(model))]
mod contracts;
mod edits;
mod ensured;
mod exports;
mod handles;
mod mirror;
#[cfg(not(model))]
mod parents;
mod plan;
mod replica;
mod step;
mod tags;
mod transfers;
#[cfg(not(model))]
mod undo_contracts;
mod versions;
mod views;
mod workloads;
mod world;

use std::io::stdin;

/// What a step shows, or why the history cannot go on.
type Outcome<T = String> = Result<T, Box<dyn std::error::Error>>;

fn main() {
    // A panic may leave Loro's locks held, so nothing more runs in this process.
    std::panic::set_hook(Box::new(|panic| {
        println!("! {}", panic.to_string().replace('\n', " "));
        std::process::exit(101);
    }));
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["histories"] => run_histories(),
        #[cfg(not(model))]
        ["contract", name, seed] => contracts::run(name, seed.parse().unwrap()),
        ["workload", name, size] => println!("{}", workloads::run(name, size.parse().unwrap())),
        _ => panic!("usage: histories | contract NAME SEED | workload NAME SIZE"),
    }
}

/// Prints a line for each step, and `end` for each `end`. A line that starts with `!` tells of a
/// fault, and is its history's last.
fn run_histories() {
    let lines: Vec<_> = stdin().lines().map(Result::unwrap).collect();
    for history in lines.split_inclusive(|line| line == "end") {
        let steps = &history[..history.len() - 1];
        let mut world = world::World::new(plan::Plan::of(steps));
        for step in steps {
            match world.run(&mut step::Words::new(step)) {
                Ok(shown) => println!("= {shown}"),
                Err(fault) => {
                    println!("! {}", fault.to_string().replace('\n', " "));
                    break;
                }
            }
        }
        // Dropping a document that is broken may panic, which must count for this history.
        drop(world);
        println!("end");
    }
}

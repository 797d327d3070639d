//! Our comgr library beside AMD's, through the same C calls.

use super::{
    chart,
    client::Client,
    corpus::{Case, Class},
};
use crate::measure::{geometric_mean, medians, milliseconds};
use std::time::Instant;
use wavesmith_testkit::{Scratch, executable};

/// Warm compiles: from one thread, from two, and from the result cache.
pub fn warm() {
    let cache = Scratch::new();
    println!(
        "| Kernel | comgr 3, ms | Wavesmith, ms | Ratio | Ratio to comgr 2.8 | Ratio, two threads | Cache hit, ms | Ratio |\n|---|--:|--:|--:|--:|--:|--:|--:|"
    );
    let mut classes = Vec::new();
    for class in Class::ALL {
        let mut clients = [
            Client::amd(),
            Client::ours(&cache.path(""), false),
            Client::ours(&cache.path(""), true),
            Client::older_amd(),
        ];
        let ratios: Vec<_> = class.cases().iter().map(|case| warm_ratios(case, &mut clients)).collect();
        classes.push((class, ratios, clients[0].peak_memory().0, clients[1].peak_memory()));
    }

    println!(
        "\n| Class | comgr 3, ms | Wavesmith, ms | Ratio | Lowest | To comgr 2.8 | Two threads | Cache hit | comgr, MB | Our client, MB | Our worker, MB |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|"
    );
    let means = |ratios: &[Ratios]| {
        let lowest = ratios.iter().map(|ratios| ratios.warm).fold(f64::MAX, f64::min);
        let two_threads: Option<Vec<_>> = ratios.iter().map(|ratios| ratios.two_threads).collect();
        format!(
            "{:.0} | {:.1} | {:.1} | {lowest:.1} | {:.1} | {} | {:.0}",
            geometric_mean(ratios.iter().map(|ratios| ratios.own_milliseconds * ratios.warm)),
            geometric_mean(ratios.iter().map(|ratios| ratios.own_milliseconds)),
            geometric_mean(ratios.iter().map(|ratios| ratios.warm)),
            geometric_mean(ratios.iter().map(|ratios| ratios.to_older)),
            shown(two_threads.map(geometric_mean)),
            geometric_mean(ratios.iter().map(|ratios| ratios.hit)),
        )
    };
    for (class, ratios, theirs, (client, worker)) in &classes {
        println!("| {} | {} | {theirs} | {client} | {worker} |", class.title(), means(ratios));
    }
    let (small, large) = classes.split_at(Class::SMALL.len());
    for (title, classes) in [("All small kernels", small), ("Application files and huge kernels", large)] {
        let ratios: Vec<_> = classes.iter().flat_map(|(_, ratios, ..)| ratios.clone()).collect();
        println!("| **{title}** | {} | | | |", means(&ratios));
    }

    let bars = classes
        .iter()
        .map(|(class, ratios, ..)| (class.title(), geometric_mean(ratios.iter().map(|ratios| ratios.warm))));
    let path = executable().with_file_name("speed.svg");
    std::fs::write(
        &path,
        chart::bars("Times as fast as AMD's comgr 3, with no result cache", &bars.collect::<Vec<_>>()),
    )
    .unwrap();
    println!("\nThe chart is in {}.", path.display());
}

#[derive(Clone, Copy)]
struct Ratios {
    own_milliseconds: f64,
    warm: f64,
    to_older: f64,
    two_threads: Option<f64>,
    hit: f64,
}

fn warm_ratios(case: &Case, [amd, ours, cached, older]: &mut [Client; 4]) -> Ratios {
    let [theirs, warm, hit, olders] = medians(case.class.rounds(), |round| {
        [
            amd.compile(case, round),
            ours.compile(case, round),
            cached.compile(case, 0),
            older.compile(case, round),
        ]
        .map(|done| done.milliseconds)
    });
    let two_threads = Class::SMALL.contains(&case.class).then(|| {
        // Several compiles to a thread, so that starting the threads counts for little.
        let each = |client: &mut Client, round, repeats| {
            client.compile_on_threads(case, round, 2, repeats).milliseconds / repeats as f64
        };
        let [theirs, ours] = medians(3, |round| [each(amd, round, 2), each(ours, round, 8)]);
        theirs / ours
    });
    let ratios = Ratios {
        own_milliseconds: warm,
        warm: theirs / warm,
        to_older: olders / warm,
        two_threads,
        hit: theirs / hit,
    };
    println!(
        "| {} | {theirs:.1} | {warm:.1} | {:.1} | {:.1} | {} | {hit:.2} | {:.0} |",
        case.name,
        ratios.warm,
        ratios.to_older,
        shown(two_threads),
        ratios.hit
    );
    ratios
}

fn shown(ratio: Option<f64>) -> String {
    ratio.map(|ratio| format!("{ratio:.1}")).unwrap_or_default()
}

/// From starting a process to having its first code object.
pub fn first() {
    let cache = Scratch::new();
    println!(
        "| Class | comgr 3, ms | Wavesmith, ms | Ratio | With an empty cache folder, ms | Ratio |\n|---|--:|--:|--:|--:|--:|"
    );
    let row = |title: &str, times: &[[f64; 3]]| {
        let [theirs, ours, cold] = [0, 1, 2].map(|at| geometric_mean(times.iter().map(|times| times[at])));
        println!(
            "| {title} | {theirs:.0} | {ours:.0} | {:.1} | {cold:.0} | {:.1} |",
            theirs / ours,
            theirs / cold
        );
    };
    let mut all = Vec::new();
    for class in Class::SMALL {
        let measure = |case: &Case| {
            medians(5, |round| {
                let empty = Scratch::new();
                let time = |start: &dyn Fn() -> Client| {
                    let (started, mut client) = (Instant::now(), start());
                    client.compile(case, round);
                    milliseconds(started.elapsed())
                };
                [
                    time(&Client::amd),
                    time(&|| Client::ours(&cache.path(""), false)),
                    time(&|| Client::ours(&empty.path(""), false)),
                ]
            })
        };
        let times: Vec<_> = class.cases().iter().map(measure).collect();
        row(class.title(), &times);
        all.extend(times);
    }
    row("**All small kernels**", &all);
}

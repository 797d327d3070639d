//! Wavesmith's own interfaces beside comgr and the Clang command.

use crate::{
    comgr::{self, Comgr, Step},
    measure::turn_about,
};
use wavesmith::{Build, Input};

pub fn run() {
    let source = include_str!("../../../examples/axpy.cl");
    let peer = Comgr::peer();
    let options = |round: usize| vec!["-O3".to_owned(), format!("-DROUND={round}")];
    let [ours, theirs] = turn_about(
        15,
        [
            &mut |round| {
                let build = Build::new("gfx1031".parse().unwrap()).input(Input::opencl("axpy.cl", source));
                let output = wavesmith_testkit::compiler().build(&build.options(options(round))).unwrap();
                if round == 15 {
                    println!("{:?}", output.timings);
                }
            },
            &mut |round| {
                let steps =
                    [(1, options(round)), (15, options(round)), (6, vec!["-O3".into()]), (9, Vec::new())];
                let steps = steps.map(|(action, options)| Step { action, language: 1, options });
                peer.build("amdgcn-amd-amdhsa--gfx1031", comgr::SOURCE, "axpy.cl", source.as_bytes(), &steps);
            },
        ],
    );
    println!("axpy: {ours:.2} ms, comgr {theirs:.2} ms, {:.1} times as fast", theirs / ours);
}

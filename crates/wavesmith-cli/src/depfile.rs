//! Make rules that list what an output was built from: `-MD` and its kin.

use crate::build_args::BuildArgs;
use std::path::{Path, PathBuf};

pub struct Depfile {
    pub path: PathBuf,
    /// With `-M` and `-MM`, the rule is all that is written.
    pub replaces_output: bool,
    targets: Vec<String>,
    phony_headers: bool,
}

impl Depfile {
    pub fn requested(arguments: &BuildArgs, output: &Path) -> Option<Self> {
        let has = |words: &[&str]| arguments.clang_flags().any(|flag| words.contains(&flag.word));
        let values = |name| arguments.clang_flags().filter_map(move |flag| flag.value_of(name));
        let replaces_output = has(&["-M", "-MM"]);
        if !replaces_output && !has(&["-MD", "-MMD"]) {
            return None;
        }
        let named = if output == "-" { arguments.inputs[0].with_extension("hsaco") } else { output.into() };
        let default_path = || if replaces_output { "-".into() } else { named.with_extension("d") };
        let mut targets: Vec<_> = values("-MT")
            .map(String::from)
            .chain(values("-MQ").map(|target| escape(target.as_ref())))
            .collect();
        targets.extend(targets.is_empty().then(|| escape(&named)));
        Some(Self {
            path: values("-MF").last().map_or_else(default_path, PathBuf::from),
            replaces_output,
            targets,
            phony_headers: has(&["-MP"]),
        })
    }

    pub fn rules(&self, dependencies: &[PathBuf], inputs: &[PathBuf]) -> String {
        let mut text = format!("{}:", self.targets.join(" "));
        dependencies.iter().for_each(|path| text += &format!(" \\\n  {}", escape(path)));
        text += "\n";
        for header in dependencies
            .iter()
            .filter(|path| self.phony_headers && !inputs.iter().any(|input| input.ends_with(path)))
        {
            text += &format!("{}:\n", escape(header));
        }
        text
    }
}

fn escape(path: &Path) -> String {
    path.to_string_lossy().replace('$', "$$").replace('#', "\\#").replace(' ', "\\ ")
}

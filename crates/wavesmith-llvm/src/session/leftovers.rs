//! What a job leaves in the worker: its context and its Clang, which are freed once the caller has its answer, and its module, for the
//! job that generates code from the bitcode.

use crate::{ffi, ir::Context, settings};
use wavesmith_job::{Job, Language, Product};

/// A context that holds the module from which `bitcode` was written.
struct Kept {
    context: Context,
    bitcode: Vec<u8>,
}

#[derive(Default)]
pub struct Leftovers {
    spent: Vec<Context>,
    /// From the job that has just ended.
    offered: Option<Kept>,
    ready: Option<Kept>,
}

/// Whether the job makes an object of one file of bitcode. It reads the file as if its module had been kept.
pub fn is_last_step(job: &Job) -> bool {
    let [source] = &job.sources[..] else { return false };
    job.product == Product::Object
        && source.language == Language::LlvmIr
        && wavesmith_object::is_bitcode(&source.bytes)
        && !settings::has_remarks(job)
}

fn is_first_step(job: &Job) -> bool {
    job.product == Product::Bitcode
        && matches!(&job.sources[..], [source] if source.language != Language::LlvmIr)
        && !job.flags.bitcode_for_llvm_19
        && !settings::has_remarks(job)
}

impl Leftovers {
    /// It has the job's module already, if the last job wrote that.
    pub fn context_for(&mut self, job: &Job) -> Context {
        match self.ready.take() {
            Some(kept) if is_last_step(job) && kept.bitcode == job.sources[0].bytes[..] => {
                return kept.context;
            }
            unwanted => self.spent.extend(unwanted.map(|kept| kept.context)),
        }
        Context::new(&settings::remark_patterns(job))
    }

    /// `parts` are what the job has made.
    pub fn add(&mut self, context: Context, job: &Job, parts: &[Vec<u8>]) {
        match parts {
            [bitcode] if is_first_step(job) => {
                self.offered = Some(Kept { context, bitcode: bitcode.clone() })
            }
            _ => self.spent.push(context),
        }
    }

    /// Does what need not delay an answer. Returns whether a next step is to be expected.
    pub fn tidy(&mut self) -> bool {
        let Some(offered) = self.offered.take() else {
            self.clear();
            return false;
        };
        self.ready = offered.context.renew_module().then_some(offered);
        self.spent.clear();
        true
    }

    pub fn clear(&mut self) {
        *self = Self::default();
        ffi::wavesmith_free_compiler();
    }
}

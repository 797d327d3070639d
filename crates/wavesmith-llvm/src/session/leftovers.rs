//! What a job leaves for the next: its module, for the job that generates code from the bitcode, and a compile that has
//! been begun. The rest is freed once the caller has its answer.

use crate::{
    ffi,
    ir::{Context, HeadStart},
    settings,
};
use wavesmith_job::{Blob, Job, Language, Product};

/// A context that holds the module from which `bitcode` was written.
struct Kept {
    context: Context,
    bitcode: Vec<u8>,
}

#[derive(Default)]
pub struct Leftovers {
    /// This comes first, since it has to be dropped before its context.
    head_start: Option<HeadStart>,
    /// That context, until a job takes it.
    unused: Option<Context>,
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
        && job.sources.len() == 1
        && has_source(job)
        && !job.flags.bitcode_for_llvm_19
        && !settings::has_remarks(job)
}

fn has_source(job: &Job) -> bool {
    job.sources.iter().any(|source| source.language != Language::LlvmIr)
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
        match self.unused.take_if(|_| has_source(job)) {
            Some(context) if job.sources.len() == 1 && !settings::has_remarks(job) => return context,
            unwanted => self.spent.extend(unwanted),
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

    /// Does what need not delay an answer. `header` is the last precompiled header that was used. Returns whether a next
    /// step is to be expected.
    pub fn tidy(&mut self, header: Option<&Blob>) -> bool {
        if let Some(offered) = self.offered.take() {
            self.ready = offered.context.renew_module().then_some(offered);
            self.spent.clear();
            return true;
        }
        if self.unused.is_none() {
            self.clear();
            (self.head_start, self.unused) = header.cloned().map(HeadStart::in_new_context).unzip();
        }
        self.spent.clear();
        false
    }

    pub fn clear(&mut self) {
        ffi::wavesmith_free_compilers();
        *self = Self::default();
    }
}

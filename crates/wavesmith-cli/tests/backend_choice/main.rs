//! Choosing a back end in each command, and finding out which one has made a kernel.
#![cfg(test)]

mod batch;
mod building;
mod checking;
mod hipcc;
mod support;

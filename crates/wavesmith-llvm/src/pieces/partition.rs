//! Decides which functions and variables go into which piece.

use crate::{
    ffi::Role,
    ir::{Linkage, Module, SIMPLIFIED, UNTOUCHED, Value},
};
use std::collections::{BTreeMap, HashMap, HashSet};

pub const MOST_PIECES: usize = 8;
/// Weights are in instructions. A lighter piece would cost more to cut out than it saves.
const LIGHTEST_PIECE: usize = 400;
/// What LLVM spends on a kernel however short it is.
const KERNEL_WEIGHT: usize = 60;
/// A longer function may not be inlined, and is then better optimised once.
const LONGEST_COPIED_FUNCTION: usize = 1000;
const LARGEST_COPIED_CONSTANT: u64 = 1024;
/// The optimiser may want to align a larger one better, which it cannot do to one copy of several.
const LARGEST_MERGED_CONSTANT: u64 = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Optimize,
    /// A kernel stays with all that it calls, so that its registers, stack and LDS are counted as a whole.
    Generate,
}

/// Two or more pieces.
pub struct Partition {
    pub pieces: Vec<Piece>,
    /// What stays in the module meanwhile: the functions that the optimiser would skip, and their copies. It also
    /// marks the constants that are merged.
    pub left_out: Vec<Role>,
}

pub struct Piece {
    /// One for each of the module's globals.
    pub roles: Vec<Role>,
    pub weight: usize,
}

/// How a definition relates to the pieces that use it.
#[derive(Clone, Copy, PartialEq)]
enum Sharing {
    /// Each piece has its own copy.
    Copied,
    /// As `Copied`, but its address may matter, so the copies become one again.
    Merged,
    /// One piece defines it. The others get a copy for the optimiser, which is then dropped.
    Borrowed,
    /// One piece defines it, and the others declare it.
    Declared,
    /// All that use it are in the same piece.
    SamePiece,
}

struct Node {
    /// `None` for a declaration.
    sharing: Option<Sharing>,
    weight: usize,
    uses: Vec<usize>,
    is_untouched: bool,
    /// Whether the module can hold a second definition, which the linker would rename.
    is_local: bool,
}

/// A definition that is in one piece only, with the copies that it needs there.
struct Root {
    members: Vec<(usize, Role)>,
    weight: usize,
}

impl Partition {
    /// `None` if the module is best left whole.
    pub fn new(module: &Module<'_>, phase: Phase) -> Option<Self> {
        let is_work = |function: &Value<'_>| !function.is_local() && function.attribute(UNTOUCHED).is_none();
        if module.defined_functions().filter(is_work).count() < 2 || !is_divisible(module) {
            return None;
        }
        let nodes = graph(module, phase);
        let mut leaders: Vec<_> = (0..nodes.len()).collect();
        let is_root =
            |at: &usize| !matches!(nodes[*at].sharing, None | Some(Sharing::Copied | Sharing::Merged));
        let roots: Vec<_> =
            (0..nodes.len()).filter(is_root).map(|at| (at, collect_root(at, &nodes, &mut leaders))).collect();
        let mut groups: BTreeMap<usize, Vec<Root>> = BTreeMap::new();
        for (at, root) in roots {
            groups.entry(leader(at, &mut leaders)).or_default().push(root);
        }
        let role =
            |node: &Node| if node.sharing == Some(Sharing::Merged) { Role::Merged } else { Role::Absent };
        let mut left_out: Vec<_> = nodes.iter().map(role).collect();
        if phase == Phase::Optimize {
            for group in groups.values().filter(|group| can_be_left_out(group, &nodes)) {
                for (member, _) in &group[0].members {
                    left_out[*member] = Role::Defined;
                }
            }
            groups.retain(|_, group| !can_be_left_out(group, &nodes));
        }

        // Each piece takes a run of neighbouring groups, so that kernels keep their order.
        let total: usize = groups.values().flatten().map(|root| root.weight).sum();
        let count = (total / LIGHTEST_PIECE).clamp(1, MOST_PIECES);
        let (mut pieces, mut weight_so_far) = (BTreeMap::new(), 0);
        for group in groups.values() {
            let weight: usize = group.iter().map(|root| root.weight).sum();
            let number = match pieces.last_key_value() {
                Some((last, _)) if weight == 0 => *last,
                _ => ((weight_so_far + weight / 2) * count / total.max(1)).min(count - 1),
            };
            let piece = pieces
                .entry(number)
                .or_insert_with(|| Piece { roles: vec![Role::Absent; nodes.len()], weight: 0 });
            for (member, role) in group.iter().flat_map(|root| &root.members) {
                piece.roles[*member] = piece.roles[*member].max(*role);
            }
            piece.weight += weight;
            weight_so_far += weight;
        }
        let heaviest = pieces.values().map(|piece| piece.weight).max()?;
        let is_worth_it = total - heaviest >= (total / 8).max(LIGHTEST_PIECE / 2);
        is_worth_it.then(|| Self { pieces: pieces.into_values().collect(), left_out })
    }
}

/// Whether the group is one untouched function, which shares with the others only what each has a local copy of.
fn can_be_left_out(group: &[Root], nodes: &[Node]) -> bool {
    let [Root { members, .. }] = group else { return false };
    let is_local_copy = |(member, role): &(usize, Role)| nodes[*member].is_local && *role != Role::Merged;
    nodes[members[0].0].is_untouched && members[1..].iter().all(is_local_copy)
}

/// Whether nothing ties the functions together but direct calls and variables.
fn is_divisible(module: &Module<'_>) -> bool {
    let has_address_taken = |function: Value<'_>| {
        !function.is_kernel()
            && function
                .users()
                .any(|user| user.callee() != Some(function) || user.arguments().contains(&function))
    };
    // rocPRIM has these.
    let is_compiler_barrier =
        |callee: Value<'_>| callee.inline_assembly().is_some_and(|text| text.is_empty());
    let has_table = |name| module.symbol(name).is_some();
    let mut groups = HashSet::new();
    !(module.has_assembly()
        || module.has_aliases()
        || module.has_debug_information()
        || has_table("llvm.global_ctors")
        || has_table("llvm.global_dtors")
        || module.variables().any(|variable| variable.name().ends_with(".runtime.handle"))
        || module.globals().filter_map(Value::section).any(wavesmith_link::has_bounds)
        || module.defined_functions().any(has_address_taken)
        || module.globals().filter_map(Value::comdat_group).any(|group| !groups.insert(group))
        // Inline assembly may name any symbol, and an indirect call counts the registers of every function.
        || module.callees().any(|callee| !callee.is_global() && !is_compiler_barrier(callee)))
}

fn graph(module: &Module<'_>, phase: Phase) -> Vec<Node> {
    let numbers: HashMap<_, _> = module.globals().zip(0..).collect();
    let mut uses = vec![Vec::new(); numbers.len()];
    for (number, global) in module.globals().enumerate().filter(|(_, global)| !global.is_declaration()) {
        let users: HashSet<usize> =
            global.referrers().iter().filter_map(|user| numbers.get(&user.owner()).copied()).collect();
        for user in users {
            uses[user].push(number);
        }
    }
    let mut nodes = Vec::new();
    for (global, uses) in module.globals().zip(uses) {
        let has_no_group = global.comdat_group().is_none();
        let is_optimized = global.is_function() && global.attribute(UNTOUCHED).is_none();
        let is_untouched = global.is_function() && !is_optimized && has_no_group && !global.is_used();
        let length = if is_optimized { global.instructions().count() } else { 0 };
        let sharing = if global.is_declaration() {
            None
        } else if global.is_function() {
            Some(function_sharing(global, length, phase))
        } else {
            Some(variable_sharing(global, module.size_of(global.value_type()), uses.is_empty(), phase))
        };
        let weight = length + if global.is_kernel() { KERNEL_WEIGHT } else { 0 };
        nodes.push(Node { sharing, weight, uses, is_untouched, is_local: global.is_local() && has_no_group });
    }
    nodes
}

fn function_sharing(function: Value<'_>, length: usize, phase: Phase) -> Sharing {
    let is_cheap = length <= LONGEST_COPIED_FUNCTION || function.attribute(SIMPLIFIED).is_some();
    let may_inline =
        function.has_enum_attribute("alwaysinline") || (is_cheap && !function.has_enum_attribute("noinline"));
    match function.linkage() {
        _ if function.is_kernel() && !function.is_local() && !function.is_discardable() => Sharing::Declared,
        _ if function.is_kernel() || phase == Phase::Generate || !may_inline => Sharing::SamePiece,
        Linkage::LLVMExternalLinkage => Sharing::Borrowed,
        _ if function.is_local() => Sharing::Copied,
        Linkage::LLVMLinkOnceODRLinkage => Sharing::Copied,
        _ => Sharing::SamePiece,
    }
}

fn variable_sharing(variable: Value<'_>, size: u64, holds_no_address: bool, phase: Phase) -> Sharing {
    let is_known = variable.is_constant_variable() && !variable.is_externally_initialized();
    match variable.linkage() {
        _ if variable.is_in_lds() => Sharing::SamePiece,
        _ if variable.is_local()
            && is_known
            && variable.has_insignificant_address()
            && size <= LARGEST_COPIED_CONSTANT =>
        {
            Sharing::Copied
        }
        // Such as HIP's `warpSize`, an empty object whose address goes to a member function.
        Linkage::LLVMInternalLinkage | Linkage::LLVMLinkOnceODRLinkage
            if phase == Phase::Optimize
                && is_known
                && holds_no_address
                && size <= LARGEST_MERGED_CONSTANT
                && !variable.name().is_empty() =>
        {
            Sharing::Merged
        }
        Linkage::LLVMExternalLinkage if phase == Phase::Generate || !is_known => Sharing::Declared,
        Linkage::LLVMExternalLinkage if holds_no_address => Sharing::Borrowed,
        _ => Sharing::SamePiece,
    }
}

/// Follows what `start` uses, and joins it with whatever must be in the same piece.
fn collect_root(start: usize, nodes: &[Node], leaders: &mut [usize]) -> Root {
    let mut root = Root { members: vec![(start, Role::Defined)], weight: nodes[start].weight };
    let (mut seen, mut pending) = (HashSet::from([start]), nodes[start].uses.clone());
    while let Some(at) = pending.pop() {
        if !seen.insert(at) {
            continue;
        }
        let role = match nodes[at].sharing {
            Some(Sharing::Copied) => Role::Defined,
            Some(Sharing::Merged) => Role::Merged,
            Some(Sharing::Borrowed) => Role::Borrowed,
            Some(Sharing::SamePiece) => {
                let (one, other) = (leader(start, leaders), leader(at, leaders));
                leaders[one.max(other)] = one.min(other);
                continue;
            }
            Some(Sharing::Declared) | None => continue,
        };
        root.members.push((at, role));
        root.weight += nodes[at].weight;
        pending.extend(&nodes[at].uses);
    }
    root
}

/// The first member of the group that `at` is in. `leaders` is a union-find forest.
fn leader(mut at: usize, leaders: &mut [usize]) -> usize {
    while leaders[at] != at {
        leaders[at] = leaders[leaders[at]];
        at = leaders[at];
    }
    at
}

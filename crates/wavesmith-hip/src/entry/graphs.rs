//! Graphs as wholes: their shape, and their launches.

use super::call::call;
use crate::{
    abi::{Handle, InstantiateParameters, Pointer},
    error::{Error, Result, Status, require, valid},
    executable_graph::{ExecutableGraph, steps_of},
    graph_launch,
    host::lock,
    runtime::Runtime,
};

pub extern "C" fn hipGraphCreate(to: Pointer<Handle>, flags: u32) -> Status {
    call(|runtime| valid(flags == 0).and(to.required())?.write(runtime.streams().graphs.create()))
}

pub extern "C" fn hipGraphDestroy(graph: Handle) -> Status {
    call(|runtime| runtime.streams().graphs.destroy(graph))
}

pub extern "C" fn hipGraphClone(to: Pointer<Handle>, graph: Handle) -> Status {
    call(|runtime| to.required()?.write(runtime.streams().graphs.clone_graph(graph)?))
}

pub extern "C" fn hipGraphNodeFindInClone(to: Pointer<Handle>, original: Handle, clone: Handle) -> Status {
    call(|runtime| {
        let graphs = &runtime.streams().graphs;
        let is_twin =
            |node: &&Handle| graphs.nodes.get(**node).is_ok_and(|node| node.original == Some(original));
        to.write(*graphs.members(clone)?.iter().find(is_twin).ok_or(Error::InvalidValue)?)
    })
}

pub extern "C" fn hipGraphDestroyNode(node: Handle) -> Status {
    call(|runtime| runtime.streams().graphs.remove_node(node))
}

fn set_edges(graph: Handle, from: Pointer<Handle>, to: Pointer<Handle>, count: usize, exist: bool) -> Status {
    call(|runtime| {
        let graphs = &mut runtime.streams().graphs;
        graphs.members(graph)?;
        from.read_many(count)?
            .into_iter()
            .zip(to.read_many(count)?)
            .try_for_each(|edge| graphs.set_edge(graph, edge, exist))
    })
}

pub extern "C" fn hipGraphAddDependencies(
    graph: Handle,
    from: Pointer<Handle>,
    to: Pointer<Handle>,
    count: usize,
) -> Status {
    set_edges(graph, from, to, count, true)
}

pub extern "C" fn hipGraphRemoveDependencies(
    graph: Handle,
    from: Pointer<Handle>,
    to: Pointer<Handle>,
    count: usize,
) -> Status {
    set_edges(graph, from, to, count, false)
}

pub extern "C" fn hipGraphGetEdges(
    graph: Handle,
    from: Pointer<Handle>,
    to: Pointer<Handle>,
    count: Pointer<usize>,
) -> Status {
    call(|runtime| {
        valid(from.is_null() == to.is_null())?;
        let (earlier, later): (Vec<_>, Vec<_>) = runtime.streams().graphs.edges(graph)?.into_iter().unzip();
        from.write_list(count, &earlier)?;
        to.write_list(count, &later)
    })
}

pub extern "C" fn hipGraphGetNodes(graph: Handle, to: Pointer<Handle>, count: Pointer<usize>) -> Status {
    call(|runtime| to.write_list(count, runtime.streams().graphs.members(graph)?))
}

pub extern "C" fn hipGraphGetRootNodes(graph: Handle, to: Pointer<Handle>, count: Pointer<usize>) -> Status {
    call(|runtime| {
        let graphs = &runtime.streams().graphs;
        let mut roots = graphs.members(graph)?.to_vec();
        roots.retain(|&node| graphs.nodes.get(node).is_ok_and(|node| node.after.is_empty()));
        to.write_list(count, &roots)
    })
}

pub extern "C" fn hipGraphNodeGetDependencies(
    node: Handle,
    to: Pointer<Handle>,
    count: Pointer<usize>,
) -> Status {
    call(|runtime| to.write_list(count, &runtime.streams().graphs.nodes.get(node)?.after))
}

pub extern "C" fn hipGraphNodeGetDependentNodes(
    node: Handle,
    to: Pointer<Handle>,
    count: Pointer<usize>,
) -> Status {
    call(|runtime| {
        let graphs = &runtime.streams().graphs;
        let edges = graphs.edges(graphs.nodes.get(node)?.graph)?;
        let followers: Vec<_> =
            edges.into_iter().filter(|&(from, _)| from == node).map(|(_, to)| to).collect();
        to.write_list(count, &followers)
    })
}

pub extern "C" fn hipGraphNodeGetType(node: Handle, to: Pointer<u32>) -> Status {
    call(|runtime| to.write(runtime.streams().graphs.nodes.get(node)?.action.node_type()))
}

fn instantiate(runtime: &Runtime, to: Pointer<Handle>, graph: Handle, flags: u64) -> Result {
    // AMD's runtime takes one flag at most.
    valid(matches!(flags, 0 | 1 | 2 | 4 | 8))?;
    let (to, steps) = (to.required()?, steps_of(&runtime.streams().graphs, graph)?);
    let mut executables = lock(&runtime.executable_graphs);
    // Two would allocate at the same address.
    let has_twin = executables.all.values().any(|other| other.graph == graph && other.allocates());
    require(!has_twin, Error::NotSupported)?;
    to.write(executables.add(ExecutableGraph { graph, steps, flags, last: None }))
}

pub extern "C" fn hipGraphInstantiate(to: Pointer<Handle>, graph: Handle) -> Status {
    hipGraphInstantiateWithFlags(to, graph, 0)
}

pub extern "C" fn hipGraphInstantiateWithFlags(to: Pointer<Handle>, graph: Handle, flags: u64) -> Status {
    call(|runtime| instantiate(runtime, to, graph, flags))
}

pub extern "C" fn hipGraphInstantiateWithParams(
    to: Pointer<Handle>,
    graph: Handle,
    parameters: Pointer<InstantiateParameters>,
) -> Status {
    call(|runtime| {
        let given = parameters.read()?;
        let outcome = instantiate(runtime, to, graph, given.flags);
        parameters.write(InstantiateParameters {
            failed_node: 0,
            result: outcome.is_err().into(),
            ..given
        })?;
        outcome
    })
}

pub extern "C" fn hipGraphExecDestroy(executable: Handle) -> Status {
    call(|runtime| lock(&runtime.executable_graphs).remove(executable).map(drop))
}

pub extern "C" fn hipGraphExecGetFlags(executable: Handle, to: Pointer<u64>) -> Status {
    call(|runtime| to.write(lock(&runtime.executable_graphs).get(executable)?.flags))
}

pub extern "C" fn hipGraphExecUpdate(
    executable: Handle,
    graph: Handle,
    failed_node: Pointer<Handle>,
    result: Pointer<u32>,
) -> Status {
    call(|runtime| {
        let (result, steps) = (result.required()?, steps_of(&runtime.streams().graphs, graph)?);
        let outcome = lock(&runtime.executable_graphs).get_mut(executable)?.update(steps);
        let (code, node) = outcome.map_or_else(|(difference, node)| (difference as u32, node), |()| (0, 0));
        failed_node.write_if_wanted(node);
        result.write(code)?;
        require(outcome.is_ok(), Error::GraphExecUpdateFailure)
    })
}

pub extern "C" fn hipGraphNodeSetEnabled(executable: Handle, node: Handle, is_enabled: u32) -> Status {
    call(|runtime| {
        *lock(&runtime.executable_graphs).get_mut(executable)?.switch(node)? = is_enabled != 0;
        Ok(())
    })
}

pub extern "C" fn hipGraphNodeGetEnabled(executable: Handle, node: Handle, to: Pointer<u32>) -> Status {
    call(|runtime| to.write((*lock(&runtime.executable_graphs).get_mut(executable)?.switch(node)?).into()))
}

pub extern "C" fn hipGraphUpload(executable: Handle, stream: Handle) -> Status {
    call(|runtime| {
        lock(&runtime.executable_graphs).get(executable).and(runtime.with_stream(stream)).map(drop)
    })
}

pub extern "C" fn hipGraphLaunch(handle: Handle, stream: Handle) -> Status {
    call(|runtime| {
        let mut executables = lock(&runtime.executable_graphs);
        let (executable, (mut streams, stream)) =
            (executables.get_mut(handle)?, runtime.with_stream(stream)?);
        let end = graph_launch::launch(&runtime.scheduler, &mut streams, (handle, executable), stream)?;
        drop((streams, executables));
        runtime.scheduler.keep_pace(&end);
        Ok(())
    })
}

//! Makes, changes and reads each type of node.

use super::{
    call::call,
    copies::{from_symbol, to_symbol},
    driver_copies::{driver_copy_3d, for_driver},
    pools::allocate_from,
};
use crate::{
    abi::{
        Address, AllocationNode, Configuration, CopyParameters, DriverCopy3D, FillParameters, Handle,
        HostNode, KernelNode, OldFillParameters, Pointer, PoolProperties,
    },
    array_copy::Unit,
    error::{Error, Result, Status, valid},
    graph::{Action, node_type},
    host::{Major, lock},
    kernel::{Given, grid_items},
    runtime::Runtime,
    transfer::{Source, Transfer},
    work::Work,
};

fn add(
    to: Pointer<Handle>,
    graph: Handle,
    after: Pointer<Handle>,
    count: usize,
    make: impl FnOnce(&Runtime) -> Result<Action>,
) -> Status {
    call(|runtime| {
        let (to, after, action) = (to.required()?, after.read_many(count)?, make(runtime)?);
        to.write(runtime.streams().graphs.add(graph, after, action)?)
    })
}

fn set(node: Handle, make: impl FnOnce(&Runtime) -> Result<Action>) -> Status {
    call(|runtime| make(runtime).and_then(|action| runtime.streams().graphs.replace(node, action)))
}

fn set_in_executable(
    executable: Handle,
    node: Handle,
    make: impl FnOnce(&Runtime) -> Result<Action>,
) -> Status {
    call(|runtime| {
        let action = make(runtime)?;
        lock(&runtime.executable_graphs).get_mut(executable)?.replace(
            &runtime.streams().graphs,
            node,
            &action,
        )
    })
}

/// `read` gives `None` for a node of another type.
fn get<T>(node: Handle, to: Pointer<T>, read: impl FnOnce(&Action) -> Option<T>) -> Status {
    call(|runtime| {
        to.write(read(&runtime.streams().graphs.nodes.get(node)?.action).ok_or(Error::InvalidValue)?)
    })
}

/// From the function that makes an action: those that add a node, change it, and change it in an executable graph.
macro_rules! node_functions {
    ($($make:ident($($name:ident: $type:ty),*) => $add:ident $(, $set:ident, $set_in_executable:ident)?;)+) => {
        $(node_functions!(@one $make($($name: $type),*) $add $($set $set_in_executable)?);)+
    };
    (@one $make:ident($($name:ident: $type:ty),*) $add:ident) => {
        pub extern "C" fn $add(
            added: Pointer<Handle>, graph: Handle, after: Pointer<Handle>, count: usize, $($name: $type),*
        ) -> Status {
            add(added, graph, after, count, |runtime| $make(runtime, $($name),*))
        }
    };
    (@one $make:ident($($name:ident: $type:ty),*) $add:ident $set:ident $set_in_executable:ident) => {
        node_functions!(@one $make($($name: $type),*) $add);

        pub extern "C" fn $set(node: Handle, $($name: $type),*) -> Status {
            set(node, |runtime| $make(runtime, $($name),*))
        }

        pub extern "C" fn $set_in_executable(executable: Handle, node: Handle, $($name: $type),*) -> Status {
            set_in_executable(executable, node, |runtime| $make(runtime, $($name),*))
        }
    };
}

node_functions! {
    kernel(parameters: Pointer<KernelNode>) =>
        hipGraphAddKernelNode, hipGraphKernelNodeSetParams, hipGraphExecKernelNodeSetParams;
    copy(parameters: Pointer<CopyParameters>) =>
        hipGraphAddMemcpyNode, hipGraphMemcpyNodeSetParams, hipGraphExecMemcpyNodeSetParams;
    copy_1d(to: Address, from: Address, size: u64, kind: u32) =>
        hipGraphAddMemcpyNode1D, hipGraphMemcpyNodeSetParams1D, hipGraphExecMemcpyNodeSetParams1D;
    copy_to_symbol(symbol: Handle, from: Address, size: u64, offset: u64, kind: u32) =>
        hipGraphAddMemcpyNodeToSymbol, hipGraphMemcpyNodeSetParamsToSymbol, hipGraphExecMemcpyNodeSetParamsToSymbol;
    copy_from_symbol(to: Address, symbol: Handle, size: u64, offset: u64, kind: u32) =>
        hipGraphAddMemcpyNodeFromSymbol, hipGraphMemcpyNodeSetParamsFromSymbol,
        hipGraphExecMemcpyNodeSetParamsFromSymbol;
    driver_copy(parameters: Pointer<DriverCopy3D<u64>>) =>
        hipDrvGraphAddMemcpyNode, hipDrvGraphMemcpyNodeSetParams, hipDrvGraphExecMemcpyNodeSetParams;
    fill(parameters: Pointer<FillParameters>) =>
        hipGraphAddMemsetNode, hipGraphMemsetNodeSetParams, hipGraphExecMemsetNodeSetParams;
    host(parameters: Pointer<HostNode>) =>
        hipGraphAddHostNode, hipGraphHostNodeSetParams, hipGraphExecHostNodeSetParams;
    record(event: Handle) =>
        hipGraphAddEventRecordNode, hipGraphEventRecordNodeSetEvent, hipGraphExecEventRecordNodeSetEvent;
    wait(event: Handle) =>
        hipGraphAddEventWaitNode, hipGraphEventWaitNodeSetEvent, hipGraphExecEventWaitNodeSetEvent;
    any(parameters: Pointer<u32>) => hipGraphAddNode, hipGraphNodeSetParams, hipGraphExecNodeSetParams;
    child(child_graph: Handle) => hipGraphAddChildGraphNode;
    driver_fill(parameters: Pointer<FillParameters>) => hipDrvGraphAddMemsetNode;
    nothing() => hipGraphAddEmptyNode;
    allocate(parameters: Pointer<AllocationNode>) => hipGraphAddMemAllocNode;
    free(address: Address) => hipGraphAddMemFreeNode;
}

pub extern "C" fn hipGraphExecChildGraphNodeSetParams(
    executable: Handle,
    node: Handle,
    graph: Handle,
) -> Status {
    set_in_executable(executable, node, |runtime| child(runtime, graph))
}

pub extern "C" fn hipDrvGraphExecMemsetNodeSetParams(
    executable: Handle,
    node: Handle,
    parameters: Pointer<FillParameters>,
) -> Status {
    set_in_executable(executable, node, |runtime| driver_fill(runtime, parameters))
}

fn kernel(runtime: &Runtime, parameters: Pointer<KernelNode>) -> Result<Action> {
    let KernelNode { block, extra, function, grid, arguments, dynamic_lds } = parameters.read()?;
    let configuration = Configuration { grid, block, dynamic_lds: dynamic_lds as usize, stream: 0 };
    let given = Given::Listed { each: arguments, extra };
    runtime.prepare(function, (grid_items(configuration)?, configuration), given, false).map(Action::Work)
}

fn checked(runtime: &Runtime, transfer: Transfer) -> Result<Action> {
    transfer.check(&runtime.gpu().memory).map(|_| Action::Work(transfer.into()))
}

fn copy(runtime: &Runtime, parameters: Pointer<CopyParameters>) -> Result<Action> {
    checked(runtime, runtime.copy(parameters.read()?, Unit::Elements, "a graph's copy")?)
}

fn copy_1d(runtime: &Runtime, to: Address, from: Address, size: u64, kind: u32) -> Result<Action> {
    checked(runtime, Transfer::copy_1d(to, from, size, kind, "a graph's copy")?)
}

fn copy_to_symbol(
    runtime: &Runtime,
    symbol: Handle,
    from: Address,
    size: u64,
    offset: u64,
    kind: u32,
) -> Result<Action> {
    checked(runtime, to_symbol(runtime, symbol, from, size, offset, kind)?)
}

fn copy_from_symbol(
    runtime: &Runtime,
    to: Address,
    symbol: Handle,
    size: u64,
    offset: u64,
    kind: u32,
) -> Result<Action> {
    checked(runtime, from_symbol(runtime, to, symbol, size, offset, kind)?)
}

fn driver_copy(runtime: &Runtime, parameters: Pointer<DriverCopy3D<u64>>) -> Result<Action> {
    checked(runtime, driver_copy_3d(runtime, parameters)?)
}

fn fill(runtime: &Runtime, parameters: Pointer<FillParameters>) -> Result<Action> {
    fill_with(runtime, parameters.read()?)
}

fn fill_with(runtime: &Runtime, parameters: FillParameters) -> Result<Action> {
    valid(parameters.width > 0 && parameters.height > 0)?;
    checked(runtime, Transfer::fill(parameters, "a graph's fill")?)
}

fn driver_fill(runtime: &Runtime, parameters: Pointer<FillParameters>) -> Result<Action> {
    if Major::of_program() == Major::V7 {
        return fill(runtime, parameters);
    }
    let OldFillParameters { to, pitch, value, element_size, width, height } = parameters.cast().read()?;
    fill_with(runtime, FillParameters { to, element_size, height, pitch, value, width })
}

fn host(_: &Runtime, parameters: Pointer<HostNode>) -> Result<Action> {
    let HostNode { function, data } = parameters.read()?;
    Ok(Action::Work(Work::Host(function.ok_or(Error::InvalidValue)?, data)))
}

fn record(runtime: &Runtime, event: Handle) -> Result<Action> {
    valid(runtime.streams().events.get(event).is_ok()).map(|()| Action::Record(event))
}

fn wait(runtime: &Runtime, event: Handle) -> Result<Action> {
    record(runtime, event).map(|_| Action::Wait(event))
}

fn child(_: &Runtime, graph: Handle) -> Result<Action> {
    Ok(Action::Child(graph))
}

fn nothing(_: &Runtime) -> Result<Action> {
    Ok(Action::Work(Work::Nothing))
}

fn allocate(runtime: &Runtime, parameters: Pointer<AllocationNode>) -> Result<Action> {
    let given = parameters.read()?;
    valid(given.size > 0 && given.pool.is_for_device())?;
    let allocation =
        allocate_from(runtime, runtime.graph_pool.clone(), given.size, "hipGraphAddMemAllocNode")?;
    parameters.write(AllocationNode { address: allocation.address(), ..given })?;
    Ok(Action::Work(Work::Allocate(allocation)))
}

fn free(runtime: &Runtime, address: Address) -> Result<Action> {
    runtime
        .gpu()
        .memory
        .check_free(address, "hipGraphAddMemFreeNode")
        .map(|_| Action::Work(Work::Free(address)))
}

/// `hipGraphNodeParams` has the type, and after 16 bytes that type's parameters. Those of a copy start with 16 more.
fn any(runtime: &Runtime, parameters: Pointer<u32>) -> Result<Action> {
    let own = parameters.at(4);
    match parameters.read()? {
        node_type::KERNEL => kernel(runtime, own.cast()),
        node_type::COPY => copy(runtime, own.at(4).cast()),
        node_type::FILL => fill(runtime, own.cast()),
        node_type::HOST => host(runtime, own.cast()),
        node_type::CHILD => child(runtime, own.cast().read()?),
        node_type::EMPTY => nothing(runtime),
        node_type::WAIT => wait(runtime, own.cast().read()?),
        node_type::RECORD => record(runtime, own.cast().read()?),
        node_type::ALLOCATE => allocate(runtime, own.cast()),
        node_type::FREE => free(runtime, own.cast().read()?),
        _ => Err(Error::InvalidValue),
    }
}

pub extern "C" fn hipGraphKernelNodeGetParams(node: Handle, to: Pointer<KernelNode<usize>>) -> Status {
    get(
        node,
        to,
        |action| if let Action::Work(Work::Kernel(launch)) = action { Some(launch.to_node()) } else { None },
    )
}

fn copy_parameters(action: &Action) -> Option<CopyParameters> {
    let Action::Work(Work::Transfer(transfer)) = action else { return None };
    if let Source::Memory(parameters) = transfer.source { Some(parameters) } else { None }
}

pub extern "C" fn hipGraphMemcpyNodeGetParams(node: Handle, to: Pointer<CopyParameters>) -> Status {
    get(node, to, copy_parameters)
}

pub extern "C" fn hipDrvGraphMemcpyNodeGetParams(node: Handle, to: Pointer<DriverCopy3D<u64>>) -> Status {
    call(|runtime| {
        let copy =
            copy_parameters(&runtime.streams().graphs.nodes.get(node)?.action).ok_or(Error::InvalidValue)?;
        to.write(for_driver(runtime, copy, "hipDrvGraphMemcpyNodeGetParams")?)
    })
}

pub extern "C" fn hipGraphMemsetNodeGetParams(node: Handle, to: Pointer<FillParameters>) -> Status {
    get(node, to, |action| {
        if let Action::Work(Work::Transfer(transfer)) = action { transfer.fill_parameters() } else { None }
    })
}

pub extern "C" fn hipGraphHostNodeGetParams(node: Handle, to: Pointer<HostNode>) -> Status {
    get(node, to, |action| {
        let &Action::Work(Work::Host(function, data)) = action else { return None };
        Some(HostNode { function: Some(function), data })
    })
}

pub extern "C" fn hipGraphChildGraphNodeGetGraph(node: Handle, to: Pointer<Handle>) -> Status {
    get(node, to, |action| if let &Action::Child(graph) = action { Some(graph) } else { None })
}

pub extern "C" fn hipGraphEventRecordNodeGetEvent(node: Handle, to: Pointer<Handle>) -> Status {
    get(node, to, |action| if let &Action::Record(event) = action { Some(event) } else { None })
}

pub extern "C" fn hipGraphEventWaitNodeGetEvent(node: Handle, to: Pointer<Handle>) -> Status {
    get(node, to, |action| if let &Action::Wait(event) = action { Some(event) } else { None })
}

pub extern "C" fn hipGraphMemAllocNodeGetParams(node: Handle, to: Pointer<AllocationNode>) -> Status {
    get(node, to, |action| {
        let Action::Work(Work::Allocate(allocation)) = action else { return None };
        Some(AllocationNode {
            pool: PoolProperties::OF_DEVICE,
            accesses: 0,
            access_count: 0,
            size: allocation.size(),
            address: allocation.address(),
        })
    })
}

pub extern "C" fn hipGraphMemFreeNodeGetParams(node: Handle, to: Pointer<Address>) -> Status {
    get(node, to, |action| if let &Action::Work(Work::Free(address)) = action { Some(address) } else { None })
}

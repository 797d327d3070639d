//! Looks at every access: which space it really has, what its address is made of, and which cache may serve it.

use super::{forms::Form, layout::Layout};
use crate::{
    context::Context,
    ir::{Access, Block, Function, Op, Statement, Value},
    optimize::{Uniformity, Usage},
    source::{Fence, MemoryAccess, Scope, Space},
    unsupported::{Result, Unsupported},
};

pub struct Surveyed {
    pub value: Value,
    pub op: Op,
    pub access: Access,
    pub form: Form,
}

/// What may have made memory differ from the scalar cache.
#[derive(Clone, Default)]
struct Changes {
    writes: Vec<Access>,
    /// The widest scope that has been synchronised with.
    acquired: Option<Scope>,
}

pub struct Survey<'a> {
    function: &'a Function,
    usage: &'a Usage,
    uniformity: &'a Uniformity,
    layout: &'a Layout,
    /// If not, a generic address can only be a global one.
    has_casts_to_generic: bool,
    in_kernel: Changes,
    so_far: Changes,
    pub accesses: Vec<Surveyed>,
    /// The ends of the runs of `accesses` that no branch or other effect interrupts.
    pub run_ends: Vec<usize>,
}

impl Changes {
    fn add(&mut self, op: Op) {
        let (written, acquired) = match op {
            Op::Image(image) if image.stores => {
                (Some(Access::new(Space::Global, 0, MemoryAccess::default())), None)
            }
            Op::Fence(Fence { ordering, scope, .. }) => (None, ordering.acquires().then_some(scope)),
            Op::Barrier => (None, Some(Scope::Group)),
            Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) => {
                let like =
                    Access { object: access.object, ..Access::new(access.space, 0, MemoryAccess::default()) };
                let acquired = access.how.atomic.filter(|(ordering, _)| ordering.acquires());
                ((!matches!(op, Op::Load(_))).then_some(like), acquired.map(|(_, scope)| scope))
            }
            _ => return,
        };
        self.writes.extend(written.filter(|access| !self.writes.contains(access)));
        self.acquired = self.acquired.max(acquired);
    }

    fn has_write_to(&self, access: Access) -> bool {
        self.writes.iter().any(|write| write.may_meet(access))
    }
}

impl<'a> Survey<'a> {
    pub fn of(
        context: &Context<'_>,
        function: &'a Function,
        (usage, uniformity, layout): (&'a Usage, &'a Uniformity, &'a Layout),
    ) -> Result<Self> {
        let (mut in_kernel, mut casts, mut has_generic_atomic) = (Changes::default(), Vec::new(), false);
        function.body.for_each_node(&mut |value| match function.op(value) {
            Op::ToGeneric(space) if usage.is_live(value) => casts.push(space),
            op => {
                has_generic_atomic |= matches!(op, Op::Atomic(_, access) if access.space == Space::Generic);
                in_kernel.add(op);
            }
        });
        if casts.contains(&Space::Private)
            && (has_generic_atomic || !context.processor().has_architected_scratch())
        {
            return Err(Unsupported::has("a generic pointer to private memory"));
        }
        let has_casts_to_generic = !casts.is_empty();
        let (so_far, accesses, run_ends) = Default::default();
        let mut survey = Self {
            function,
            usage,
            uniformity,
            layout,
            has_casts_to_generic,
            in_kernel,
            so_far,
            accesses,
            run_ends,
        };
        survey.block(&function.body);
        Ok(survey)
    }

    fn end_run(&mut self) {
        if self.run_ends.last().copied().unwrap_or(0) < self.accesses.len() {
            self.run_ends.push(self.accesses.len());
        }
    }

    fn block(&mut self, block: &Block) {
        self.end_run();
        for statement in &block.statements {
            match statement {
                &Statement::Node(value) if self.usage.is_live(value) => self.node(value),
                Statement::If(it) if self.usage.is_block_live(&it.arms[0]) => {
                    it.arms.iter().for_each(|arm| self.block(arm))
                }
                Statement::Loop(it) if self.usage.is_block_live(&it.body) => {
                    it.body.for_each_node(&mut |value| self.so_far.add(self.function.op(value)));
                    self.block(&it.body);
                }
                _ => {}
            }
        }
        self.end_run();
    }

    fn node(&mut self, value: Value) {
        let op = self.function.op(value);
        let is_plain = matches!(op, Op::Load(access) | Op::Store(access) if access.how.is_plain());
        let interrupts = !is_plain && (op.has_effect() || matches!(op, Op::Image(_)));
        if interrupts {
            self.end_run();
        }
        if let Some(mut access) = op.access() {
            let address = self.function.operand(value, 0);
            let form = Form::of(self.function, self.layout, address, true);
            if access.space == Space::Generic && !self.has_casts_to_generic {
                access.space = Space::Global;
            }
            access.how.align = access.how.align.max(form.align(self.function));
            if matches!(op, Op::Load(_))
                && is_plain
                && matches!(access.space, Space::Global | Space::Constant)
            {
                let is_untouched =
                    |acquired| acquired <= Some(Scope::Group) && !self.in_kernel.has_write_to(access);
                let is_as_at_start = !self.so_far.has_write_to(access)
                    && (self.so_far.acquired.is_none() || is_untouched(self.so_far.acquired));
                let is_invariant = !access.may_meet(access) || is_untouched(self.in_kernel.acquired);
                access.is_scalar = (is_invariant || is_as_at_start)
                    && access.size >= 4
                    && access.how.align >= 4
                    && !self.uniformity.is_divergent(address);
                access.how.is_invariant = is_invariant;
            }
            self.accesses.push(Surveyed { value, op, access, form });
        }
        self.so_far.add(op);
        if interrupts {
            self.end_run();
        }
    }
}

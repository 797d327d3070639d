//! Writes a tree as OpenCL C.

use super::tree::{
    BLOCK, CELLS, Condition, Expression, INPUTS, Kernel, LoopKind, Memory, Operator, Statement,
    UNIFORM_VARIABLES, VARIABLES, factor,
};

pub fn kernel(number: usize, kernel: &Kernel) -> String {
    let initial = |number: usize, owner: &str| format!("({owner} + 1) * {}u >> 7", factor(number));
    let owner = |index| if index < UNIFORM_VARIABLES { "group" } else { "item" };
    let variables: String =
        (0..VARIABLES).map(|index| format!("{}, ", initial(index, owner(index)))).collect();
    let cells: String = (0..CELLS)
        .map(|at| {
            format!(
                "  own[{at}] = {};\n  shared[{at}] = {};\n",
                initial(VARIABLES + at, "item"),
                initial(at, "item")
            )
        })
        .collect();
    format!(
        "static void f{number}(uint *v, bool *flags, uint *own, uint *shared, uint *out, uint *either, global const uint *in) {{\n{}}}\n\
         kernel void k{number}(global uint *results, global const uint *in) {{\n  \
         local uint all_shared[{BLOCK}][{CELLS}];\n  \
         uint group = get_group_id(0), item = group * {BLOCK} + get_local_id(0), own[{CELLS}], v[] = {{{variables}}};\n  \
         bool flags[] = {{group & 1, item & 2}};\n  \
         uint *shared = all_shared[get_local_id(0)], *out = results + item * {CELLS};\n{cells}  \
         f{number}(v, flags, own, shared, out, item % 3 ? out : shared, in);\n  \
         for (int i = 0; i < {VARIABLES}; i++) out[i % {CELLS}] = out[i % {CELLS}] * 31 + v[i];\n  \
         for (int i = 0; i < {CELLS}; i++) out[i] += own[i] * 5 + shared[i] * 7 + flags[i % 2];\n}}\n",
        block(&kernel.body, 0)
    )
}

fn cell(memory: Memory, index: &Expression) -> String {
    let name = match memory {
        Memory::Private => "own",
        Memory::Local => "shared",
        Memory::Global => "out",
        Memory::Either => "either",
    };
    format!("{name}[{} % {CELLS}]", expression(index))
}

fn expression(it: &Expression) -> String {
    match it {
        Expression::Constant(value) => format!("{value}u"),
        Expression::Variable(index) => format!("v[{index}]"),
        Expression::Counter(depth) => format!("(uint)n{depth}"),
        Expression::Input(index) => format!("in[{} % {INPUTS}]", expression(index)),
        Expression::Load(memory, index) => cell(*memory, index),
        Expression::Choose(test, sides) => {
            format!("({} ? {} : {})", condition(test), expression(&sides[0]), expression(&sides[1]))
        }
        Expression::Binary(operator, sides) => {
            let (a, b) = (expression(&sides[0]), expression(&sides[1]));
            match operator {
                Operator::Add => format!("({a} + {b})"),
                Operator::Subtract => format!("({a} - {b})"),
                Operator::Multiply => format!("({a} * {b})"),
                Operator::Xor => format!("({a} ^ {b})"),
                Operator::And => format!("({a} & {b})"),
                Operator::ShiftRight => format!("({a} >> {b})"),
                Operator::Remainder => format!("({a} % ({b} | 1))"),
            }
        }
    }
}

fn condition(it: &Condition) -> String {
    match it {
        Condition::Flag(index) => format!("flags[{index}]"),
        Condition::Lacks(value, bits) => format!("!({} & {bits})", expression(value)),
        Condition::Less { is_signed, sides } => {
            let cast = if *is_signed { "(int)" } else { "" };
            format!("({cast}{} < {cast}{})", expression(&sides[0]), expression(&sides[1]))
        }
        Condition::Not(inner) => format!("!{}", condition(inner)),
        Condition::And(sides) => format!("({} && {})", condition(&sides[0]), condition(&sides[1])),
        Condition::Or(sides) => format!("({} || {})", condition(&sides[0]), condition(&sides[1])),
    }
}

/// `loops` is how many are around it.
fn block(statements: &[Statement], loops: usize) -> String {
    statements.iter().map(|it| statement(it, loops) + "\n").collect()
}

fn statement(it: &Statement, loops: usize) -> String {
    match it {
        Statement::Assign(index, value) => format!("v[{index}] = {};", expression(value)),
        Statement::SetFlag(index, test) => format!("flags[{index}] = {};", condition(test)),
        Statement::Store(memory, index, value) => {
            format!("{} = {};", cell(*memory, index), expression(value))
        }
        Statement::If(test, [then, otherwise]) => {
            format!(
                "if ({}) {{\n{}}} else {{\n{}}}",
                condition(test),
                block(then, loops),
                block(otherwise, loops)
            )
        }
        Statement::Switch(value, cases) => {
            let label = |index: usize| {
                if index + 1 == cases.len() { "default".into() } else { format!("case {index}") }
            };
            let arms: String = cases
                .iter()
                .enumerate()
                .map(|(index, body)| format!("{}:\n{}", label(index), block(body, loops)))
                .collect();
            format!("switch ({} % {}) {{\n{arms}}}", expression(value), cases.len())
        }
        Statement::Loop(kind, count, body) => {
            let (start, body) = (
                format!("int n{loops} = 0, end{loops} = {} % 6;", expression(count)),
                block(body, loops + 1),
            );
            match kind {
                LoopKind::For => format!("for ({start} n{loops} < end{loops}; n{loops}++) {{\n{body}}}"),
                LoopKind::While(test) => format!(
                    "{{ {start} while (n{loops}++ < end{loops} && {}) {{\n{body}}} }}",
                    condition(test)
                ),
                LoopKind::DoWhile => {
                    format!("{{ {start} do {{\n{body}}} while (++n{loops} < end{loops}); }}")
                }
            }
        }
        Statement::Labelled(label, body) => format!("{{\n{}}} label{label}:;", block(body, loops)),
        Statement::Break => "break;".into(),
        Statement::Continue => "continue;".into(),
        Statement::Goto(label) => format!("goto label{label};"),
        Statement::Return => "return;".into(),
    }
}

//! What a kernel is made of. Every value is an unsigned dword.

/// A work-group ends in a partial wave of either size.
pub const BLOCK: usize = 80;
pub const GROUPS: usize = 2;
/// What each work-item has of each kind of memory.
pub const CELLS: usize = 4;
pub const INPUTS: usize = 64;
pub const VARIABLES: usize = 6;
/// The first variables start with one value in a whole work-group.
pub const UNIFORM_VARIABLES: usize = 3;
pub const FLAGS: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Memory {
    Private,
    Local,
    Global,
    /// LDS or global memory, as the work-item's number decides, through a generic pointer.
    Either,
}

#[derive(Clone, Copy)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Xor,
    And,
    /// By the second operand modulo 32.
    ShiftRight,
    /// By the second operand with its lowest bit set.
    Remainder,
}

pub enum Expression {
    Constant(u32),
    Variable(usize),
    /// Of the loop at this depth.
    Counter(usize),
    Input(Box<Expression>),
    Load(Memory, Box<Expression>),
    Binary(Operator, Box<[Expression; 2]>),
    Choose(Box<Condition>, Box<[Expression; 2]>),
}

pub enum Condition {
    Flag(usize),
    /// Whether the value has none of these bits.
    Lacks(Expression, u32),
    Less {
        is_signed: bool,
        sides: [Expression; 2],
    },
    Not(Box<Condition>),
    And(Box<[Condition; 2]>),
    Or(Box<[Condition; 2]>),
}

pub enum LoopKind {
    For,
    /// It also stops when this fails.
    While(Condition),
    DoWhile,
}

pub enum Statement {
    Assign(usize, Expression),
    SetFlag(usize, Condition),
    /// The index and the value.
    Store(Memory, Expression, Expression),
    If(Condition, [Vec<Statement>; 2]),
    /// On the value modulo the number of cases, of which the last is the default. A case runs on into the next.
    Switch(Expression, Vec<Vec<Statement>>),
    /// Runs as often as the value says, modulo 6.
    Loop(LoopKind, Expression, Vec<Statement>),
    /// Statements with this label at their end.
    Labelled(usize, Vec<Statement>),
    Break,
    Continue,
    Goto(usize),
    Return,
}

/// A kernel calls this function, and then adds its variables, flags and other memory to its global cells.
pub struct Kernel {
    pub body: Vec<Statement>,
}

/// The first value of a variable or a cell, from its number and that of the work-item or the work-group.
pub fn initial(number: usize, owner: u32) -> u32 {
    (owner + 1).wrapping_mul(factor(number)) >> 7
}

pub fn factor(number: usize) -> u32 {
    0x9e37_79b9u32.wrapping_mul(2 * number as u32 + 1)
}

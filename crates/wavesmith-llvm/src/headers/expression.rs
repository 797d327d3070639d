//! Works out the expression of an `#if`, as far as its macros are known.

use super::tokens::{Token, Tokens};
use std::cell::Cell;

/// `None` is unknown.
type Value = Option<i64>;

/// Keeps a hostile condition from using up the stack or the time.
const MOST_OPERANDS: usize = 256;

/// Those of two signs come first, and each has its precedence.
#[rustfmt::skip]
const OPERATORS: &[(&str, u8)] = &[
    ("||", 1), ("&&", 2), ("==", 6), ("!=", 6), ("<=", 7), (">=", 7), ("<<", 8), (">>", 8),
    ("|", 3), ("^", 4), ("&", 5), ("<", 7), (">", 7), ("+", 9), ("-", 9), ("*", 10), ("/", 10), ("%", 10),
];

pub trait Facts {
    fn is_defined(&self, name: &[u8]) -> Option<bool>;
    /// What the name stands for in a condition.
    fn body(&self, name: &[u8]) -> Option<Vec<u8>>;
    fn has_header(&self, name: &str) -> bool;
}

pub fn evaluate(text: &[u8], facts: &dyn Facts) -> Value {
    let tokens: Vec<_> = Tokens::new(text).collect();
    let mut parser = Parser { rest: &tokens, facts, operands: &Cell::new(0) };
    parser.choice().filter(|_| parser.rest.is_empty())
}

struct Parser<'a> {
    rest: &'a [Token<'a>],
    facts: &'a dyn Facts,
    operands: &'a Cell<usize>,
}

impl<'a> Parser<'a> {
    fn is_at(&self, signs: &str) -> bool {
        signs.bytes().enumerate().all(|(index, sign)| self.rest.get(index) == Some(&Token::Punctuation(sign)))
    }

    fn take(&mut self, signs: &str) -> bool {
        let is_there = self.is_at(signs);
        if is_there {
            self.rest = &self.rest[signs.len()..];
        }
        is_there
    }

    fn choice(&mut self) -> Value {
        let condition = self.binary(1);
        if self.operands.get() > MOST_OPERANDS || !self.take("?") {
            return condition;
        }
        let (yes, has_colon, no) = (self.choice(), self.take(":"), self.choice());
        if condition.filter(|_| has_colon)? != 0 { yes } else { no }
    }

    fn binary(&mut self, loosest: u8) -> Value {
        let mut left = self.operand();
        while let Some(&(operator, precedence)) = OPERATORS.iter().find(|(signs, _)| self.is_at(signs))
            && precedence >= loosest
        {
            self.take(operator);
            left = apply(left, operator, self.binary(precedence + 1));
        }
        left
    }

    fn operand(&mut self) -> Value {
        self.operands.set(self.operands.get() + 1);
        let (first, rest) = self.rest.split_first().filter(|_| self.operands.get() <= MOST_OPERANDS)?;
        self.rest = rest;
        match *first {
            Token::Punctuation(b'!') => self.operand().map(|value| (value == 0).into()),
            Token::Punctuation(b'-') => self.operand()?.checked_neg(),
            Token::Punctuation(b'~') => self.operand().map(|value| !value),
            Token::Punctuation(b'(') => {
                let (inner, is_closed) = (self.choice(), self.take(")"));
                inner.filter(|_| is_closed)
            }
            Token::Word(b"defined") => self.defined(),
            Token::Word(b"true") => Some(1),
            Token::Word(digits @ [b'0'..=b'9', ..]) => number(str::from_utf8(digits).ok()?),
            Token::Word(name) if self.take("(") => {
                let arguments = self.arguments();
                let header = header_name(arguments).filter(|_| name == b"__has_include")?;
                Some(self.facts.has_header(&header).into())
            }
            Token::Word(name) => self.expand(name),
            _ => None,
        }
    }

    fn defined(&mut self) -> Value {
        let is_enclosed = self.take("(");
        let [Token::Word(name), rest @ ..] = self.rest else { return None };
        self.rest = rest;
        let is_closed = !is_enclosed || self.take(")");
        self.facts.is_defined(name).filter(|_| is_closed).map(i64::from)
    }

    /// Takes all up to the closing parenthesis, and that too.
    fn arguments(&mut self) -> &'a [Token<'a>] {
        let mut depth = 1;
        let inside = self.rest.iter().take_while(|token| {
            depth += i32::from(**token == Token::Punctuation(b'('))
                - i32::from(**token == Token::Punctuation(b')'));
            depth > 0
        });
        let (inside, rest) = self.rest.split_at(inside.count());
        self.rest = rest.get(1..).unwrap_or_default();
        inside
    }

    /// A body of several operands is unknown, since it would bind to what stands around the name.
    fn expand(&self, name: &[u8]) -> Value {
        let body = self.facts.body(name)?;
        let tokens: Vec<_> = Tokens::new(&body).collect();
        let mut parser = Parser { rest: &tokens, facts: self.facts, operands: self.operands };
        parser.operand().filter(|_| parser.rest.is_empty())
    }
}

fn header_name(tokens: &[Token<'_>]) -> Option<String> {
    let [Token::Punctuation(b'<'), parts @ .., Token::Punctuation(b'>')] = tokens else { return None };
    let texts = parts.iter().map(|part| match part {
        Token::Word(word) => str::from_utf8(word).ok().map(String::from),
        Token::Punctuation(sign) => Some(char::from(*sign).into()),
        _ => None,
    });
    texts.collect()
}

fn number(text: &str) -> Value {
    let digits = text.to_ascii_lowercase().replace('\'', "");
    let digits = digits.trim_end_matches(['u', 'l']);
    match digits.strip_prefix("0x") {
        Some(hexadecimal) => i64::from_str_radix(hexadecimal, 16).ok(),
        None => i64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }).ok(),
    }
}

fn apply(left: Value, operator: &str, right: Value) -> Value {
    // One operand can settle these two.
    match operator {
        "&&" if left == Some(0) || right == Some(0) => return Some(0),
        "||" if left.unwrap_or(0) != 0 || right.unwrap_or(0) != 0 => return Some(1),
        _ => {}
    }
    let (left, right) = (left?, right?);
    match operator {
        "&&" => Some(1),
        "||" => Some(0),
        "==" => Some((left == right).into()),
        "!=" => Some((left != right).into()),
        "<=" => Some((left <= right).into()),
        ">=" => Some((left >= right).into()),
        "<" => Some((left < right).into()),
        ">" => Some((left > right).into()),
        "<<" => left.checked_shl(right.try_into().ok()?),
        ">>" => left.checked_shr(right.try_into().ok()?),
        "|" => Some(left | right),
        "^" => Some(left ^ right),
        "&" => Some(left & right),
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "/" => left.checked_div(right),
        _ => left.checked_rem(right),
    }
}

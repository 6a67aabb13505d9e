//! Turns TypeScript into JavaScript by erasing its types, so no line or column moves.

mod edits;
mod erase;
mod function_body;

use std::panic::catch_unwind;

use corosensei::stack::DefaultStack;
use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;

use edits::{Edits, Layout};

const STACK_PER_BYTE: usize = 4 << 10;
const SMALLEST_STACK: usize = 2 << 20;
const LARGEST_STACK: usize = 4 << 30;

/// Why a source could not be turned into JavaScript.
#[derive(Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    /// Where the fault starts, in bytes.
    pub offset: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The source is not TypeScript.
    Invalid,
    /// The source needs code generated for it, as an `enum` does.
    Unsupported,
}

impl Error {
    fn unsupported(message: impl Into<String>, offset: u32) -> Self {
        Self { kind: ErrorKind::Unsupported, message: message.into(), offset: offset as usize }
    }
}

/// Replaces every type in `source` with white space.
pub fn strip(source: &str) -> Result<String, Error> {
    // The parser recurses as deep as the source nests, so it gets a stack to match. Pages that it
    // never touches cost nothing.
    let wanted = source.len().saturating_mul(STACK_PER_BYTE).clamp(SMALLEST_STACK, LARGEST_STACK);
    let mut sizes = std::iter::successors(Some(wanted), |size| Some(size / 2).filter(|half| *half >= SMALLEST_STACK));
    let work = || rewrite(source, Layout::KeepColumns, |_, _| Ok(()));
    let stack = sizes.find_map(|size| DefaultStack::new(size).ok());
    let outcome = stack.and_then(|stack| corosensei::on_stack(stack, || catch_unwind(work).ok()));
    outcome.unwrap_or_else(|| Err(Error::unsupported("The TypeScript parser could not run", 0)))
}

/// Turns an ES module into the body of a function that returns its exports, keeping line numbers.
///
/// The function takes `__import(id)` and `__defer(id)`, which give the exports of another module
/// now or on first use; `resolve` maps each specifier to its id. Exports are values, not live bindings.
pub fn module_to_function_body(source: &str, resolve: impl Fn(&str) -> String) -> Result<String, Error> {
    let body = rewrite(source, Layout::KeepLines, |program, edits| function_body::link(program, edits, &resolve))?;
    Ok(format!("'use strict';{body}"))
}

fn rewrite(
    source: &str,
    layout: Layout,
    edit_further: impl FnOnce(&Program, &mut Edits) -> Result<(), Error>,
) -> Result<String, Error> {
    let allocator = Allocator::default();
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    let parsed = Parser::new(&allocator, source, SourceType::ts()).with_options(options).parse();
    if let Some(fault) = parsed.diagnostics.iter().next() {
        let offset = fault.labels.iter().next().map_or(0, |label| label.offset() as usize);
        return Err(Error { kind: ErrorKind::Invalid, message: fault.message.to_string(), offset });
    }
    let mut edits = Edits::default();
    erase::erase(&parsed.program, &mut edits)?;
    edit_further(&parsed.program, &mut edits)?;
    Ok(edits.apply(source, layout))
}

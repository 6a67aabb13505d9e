//! The lines around the chunks of a chunked body.

use crate::Leniency;
use crate::bytes::{is_blank, is_token};
use crate::error::{Code, Result, fail};

/// For each chunk.
const MAX_EXTENSIONS_SIZE: u32 = 16 * 1024;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Step {
    AfterData,
    AfterDataCr,
    #[default]
    FirstDigit,
    Digits,
    Padding,
    Extension,
    Name,
    Value,
    Quoted,
    Escaped,
    AfterQuote,
    LineFeed,
}

/// What lies between the data of one chunk and the data of the next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ChunkLine {
    step: Step,
    size: u64,
    extensions_size: u32,
}

impl ChunkLine {
    pub fn after_data() -> Self {
        Self { step: Step::AfterData, ..Self::default() }
    }

    /// Takes bytes from `input`; gives the next chunk's size once its line is whole.
    pub fn scan(&mut self, input: &mut &[u8], leniency: Leniency) -> Result<Option<u64>> {
        let is_insecure = leniency == Leniency::Insecure;
        while let Some(&byte) = input.first() {
            let next = self.step(byte, is_insecure)?;
            *input = &input[1..];
            let Some(next) = next else { return Ok(Some(self.size)) };
            self.step = next;
        }
        Ok(None)
    }

    fn step(&mut self, byte: u8, is_insecure: bool) -> Result<Option<Step>> {
        use Step::*;
        if matches!(self.step, Padding | Extension | Name | Value | Quoted | Escaped | AfterQuote) && byte != b'\r' {
            self.extensions_size += 1;
            if self.extensions_size > MAX_EXTENSIONS_SIZE {
                return fail(Code::ExtensionsTooLarge, "Chunk extensions overflow");
            }
        }
        Ok(Some(match (self.step, byte) {
            (AfterData, b'\r') => AfterDataCr,
            (AfterDataCr, b'\n') => FirstDigit,
            (AfterData, b'\n') if is_insecure => FirstDigit,
            (AfterData, b'\n') => return fail(Code::MissingCr, "Missing expected CR after chunk data"),
            (AfterData | AfterDataCr, _) => return fail(Code::Syntax, "Expected LF after chunk data"),

            (FirstDigit | Digits, _) if let Some(digit) = char::from(byte).to_digit(16) => {
                let Some(shifted) = self.size.checked_mul(16) else {
                    return fail(Code::ChunkSize, "Chunk size overflow");
                };
                self.size = shifted + u64::from(digit);
                Digits
            }
            (Digits | Padding, _) if is_insecure && is_blank(byte) => Padding,
            (Digits | Padding | Name | Value | AfterQuote, b'\r') => LineFeed,
            (Digits | Padding | Name | Value | AfterQuote, b';') => Extension,
            (Digits | Padding | Name | Value | AfterQuote, b'\n') if is_insecure => return Ok(None),
            (Digits, b'\n') => return fail(Code::MissingCr, "Missing expected CR after chunk size"),
            (FirstDigit | Digits | Padding, _) => return fail(Code::ChunkSize, "Invalid character in chunk size"),

            (Extension | Name, _) if is_token(byte) => Name,
            (Extension, _) => return fail(Code::Syntax, "Invalid character in chunk extensions"),
            (Name, b'=') => Value,
            (Name, b'\n') => return fail(Code::MissingCr, "Missing expected CR after chunk extension name"),
            (Name, _) => return fail(Code::Syntax, "Invalid character in chunk extensions name"),
            (Value, b'"') => Quoted,
            (Value, _) if is_token(byte) => Value,
            (Value | AfterQuote, b'\n') => {
                return fail(Code::MissingCr, "Missing expected CR after chunk extension value");
            }
            (Value, _) => return fail(Code::Syntax, "Invalid character in chunk extensions value"),
            (Quoted, b'"') => AfterQuote,
            (Quoted, b'\\') => Escaped,
            (Quoted | Escaped, _) if byte == b'\t' || !byte.is_ascii_control() => Quoted,
            (Quoted | Escaped, _) => return fail(Code::Syntax, "Invalid character in chunk extensions quoted value"),
            (AfterQuote, _) => return fail(Code::Syntax, "Invalid character in chunk extensions quote value"),

            (LineFeed, b'\n') => return Ok(None),
            (LineFeed, _) => return fail(Code::Syntax, "Expected LF after chunk size"),
        }))
    }
}

//! Replaces the one function of the shared V8 that a tenth of each start was spent in.
//!
//! V8 draws three random primes for its string hash. Its Miller-Rabin round multiplies by repeated
//! addition, with a division for every bit. This round gives the same answers, and so the same primes, with
//! x86-64's 128-bit product. The static V8 has the same search, but inlined.

#![allow(unsafe_code)]

use object::{Object, ObjectSection, ObjectSymbol};

use crate::Result;
use crate::trim::Library;

/// `detail::sprp(unsigned long long n, unsigned long long base)`
const SLOW_ROUND: &str = "_ZN6detailL4sprpEyy";

// It touches only registers that the slow one does, which is all that its caller relies on.
std::arch::global_asm!(
    ".globl rondo_prime_round, rondo_prime_round_end",
    "rondo_prime_round:",
    "    lea r9, [rdi - 1]",
    "    bsf rcx, r9",
    "    mov r8, r9",
    "    shr r8, cl", // n - 1 = r8 * 2^rcx
    "    mov r10d, 1",
    "2:  test r8b, 1", // r10 = base^r8 mod n
    "    jz 3f",
    "    mov rax, r10",
    "    mul rsi",
    "    div rdi",
    "    mov r10, rdx",
    "3:  mov rax, rsi",
    "    mul rsi",
    "    div rdi",
    "    mov rsi, rdx",
    "    shr r8, 1",
    "    jnz 2b",
    "    cmp r10, 1",
    "    je 5f",
    "4:  cmp r10, r9", // one of rcx successive squares must be n - 1
    "    je 5f",
    "    mov rax, r10",
    "    mul r10",
    "    div rdi",
    "    mov r10, rdx",
    "    dec ecx",
    "    jnz 4b",
    "    xor eax, eax",
    "    ret",
    "5:  mov eax, 1",
    "    ret",
    "rondo_prime_round_end:",
);

unsafe extern "sysv64" {
    /// Whether `n` is a strong probable prime. It must be odd, and greater than `base`.
    fn rondo_prime_round(n: u64, base: u64) -> u32;
    static rondo_prime_round_end: u8;
}

/// Known answers: two primes, a strong pseudoprime to the prime bases up to 23, and a Carmichael number.
const ANSWERS: [(u64, u64, u32); 5] =
    [(u64::MAX - 58, 2, 1), (65537, 3, 1), (3825123056546413051, 23, 1), (3825123056546413051, 37, 0), (561, 2, 0)];

/// A library without that function is left as it is.
pub fn quicken(library: &Library, copy: &mut [u8]) -> Result {
    let Some(slow) = library.symbol_by_name(SLOW_ROUND) else { return Ok(()) };
    // SAFETY: each number is odd and greater than its base.
    if ANSWERS.iter().any(|&(n, base, answer)| unsafe { rondo_prime_round(n, base) } != answer) {
        return Err("the prime test gives a wrong answer".into());
    }
    let start = rondo_prime_round as *const u8;
    // SAFETY: the two labels enclose the code above.
    let code = unsafe { std::slice::from_raw_parts(start, (&raw const rondo_prime_round_end).addr() - start.addr()) };
    let text = library.section_by_name(".text").ok_or("V8's library has no code")?;
    let offset = text.file_range().ok_or("V8's library has no code")?.0 + slow.address() - text.address();
    let place = copy[offset as usize..][..slow.size() as usize].get_mut(..code.len());
    place.ok_or("V8's prime test is shorter than its replacement")?.copy_from_slice(code);
    Ok(())
}

//! The time in whole milliseconds, which each new timer asks for.

use std::cell::Cell;

use crate::process::started_at;

const NANOSECONDS_PER_MILLISECOND: u32 = 1_000_000;
/// No processor with a steady counter has one slower than 500 MHz.
const MOST_NANOSECONDS_PER_TICK: u32 = 2;

#[derive(Clone, Copy)]
struct Reading {
    milliseconds: f64,
    ticks: u64,
    /// The millisecond cannot end within this many ticks.
    holds_for: u64,
}

thread_local! {
    static LAST: Cell<Reading> = const { Cell::new(Reading { milliseconds: 0.0, ticks: 0, holds_for: 0 }) };
}

/// The processor's counter, if it keeps its pace even while the processor sleeps.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
#[inline]
fn steady_ticks() -> Option<u64> {
    use std::arch::x86_64::{__cpuid, _rdtsc};
    use std::sync::LazyLock;

    const POWER_MANAGEMENT: u32 = 0x8000_0007;
    const INVARIANT_COUNTER: u32 = 1 << 8;
    static IS_STEADY: LazyLock<bool> = LazyLock::new(|| __cpuid(POWER_MANAGEMENT).edx & INVARIANT_COUNTER != 0);
    // SAFETY: every x86-64 processor has the instruction.
    IS_STEADY.then(|| unsafe { _rdtsc() })
}

#[cfg(not(target_arch = "x86_64"))]
fn steady_ticks() -> Option<u64> {
    None
}

/// Since the process started. The counter costs a third of what the clock does, and can show that it has not moved on.
#[inline]
pub fn milliseconds() -> f64 {
    let (last, ticks) = (LAST.get(), steady_ticks());
    if ticks.is_some_and(|ticks| ticks.wrapping_sub(last.ticks) < last.holds_for) {
        return last.milliseconds;
    }
    let elapsed = started_at().elapsed();
    let milliseconds = (elapsed.as_secs() * 1000 + u64::from(elapsed.subsec_millis())) as f64;
    let left = NANOSECONDS_PER_MILLISECOND - elapsed.subsec_nanos() % NANOSECONDS_PER_MILLISECOND;
    LAST.set(Reading { milliseconds, ticks: ticks.unwrap_or(0), holds_for: (left / MOST_NANOSECONDS_PER_TICK).into() });
    milliseconds
}

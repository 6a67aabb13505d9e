//! Copies of a few bytes.

use std::mem::MaybeUninit;

/// As `write_copy_of_slice`. The C library copies a few bytes under a mask, and whatever reads them next stalls.
#[inline(always)]
pub fn copy<'a>(source: &[u8], target: &'a mut [MaybeUninit<u8>]) -> &'a mut [u8] {
    #[inline(always)]
    fn both_ends<const WIDTH: usize>(source: &[u8], target: &mut [MaybeUninit<u8>]) {
        let last = source.len() - WIDTH;
        target[..WIDTH].write_copy_of_slice(&source[..WIDTH]);
        target[last..][..WIDTH].write_copy_of_slice(&source[last..]);
    }
    let target = &mut target[..source.len()];
    match source.len() {
        1 => both_ends::<1>(source, target),
        2..4 => both_ends::<2>(source, target),
        4..8 => both_ends::<4>(source, target),
        8..16 => both_ends::<8>(source, target),
        16..32 => both_ends::<16>(source, target),
        32..=64 => both_ends::<32>(source, target),
        _ => _ = target.write_copy_of_slice(source),
    }
    // SAFETY: each way writes all of it.
    unsafe { target.assume_init_mut() }
}

/// Copies as much as both hold, and counts it.
#[inline]
pub fn copy_what_fits(source: &[u8], target: &mut [u8]) -> usize {
    let source = &source[..source.len().min(target.len())];
    // SAFETY: `copy` writes only bytes that have a value.
    copy(source, unsafe { &mut *(std::ptr::from_mut(target) as *mut [MaybeUninit<u8>]) }).len()
}

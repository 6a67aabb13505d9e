//! Primes. Big numbers cross to and from JavaScript as big-endian bytes.

use openssl::bn::{BigNum, BigNumContext};
use rondo_engine::{Callback, Error, Result, Scope, binding};

use super::Outcome;
use super::failure::{now, run};

pub fn big(bytes: &[u8]) -> Outcome<BigNum> {
    // The crate panics beyond this.
    if bytes.len() > i32::MAX as usize {
        return Err(Error::out_of_range("The number is too big").into());
    }
    Ok(BigNum::from_slice(bytes)?)
}

#[binding]
pub fn generate_prime(
    scope: &mut Scope,
    bits: i32,
    is_safe: bool,
    modulus: Option<&[u8]>,
    remainder: Option<&[u8]>,
    done: Option<Callback>,
) -> Result<Option<Vec<u8>>> {
    let (modulus, remainder) = now(scope, || Ok((modulus.map(big).transpose()?, remainder.map(big).transpose()?)))?;
    // OpenSSL would search for ever.
    if let Some(modulus) = &modulus {
        if modulus.num_bits() > bits {
            return Err(Error::out_of_range("invalid options.add"));
        }
        if remainder.as_ref().is_some_and(|remainder| remainder >= modulus) {
            return Err(Error::out_of_range("invalid options.rem"));
        }
    }
    run(scope, done, move || {
        let mut prime = BigNum::new()?;
        prime.generate_prime(bits, is_safe, modulus.as_deref(), remainder.as_deref())?;
        Ok(prime.to_vec())
    })
}

#[binding]
pub fn is_prime(scope: &mut Scope, candidate: &[u8], checks: i32, done: Option<Callback>) -> Result<Option<bool>> {
    let candidate = now(scope, || big(candidate))?;
    run(scope, done, move || Ok(candidate.is_prime_fasttest(checks, &mut *BigNumContext::new()?, true)?))
}

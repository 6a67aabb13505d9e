//! The arithmetic behind the DiffieHellman and ECDH classes, which keep their numbers in JavaScript.

use openssl::bn::{BigNum, BigNumContext};
use openssl::dh::Dh;
use openssl::ec::{EcGroup, EcPoint, PointConversionForm};
use rondo_engine::{ErrorClass, Result, Scope, binding};

use super::failure::now;
use super::ffi::{checks, names, operations};
use super::numbers::big;
use super::{Failure, Outcome};

const LIBRARY_DH: i32 = 5;
const REASON_BAD_GENERATOR: i32 = 101;
const REASON_MODULUS_TOO_SMALL: i32 = 126;

/// The groups of RFC 2409 and RFC 3526, whose generator is 2.
#[binding]
pub fn group_prime(name: &str) -> Option<Vec<u8>> {
    let prime = match name.to_ascii_lowercase().as_str() {
        "modp1" => BigNum::get_rfc2409_prime_768(),
        "modp2" => BigNum::get_rfc2409_prime_1024(),
        "modp5" => BigNum::get_rfc3526_prime_1536(),
        "modp14" => BigNum::get_rfc3526_prime_2048(),
        "modp15" => BigNum::get_rfc3526_prime_3072(),
        "modp16" => BigNum::get_rfc3526_prime_4096(),
        "modp17" => BigNum::get_rfc3526_prime_6144(),
        "modp18" => BigNum::get_rfc3526_prime_8192(),
        _ => return None,
    };
    prime.ok().map(|prime| prime.to_vec())
}

fn group(prime: &[u8], generator: &[u8]) -> Outcome<Dh<openssl::pkey::Params>> {
    let generator = big(generator)?;
    if generator.num_bits() < 2 {
        return Err(Failure::foreseen(LIBRARY_DH, REASON_BAD_GENERATOR));
    }
    Ok(Dh::from_pqg(big(prime)?, None, generator)?)
}

#[binding]
pub fn generate_group_prime(scope: &mut Scope, bits: i32, generator: i32) -> Result<Vec<u8>> {
    now(scope, || {
        if bits < 2 {
            return Err(Failure::foreseen(LIBRARY_DH, REASON_MODULUS_TOO_SMALL));
        }
        Ok(Dh::generate_params(bits as u32, generator.max(0) as u32)?.prime_p().to_vec())
    })
}

/// Unless `is_thorough`, it only refuses a generator below 2.
#[binding]
pub fn group_faults(scope: &mut Scope, prime: &[u8], generator: &[u8], is_thorough: bool) -> Result<i32> {
    now(scope, || {
        group(prime, generator).and_then(|group| if is_thorough { checks::group_faults(&group) } else { Ok(0) })
    })
}

/// A private number, new unless one is given, and its public one.
#[binding]
pub fn group_keys(
    scope: &mut Scope,
    prime: &[u8],
    generator: &[u8],
    private: Option<&[u8]>,
) -> Result<(Vec<u8>, Vec<u8>)> {
    now(scope, || {
        let group = group(prime, generator)?;
        let keys = match private {
            Some(private) => group.set_private_key(big(private)?)?,
            None => group.generate_key()?,
        };
        Ok((keys.private_key().to_vec(), keys.public_key().to_vec_padded(keys.prime_p().num_bytes())?))
    })
}

#[binding]
pub fn group_secret(scope: &mut Scope, prime: &[u8], generator: &[u8], private: &[u8], peer: &[u8]) -> Result<Vec<u8>> {
    let refusal = |message| Err(Failure::coded(ErrorClass::RangeError, "ERR_CRYPTO_INVALID_KEYLEN", message));
    now(scope, || {
        let (group, peer, mut largest) = (group(prime, generator)?, big(peer)?, big(prime)?);
        largest.sub_word(2)?;
        if peer.num_bits() < 2 {
            return refusal("Supplied key is too small");
        }
        if peer > largest {
            return refusal("Supplied key is too large");
        }
        // The public number plays no part.
        operations::padded_secret(&group.set_key(BigNum::new()?, big(private)?)?, &peer)
    })
}

#[binding]
pub fn curve_names() -> Vec<&'static str> {
    names::curves().iter().filter_map(|curve| curve.short_name().ok()).collect()
}

fn curve(name: &str) -> Option<EcGroup> {
    EcGroup::from_curve_name(names::curve(name)?).ok()
}

/// OpenSSL's name, NIST's, and the bits of the order and of a coordinate.
#[binding]
pub fn find_curve(name: &str) -> Option<(&'static str, Option<&'static str>, u32, u32)> {
    let group = curve(name)?;
    let nid = group.curve_name()?;
    Some((nid.short_name().ok()?, names::nist_name(nid), group.order_bits(), group.degree()))
}

/// `form` is 2 for compressed, 4 for uncompressed and 6 for hybrid. `None` if the point is not on the curve.
#[binding]
pub fn convert_point(name: &str, point: &[u8], form: u32) -> Option<Vec<u8>> {
    let form = match form {
        2 => PointConversionForm::COMPRESSED,
        6 => PointConversionForm::HYBRID,
        _ => PointConversionForm::UNCOMPRESSED,
    };
    let (group, mut scratch) = (curve(name)?, BigNumContext::new().ok()?);
    let point = EcPoint::from_bytes(&group, point, &mut scratch).ok().filter(|point| !point.is_infinity(&group))?;
    point.to_bytes(&group, form, &mut scratch).ok()
}

/// The public point of a private number; `None` if that is 0, or not below the order.
#[binding]
pub fn public_point(name: &str, private: &[u8]) -> Option<Vec<u8>> {
    let (group, mut scratch, mut order) = (curve(name)?, BigNumContext::new().ok()?, BigNum::new().ok()?);
    group.order(&mut order, &mut scratch).ok()?;
    let mut private = big(private).ok().filter(|private| private.num_bits() > 0 && *private < order)?;
    private.set_const_time();
    let mut point = EcPoint::new(&group).ok()?;
    point.mul_generator2(&group, &private, &mut scratch).ok()?;
    point.to_bytes(&group, PointConversionForm::UNCOMPRESSED, &mut scratch).ok()
}

//! The rules of a `net.BlockList`, shared by its clones on all threads.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rondo_engine::binding;
use rondo_reactor::Table;
use rustc_hash::FxHashMap;

use super::address::{ip_version, parse_ip};
use crate::owned::Owned;

/// Addresses are compared as IPv6, so that `::ffff:1.2.3.4` cannot slip past a rule for `1.2.3.4`.
fn number(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_ipv6_mapped().into(),
        IpAddr::V6(address) => address.into(),
    }
}

fn network(address: u128, prefix: u32) -> u128 {
    address & u128::MAX.checked_shl(128 - prefix).unwrap_or(0)
}

/// When a rule was added, and how it is shown.
type Label = (u64, String);

#[derive(Default)]
pub struct Rules {
    addresses: FxHashMap<u128, Label>,
    /// By the length of the prefix.
    subnets: BTreeMap<u32, FxHashMap<u128, Label>>,
    ranges: FxHashMap<(u128, u128), Label>,
    added: u64,
}

type Shared = Arc<Mutex<Rules>>;

/// Lists that are on their way in a message.
static IN_TRANSIT: Mutex<Table<Shared>> = Mutex::new(Table::new());

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn change<Key: std::hash::Hash + Eq>(rules: &mut FxHashMap<Key, Label>, key: Key, label: Option<Label>) {
    match label {
        Some(label) => drop(rules.entry(key).or_insert(label)),
        None => drop(rules.remove(&key)),
    }
}

#[binding]
pub fn create_rules() -> Owned<Shared> {
    Owned::new(Shared::default())
}

/// `second` is a range's last address or a subnet's prefix length. Gives `false` for an impossible rule.
#[binding]
pub fn change_rule(rules: Owned<Shared>, is_added: bool, kind: &str, first: &str, second: &str) -> bool {
    let Some(address) = parse_ip(first) else { return false };
    let mut rules = lock(&rules);
    rules.added += 1;
    let (family, skipped_bits) = if address.is_ipv4() { (4, 96) } else { (6, 0) };
    let order = rules.added;
    let label = |joint| is_added.then(|| (order, format!("{kind}: IPv{family} {first}{joint}{second}")));
    match (kind, parse_ip(second).map(number), second.parse::<u8>().map(|bits| u32::from(bits) + skipped_bits)) {
        ("Address", ..) => change(&mut rules.addresses, number(address), label("")),
        ("Range", Some(last), _) if last >= number(address) => {
            change(&mut rules.ranges, (number(address), last), label("-"));
        }
        ("Subnet", _, Ok(prefix @ ..=128)) => {
            change(rules.subnets.entry(prefix).or_default(), network(number(address), prefix), label("/"));
        }
        _ => return false,
    }
    true
}

#[binding]
pub fn clear_rules(rules: Owned<Shared>) {
    *lock(&rules) = Rules::default();
}

/// Addresses, subnets and then ranges, each with the newest first.
#[binding]
pub fn list_rules(rules: Owned<Shared>) -> Vec<String> {
    let rules = lock(&rules);
    let subnets = rules.subnets.values().flat_map(FxHashMap::values).map(|label| (1, label));
    let addresses = rules.addresses.values().map(|label| (0, label));
    let mut all: Vec<_> = addresses.chain(subnets).chain(rules.ranges.values().map(|label| (2, label))).collect();
    all.sort_by_key(|(group, (order, _))| (*group, std::cmp::Reverse(order)));
    all.into_iter().map(|(_, (_, text))| text.clone()).collect()
}

/// Text that is no address of the given version matches nothing.
#[binding]
pub fn matches_rules(rules: Owned<Shared>, address: &str, is_v4: bool) -> bool {
    let parsed = match is_v4 {
        true => address.parse().ok().map(IpAddr::V4),
        false => parse_ip(address).filter(|_| ip_version(address) == 6),
    };
    let Some(address) = parsed.map(number) else { return false };
    let rules = lock(&rules);
    rules.addresses.contains_key(&address)
        || rules.subnets.iter().any(|(prefix, networks)| networks.contains_key(&network(address, *prefix)))
        || rules.ranges.keys().any(|(first, last)| (*first..=*last).contains(&address))
}

#[binding]
pub fn share_rules(rules: Owned<Shared>) -> u32 {
    let mut in_transit = lock(&IN_TRANSIT);
    // A ticket may be redeemed by many receivers, so each list keeps one for the life of the process.
    let ticket = in_transit.iter().find(|(_, shared)| Arc::ptr_eq(shared, &rules)).map(|(ticket, _)| ticket);
    ticket.unwrap_or_else(|| in_transit.insert(Arc::clone(&rules)))
}

#[binding]
pub fn redeem_rules(ticket: u32) -> Option<Owned<Shared>> {
    lock(&IN_TRANSIT).get(ticket).cloned().map(Owned::new)
}

//! Values named by generation-checked ids, so that a stale id finds nothing instead of a stranger.

const INDEX_BITS: u32 = 22;
/// Ids stay below this, where V8 holds them without allocating, for the first four million slots.
const WIDE: Id = 1 << 31;
/// Those of later slots have that bit set, and fewer generations.
const WIDE_INDEX_BITS: u32 = 28;
/// Freed slots rest in line this deep, so that generations wrap slowly.
const RESTING_SLOTS: usize = 64;

/// Never 0, so 0 can stand for no id.
pub type Id = u32;

fn index_of(id: Id) -> usize {
    (id % (1 << if id < WIDE { INDEX_BITS } else { WIDE_INDEX_BITS })) as usize
}

fn next_id(index: u32, previous: Id) -> Id {
    let (mark, bits) = if index < 1 << INDEX_BITS { (0, INDEX_BITS) } else { (WIDE, WIDE_INDEX_BITS) };
    let generation = ((previous % WIDE) >> bits) % ((WIDE >> bits) - 1) + 1;
    mark | generation << bits | index
}

pub struct Table<T> {
    slots: Vec<(Id, Option<T>)>,
    free: std::collections::VecDeque<u32>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Table<T> {
    pub const fn new() -> Self {
        Self { slots: Vec::new(), free: std::collections::VecDeque::new() }
    }

    pub fn insert(&mut self, value: T) -> Id {
        self.insert_with(|_| value)
    }

    /// Stores a value that needs to know its own id.
    ///
    /// # Panics
    /// With over 268 million values stored at once, whose owners would fill a heap of tens of gigabytes.
    pub fn insert_with(&mut self, make: impl FnOnce(Id) -> T) -> Id {
        let reused = if self.free.len() > RESTING_SLOTS { self.free.pop_front() } else { None };
        let index = reused.unwrap_or_else(|| {
            self.slots.push((0, None));
            self.slots.len() as u32 - 1
        });
        assert!(index < 1 << WIDE_INDEX_BITS, "too many handles");
        let slot = &mut self.slots[index as usize];
        let id = next_id(index, slot.0);
        *slot = (id, Some(make(id)));
        id
    }

    pub fn get(&self, id: Id) -> Option<&T> {
        self.slots.get(index_of(id)).filter(|slot| slot.0 == id)?.1.as_ref()
    }

    pub fn get_mut(&mut self, id: Id) -> Option<&mut T> {
        self.slots.get_mut(index_of(id)).filter(|slot| slot.0 == id)?.1.as_mut()
    }

    pub fn remove(&mut self, id: Id) -> Option<T> {
        let value = self.slots.get_mut(index_of(id)).filter(|slot| slot.0 == id)?.1.take()?;
        self.free.push_back(index_of(id) as u32);
        Some(value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id, &T)> {
        self.slots.iter().filter_map(|(id, value)| Some((*id, value.as_ref()?)))
    }

    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_more_values_than_small_ids_can_name() {
        let mut table = Table::new();
        let values = 0..(1 << INDEX_BITS) + 1000u32;
        let ids: Vec<Id> = values.clone().map(|value| table.insert(value)).collect();
        assert!(ids.iter().map(|&id| table.get(id).copied()).eq(values.map(Some)));

        let latest = &ids[ids.len() - 2000..];
        assert!(latest.iter().all(|&id| table.remove(id).is_some()));
        let fresh: Vec<Id> = (0..2000).map(|value| table.insert(value)).collect();
        assert!(latest.iter().all(|&id| table.get(id).is_none()));
        assert!(fresh.iter().map(|&id| table.remove(id)).eq((0..2000).map(Some)));
    }

    #[test]
    fn generations_wrap_without_changing_the_slot() {
        for index in [0, (1 << INDEX_BITS) - 1, 1 << INDEX_BITS, (1 << WIDE_INDEX_BITS) - 1] {
            (0..2000).fold(0, |previous, _| {
                let id = next_id(index, previous);
                assert!(id != 0 && id != previous && index_of(id) == index as usize);
                id
            });
        }
    }
}

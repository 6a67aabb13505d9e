//! Values named by generation-checked ids, so that a stale id finds nothing instead of a stranger.

const INDEX_BITS: u32 = 22;
const INDEX_MASK: u32 = (1 << INDEX_BITS) - 1;
/// Ids stay below 2³¹, which V8 holds without allocating.
const GENERATIONS: u32 = 1 << (31 - INDEX_BITS);
/// Freed slots rest in line this deep, so that generations wrap slowly.
const RESTING_SLOTS: usize = 64;

/// Never 0, so 0 can stand for no id.
pub type Id = u32;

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
    /// With over four million values stored at once, four times the kernel's limit on descriptors.
    pub fn insert_with(&mut self, make: impl FnOnce(Id) -> T) -> Id {
        let reused = if self.free.len() > RESTING_SLOTS { self.free.pop_front() } else { None };
        let index = reused.unwrap_or_else(|| {
            self.slots.push((0, None));
            self.slots.len() as u32 - 1
        });
        assert!(index <= INDEX_MASK, "too many handles");
        let slot = &mut self.slots[index as usize];
        let generation = (slot.0 >> INDEX_BITS) % (GENERATIONS - 1) + 1;
        let id = generation << INDEX_BITS | index;
        *slot = (id, Some(make(id)));
        id
    }

    pub fn get(&self, id: Id) -> Option<&T> {
        self.slots.get((id & INDEX_MASK) as usize).filter(|slot| slot.0 == id)?.1.as_ref()
    }

    pub fn get_mut(&mut self, id: Id) -> Option<&mut T> {
        self.slots.get_mut((id & INDEX_MASK) as usize).filter(|slot| slot.0 == id)?.1.as_mut()
    }

    pub fn remove(&mut self, id: Id) -> Option<T> {
        let value = self.slots.get_mut((id & INDEX_MASK) as usize).filter(|slot| slot.0 == id)?.1.take()?;
        self.free.push_back(id & INDEX_MASK);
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

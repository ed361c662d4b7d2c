/// Numbers, each once, that are listed and cleared in time with how many there are.
#[derive(Default)]
pub(crate) struct IndexSet {
    bits: Vec<u64>,
    pub(crate) list: Vec<u32>,
}

impl IndexSet {
    #[inline]
    pub(crate) fn contains(&self, index: usize) -> bool {
        let word = self.bits.get(index / 64);
        word.is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    #[inline]
    pub(crate) fn insert(&mut self, index: usize) {
        if !self.contains(index) {
            if index / 64 >= self.bits.len() {
                self.bits.resize(index / 64 + 1, 0);
            }
            self.bits[index / 64] |= 1 << (index % 64);
            self.list.push(index as u32);
        }
    }

    pub(crate) fn clear(&mut self) {
        for index in self.list.drain(..) {
            self.bits[index as usize / 64] = 0;
        }
    }
}

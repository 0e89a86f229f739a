//! A list that can grow while its items are borrowed.

use std::cell::{Cell, OnceCell};

/// Chunk `n` holds `2^n` items and never moves.
pub(super) struct Store<T> {
    chunks: [OnceCell<Box<[OnceCell<T>]>>; 32],
    len: Cell<usize>,
}

impl<T> Default for Store<T> {
    fn default() -> Self {
        Self { chunks: Default::default(), len: Cell::new(0) }
    }
}

impl<T> Store<T> {
    pub(super) fn len(&self) -> usize {
        self.len.get()
    }

    pub(super) fn get(&self, index: usize) -> Option<&T> {
        let (chunk, slot) = position(index);
        self.chunks[chunk].get()?[slot].get()
    }

    pub(super) fn push(&self, item: T) -> &T {
        let (chunk, slot) = position(self.len.replace(self.len() + 1));
        let slots =
            self.chunks[chunk].get_or_init(|| (0..1_usize << chunk).map(|_| OnceCell::new()).collect());
        slots[slot].get_or_init(|| item)
    }
}

fn position(index: usize) -> (usize, usize) {
    let chunk = (index + 1).ilog2() as usize;
    (chunk, index + 1 - (1 << chunk))
}

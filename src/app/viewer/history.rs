//! Undo and redo.

/// A value with its past. All the changes between two calls of [`History::settle`] are one step.
#[derive(Clone, Debug, Default)]
pub struct History<T> {
    pub now: T,
    settled: T,
    past: Vec<T>,
    future: Vec<T>,
}

impl<T: Clone + PartialEq> History<T> {
    pub fn new(value: T) -> Self {
        Self { settled: value.clone(), now: value, past: Vec::new(), future: Vec::new() }
    }

    pub fn settle(&mut self) {
        if self.now != self.settled {
            self.past.push(std::mem::replace(&mut self.settled, self.now.clone()));
            self.future.clear();
        }
    }

    pub fn can_undo(&self) -> bool {
        self.now != self.settled || !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        self.now == self.settled && !self.future.is_empty()
    }

    /// False if there was nothing to undo.
    pub fn undo(&mut self) -> bool {
        self.settle();
        let Some(earlier) = self.past.pop() else { return false };
        self.now = earlier.clone();
        self.future.push(std::mem::replace(&mut self.settled, earlier));
        true
    }

    /// False if there was nothing to redo.
    pub fn redo(&mut self) -> bool {
        self.settle();
        let Some(later) = self.future.pop() else { return false };
        self.now = later.clone();
        self.past.push(std::mem::replace(&mut self.settled, later));
        true
    }
}

/// Union-find. A set's id is its lowest member, so the order of joins does not matter.
pub(crate) struct Components {
    parents: Vec<usize>,
}

impl Components {
    pub fn new(len: usize) -> Self {
        Self { parents: (0..len).collect() }
    }

    fn find(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b)] = a.min(b);
    }

    /// The id of each member's set.
    pub fn names(&mut self) -> Vec<usize> {
        (0..self.parents.len()).map(|member| self.find(member)).collect()
    }
}

//! Sets of one feature's options, which can be intersected without a branch.

/// The most options of a feature that has no order.
pub(super) const MOST_UNORDERED: usize = 64;

/// Those from `start` up to `end` whose bit is set in `mask`. The options of a number are a range, with
/// every bit set. Those of a feature with no order are bits, within a range that holds them all.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Options {
    pub start: u32,
    pub end: u32,
    pub mask: u64,
}

impl Options {
    pub fn range(start: u32, end: u32) -> Self {
        Self { start, end, mask: u64::MAX }
    }

    pub fn bits(mask: u64) -> Self {
        Self { start: 0, end: MOST_UNORDERED as u32, mask }
    }

    #[inline]
    pub fn and(self, other: Self) -> Self {
        Self {
            start: self.start.max(other.start),
            end: self.end.min(other.end),
            mask: self.mask & other.mask,
        }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.start >= self.end || self.mask == 0
    }

    #[inline]
    pub fn contains(self, option: u32) -> bool {
        self.start <= option && option < self.end && self.mask >> (option % 64) & 1 == 1
    }

    /// The cheapest of one or more, given the row's `own`. Options with no order start with the row's
    /// own, and then come by cost.
    #[inline]
    pub fn cheapest(self, own: u32) -> u32 {
        own.max(self.start).min(self.end - 1).max(self.mask.trailing_zeros())
    }

    /// The options of a feature with no order.
    pub fn each_bit(self) -> impl Iterator<Item = u32> {
        let without_lowest = |mask: &u64| Some(mask & (mask - 1)).filter(|&rest| rest != 0);
        let masks =
            std::iter::successors(Some(self.mask).filter(|&mask| mask != 0), without_lowest);
        masks.map(u64::trailing_zeros)
    }
}

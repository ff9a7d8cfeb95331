//! Listing every point below a cost. Where there are few, asking about them all is a proof for any model.

use crate::space::{Point, Space};

/// Every changed point that costs less than `limit`. It is `None` if there are more than `most`.
pub(super) fn below(space: &Space<'_>, limit: f64, most: usize) -> Option<Vec<Point>> {
    // A point is held as the earlier one that it extends by a change, so that giving up costs little.
    struct Extension {
        parent: usize,
        feature: usize,
        place: i32,
        changes: usize,
        cost: f64,
    }
    let mut all = vec![Extension { parent: 0, feature: 0, place: 0, changes: 0, cost: 0.0 }];
    for (feature, places) in space.features.iter().enumerate() {
        for parent in 0..all.len() {
            let Extension { changes, cost, .. } = all[parent];
            for end in places.ends().filter(|_| changes < space.max_changes) {
                let outwards = (1..=end.abs()).map(|distance| distance * end.signum());
                let priced = outwards.map(|place| (place, cost + places.cost(place)));
                for (place, cost) in priced.take_while(|&(_, cost)| cost < limit) {
                    if all.len() > most {
                        return None;
                    }
                    all.push(Extension { parent, feature, place, changes: changes + 1, cost });
                }
            }
        }
    }
    let point = |mut index: usize| {
        let mut point = space.origin();
        while index > 0 {
            point[all[index].feature] = all[index].place;
            index = all[index].parent;
        }
        point
    };
    Some((1..all.len()).map(point).collect())
}

//! What one tree can see of some rows. Rows that it cannot tell apart, even when their features are
//! mixed with another row's, share a profile.

use ndarray::ArrayView2;
use xai_core::internal::combinations::{Question, SymmetricTree, SymmetricTrees};

use super::classes::{Attribute, Classes};

/// One tree, with the features that it depends on. Its own numbers for those are called players.
pub(super) struct Game<'a> {
    model: &'a SymmetricTrees,
    pub tree: &'a SymmetricTree,
    /// The schema's feature for each player.
    pub features: Vec<usize>,
    /// For each level of the tree, the players that its question asks about, one to a bit.
    pub asked: Vec<u32>,
    feature_of_columns: &'a [usize],
}

/// The features that a tree depends on, in ascending order.
pub(super) fn features_of(
    model: &SymmetricTrees,
    tree: &SymmetricTree,
    feature_of_columns: &[usize],
) -> Vec<usize> {
    let parts = tree.questions.iter().flat_map(|&question| model.questions[question].parts());
    let columns = parts.map(|part| model.readings[part.reading].column());
    let mut features = Vec::from_iter(columns.map(|column| feature_of_columns[column]));
    features.sort_unstable();
    features.dedup();
    features
}

impl<'a> Game<'a> {
    /// The tree must depend on at most 32 features.
    pub fn new(model: &'a SymmetricTrees, tree: usize, feature_of_columns: &'a [usize]) -> Self {
        let tree = &model.trees[tree];
        let features = features_of(model, tree, feature_of_columns);
        let mut game = Self { model, tree, features, asked: Vec::new(), feature_of_columns };
        let asked = |question: &Question| {
            question.parts().iter().fold(0, |asked, part| asked | 1 << game.player(part.reading))
        };
        game.asked = game.questions().map(asked).collect();
        game
    }

    /// The question at each level.
    pub fn questions(&self) -> impl Iterator<Item = &'a Question> + use<'a> {
        let model = self.model;
        self.tree.questions.iter().map(move |&question| &model.questions[question])
    }

    fn player(&self, reading: usize) -> usize {
        let feature = self.feature_of_columns[self.model.readings[reading].column()];
        self.features.partition_point(|&other| other < feature)
    }
}

/// The distinct profiles among some rows.
pub(super) struct Profiles {
    /// The rows, by profile.
    pub rows: Classes,
    /// For each player, what tells the profiles apart on it.
    pub attributes: Vec<Attribute>,
    /// For each level of the tree and each part of its question, the player and each profile's term.
    terms: Vec<Vec<(usize, Vec<u64>)>>,
}

impl Profiles {
    /// `columns` holds a table with each column as a row.
    pub fn new(game: &Game<'_>, columns: ArrayView2<'_, f64>) -> Self {
        Self::of_rows(game, columns, &Vec::from_iter(0..columns.ncols() as u32))
    }

    /// The same for the `chosen` rows of that table.
    pub fn of_rows(game: &Game<'_>, columns: ArrayView2<'_, f64>, chosen: &[u32]) -> Self {
        let (readings, count) = (&game.model.readings, chosen.len());
        let parts = game.questions().flat_map(Question::parts);
        let mut used = Vec::from_iter(parts.map(|part| part.reading));
        used.sort_unstable();
        used.dedup();

        let (mut rows, mut codes) = (Classes::whole(count), vec![vec![0; count]; used.len()]);
        for (&reading, codes) in used.iter().zip(&mut codes) {
            let cells = columns.row(readings[reading].column());
            let cells = cells.as_slice().expect("columns are contiguous");
            let cells = Vec::from_iter(chosen.iter().map(|&row| cells[row as usize]));
            readings[reading].read(&cells, codes);
            rows = rows.split_by(&Attribute::new(codes));
        }
        let codes = Vec::from_iter(codes.iter().map(|codes| rows.pick(codes)));

        let mut by_player =
            Vec::from_iter(game.features.iter().map(|_| Classes::whole(rows.count())));
        for (&reading, codes) in used.iter().zip(&codes) {
            let classes = &mut by_player[game.player(reading)];
            *classes = classes.split_by(&Attribute::new(codes));
        }
        let terms_of = |question: &Question| {
            Vec::from_iter(question.parts().iter().map(|&part| {
                let mut terms = vec![0; rows.count()];
                let codes = &codes[used.partition_point(|&reading| reading < part.reading)];
                question.add_terms(part, readings, codes, &mut terms);
                (game.player(part.reading), terms)
            }))
        };
        Self {
            attributes: by_player.iter().map(|classes| Attribute::new(&classes.of_items)).collect(),
            terms: game.questions().map(terms_of).collect(),
            rows,
        }
    }

    pub fn count(&self) -> usize {
        self.rows.count()
    }

    /// For each of some `classes` of profiles, what `players` add to the key of a level's question.
    pub fn keys(&self, level: usize, players: u32, classes: &Classes) -> Vec<u64> {
        let mut keys = vec![0_u64; classes.count()];
        for (_, terms) in self.terms[level].iter().filter(|(player, _)| players >> player & 1 == 1)
        {
            for (key, &profile) in keys.iter_mut().zip(&classes.examples) {
                *key = key.wrapping_add(terms[profile as usize]);
            }
        }
        keys
    }
}

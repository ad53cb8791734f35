//! The particles of all emitters as rows of one table.

use crate::module::Scalar;
use crate::scene::EmitterId;
use crate::sim::Report;

pub struct Rows {
    /// Every number that some emitter has, such as `position.x`. The id is first.
    pub columns: Vec<(String, Scalar)>,
    /// For each emitter and column: which of its reported attributes has it, and in which word.
    places: Vec<Vec<Option<(usize, usize)>>>,
}

impl Rows {
    pub fn new(report: &Report<'_>) -> Self {
        let (mut columns, mut places) = (Vec::<(String, Scalar)>::new(), Vec::new());
        for attributes in &report.particles {
            let mut own = Vec::new();
            for (index, (column, _)) in attributes.iter().enumerate() {
                for (word, (mut name, scalar)) in
                    column.ty.leaves(&column.name).into_iter().enumerate()
                {
                    // Two emitters may use one name with different types.
                    if columns
                        .iter()
                        .any(|(known, other)| *known == name && *other != scalar)
                    {
                        name = format!("{name}.{}", scalar.name());
                    }
                    let at = columns
                        .iter()
                        .position(|(known, _)| *known == name)
                        .unwrap_or(columns.len());
                    columns.extend((at == columns.len()).then_some((name, scalar)));
                    own.resize(own.len().max(at + 1), None);
                    own[at] = Some((index, word));
                }
            }
            places.push(own);
        }
        places
            .iter_mut()
            .for_each(|own| own.resize(columns.len(), None));
        Self { columns, places }
    }

    /// Calls `write` for each particle, with its emitter and its word in each column that it has.
    pub fn for_each(
        &self,
        report: &Report<'_>,
        mut write: impl FnMut(EmitterId, &[Option<u32>]) -> std::io::Result<()>,
    ) -> std::io::Result<()> {
        let mut row = Vec::new();
        for ((emitter, attributes), places) in report.particles.iter_enumerated().zip(&self.places)
        {
            for particle in 0..report.alive(emitter) {
                let word = |(index, word): (usize, usize)| {
                    attributes[index].1[particle * attributes[index].0.default.len() + word]
                };
                row.clear();
                row.extend(places.iter().map(|place| place.map(word)));
                write(emitter, &row)?;
            }
        }
        Ok(())
    }
}

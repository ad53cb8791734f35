//! Reads FGA vector fields: cells per axis, minimum and maximum corner, then one vector per cell,
//! with x varying fastest.

use super::kind::{DataKind, Format, Member};
use super::{MAX_WORDS, excerpt, too_large};
use crate::source::decode;

const HEADER: usize = 9;

/// The same numbers, with the first three as integers.
fn words(bytes: &[u8]) -> Result<Vec<u32>, String> {
    let (text, mut numbers, mut last_line) = (decode(bytes)?, Vec::new(), 0);
    for (line, words) in (1..).zip(text.lines()) {
        for word in words
            .split(|c: char| c == ',' || c.is_whitespace())
            .filter(|word| !word.is_empty())
        {
            let number = word.parse::<f32>().ok().filter(|number| number.is_finite());
            numbers.push(
                number
                    .ok_or_else(|| format!("line {line} has `{}` for a number", excerpt(word)))?,
            );
            last_line = line;
        }
    }
    let header = numbers.first_chunk::<HEADER>().ok_or_else(|| {
        format!(
            "it is cut short in its header, at line {}",
            last_line.max(1)
        )
    })?;
    if header[..3]
        .iter()
        .any(|side| *side < 1.0 || side.fract() != 0.0)
    {
        return Err(format!(
            "its first three numbers, {:?}, must be whole numbers of cells",
            &header[..3]
        ));
    }
    if (3..6).any(|axis| header[axis] >= header[axis + 3]) {
        return Err("its bounds, the fourth to the ninth number, must be the lowest corner and then the highest".into());
    }
    let (wanted, found) = (
        header[..3]
            .iter()
            .map(|side| f64::from(*side))
            .product::<f64>(),
        (numbers.len() - HEADER) as f64 / 3.0,
    );
    if 3.0 * wanted > MAX_WORDS as f64 {
        return Err(too_large());
    }
    if found != wanted {
        let cause = if found < wanted {
            "is cut short"
        } else {
            "goes on too long"
        };
        return Err(format!(
            "it {cause}: by line {last_line} it has {} vectors, and its header says {wanted}",
            found.floor()
        ));
    }
    Ok(numbers
        .iter()
        .enumerate()
        .map(|(index, number)| {
            if index < 3 {
                *number as u32
            } else {
                number.to_bits()
            }
        })
        .collect())
}

pub static KIND: DataKind = DataKind {
    name: "Field",
    shader: "field",
    members: &[
        Member::value("low", "vec3f"),
        Member::value("high", "vec3f"),
        Member::function("at", ("position", "vec3f"), "vec3f"),
    ],
    part_kind: None,
    formats: &[Format {
        extensions: &["fga"],
        keys: &[],
        read: |file| {
            words(file.bytes)
                .map(Into::into)
                .map_err(|why| file.error(why))
        },
    }],
};

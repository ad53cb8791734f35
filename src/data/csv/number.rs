//! Parses numbers as spreadsheets write them, in any locale.

const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'];

/// Which of `.` and `,` is the decimal mark, if the cell can be read only one way.
pub fn evident_mark(cell: &str) -> Option<char> {
    match (parse(cell, '.'), parse(cell, ',')) {
        (Some(_), None) => Some('.'),
        (None, Some(_)) => Some(','),
        _ => None,
    }
}

/// Empty, or one of the usual ways to say that there is no value.
pub fn is_missing(cell: &str) -> bool {
    [
        "", "-", "--", "?", "na", "n/a", "#n/a", "nan", "null", "none",
    ]
    .iter()
    .any(|word| word.eq_ignore_ascii_case(cell))
}

pub fn is_number(cell: &str) -> bool {
    parse(cell, '.').or_else(|| parse(cell, ',')).is_some()
}

/// Parses a finite number (with optional thousands separators), a percentage or a boolean.
pub fn parse(cell: &str, decimal_mark: char) -> Option<f32> {
    if let Some(number) = cell
        .parse::<f32>()
        .ok()
        .filter(|_| decimal_mark == '.' || !cell.contains('.'))
    {
        return Some(number).filter(|number| number.is_finite());
    }
    if let Some(truth) = ["false", "true"]
        .iter()
        .position(|word| word.eq_ignore_ascii_case(cell))
    {
        return Some(truth as f32);
    }
    let (cell, scale) = cell
        .strip_suffix('%')
        .map_or((cell, 1.0), |rest| (rest.trim_end(), 0.01));
    let (sign, cell) = cell
        .strip_prefix(['-', '\u{2212}'])
        .map_or((1.0, cell.strip_prefix('+').unwrap_or(cell)), |rest| {
            (-1.0, rest)
        });
    let (whole, fraction) = cell.split_once(decimal_mark).unwrap_or((cell, ""));
    let groups: Vec<&str> = whole
        .split(|c| matches!(c, '.' | ',') || SPACERS.contains(&c))
        .collect();
    let starts_well = (1..=3).contains(&groups[0].len()) && !groups[0].starts_with('0');
    let is_digits = groups
        .iter()
        .all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
    if !is_digits
        || groups.len() > 1 && !(starts_well && groups[1..].iter().all(|group| group.len() == 3))
    {
        return None;
    }
    let number: f64 = format!("{}.{fraction}", groups.concat()).parse().ok()?;
    Some((sign * scale * number) as f32).filter(|number| number.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_has_one_reading_or_says_that_it_has_two() {
        for (cell, mark, value) in [
            ("1,5", ',', 1.5),
            ("0,125", ',', 0.125),
            ("1.234,5", ',', 1234.5),
            ("1,234.5", '.', 1234.5),
            ("\u{2212}1 234,5", ',', -1234.5),
            ("2,5E-1", ',', 0.25),
            ("12,5 %", ',', 0.125),
            ("1,234,567", '.', 1234567.0),
        ] {
            assert_eq!(
                (evident_mark(cell), parse(cell, mark)),
                (Some(mark), Some(value)),
                "{cell}"
            );
        }
        assert_eq!(
            (
                evident_mark("1,234"),
                parse("1,234", '.'),
                parse("1,234", ',')
            ),
            (None, Some(1234.0), Some(1.234))
        );
        assert!(
            ![
                "",
                "-",
                "nan",
                "inf",
                "1e99",
                "1,2,3",
                "25.12.2026",
                "12 kg",
                "%"
            ]
            .into_iter()
            .any(is_number)
        );
    }
}

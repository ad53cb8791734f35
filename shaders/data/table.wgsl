// A table in `assets`: the row count, the numbers per row, then the rows.

import asset_words;

fn table_count(start: u32) -> u32 {
    return assets[start];
}

fn table_cell(start: u32, column: u32, row: u32) -> f32 {
    let exists = row < assets[start] && column != MISSING;
    return select(0.0, data_float(start + select(0u, 2u + row * assets[start + 1u] + column, exists)), exists);
}

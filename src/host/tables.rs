//! Tables that the host fills.

use super::{Effect, Error};
use crate::program::{OpenTable, TABLE_HEADER_WORDS};
use crate::source::did_you_mean;

/// A copy of the host's data, because a reload may recreate the asset buffer.
pub struct Supplied {
    name: String,
    rows: u32,
    columns: Vec<(String, u32)>,
    copy: wgpu::Buffer,
    /// The buffer that it was last uploaded to.
    uploaded_to: Option<wgpu::Buffer>,
}

impl Effect {
    /// Fills a table that the scene declares with `columns` and no file. The numbers go row by row,
    /// in the columns' order.
    pub fn set_table(&mut self, name: &str, numbers: &[f32]) -> Result<(), Error> {
        let stride = self.open_table(name)?.stride as usize;
        if !numbers.len().is_multiple_of(stride) {
            return Err(Error(format!(
                "a row of `{name}` has {stride} numbers, and {} are no whole number of rows",
                numbers.len()
            )));
        }
        let copy = self.room(name, numbers.len() / stride.max(1))?;
        self.session
            .gpu
            .queue
            .write_buffer(&copy, 0, bytemuck::cast_slice(numbers));
        self.supply_again()
    }

    /// Like `set_table`, but copies `f32`s on the GPU from the start of a buffer with the usage
    /// `COPY_SRC`. The copy is made now.
    pub fn set_table_from_buffer(
        &mut self,
        name: &str,
        buffer: &wgpu::Buffer,
        rows: u32,
    ) -> Result<(), Error> {
        let bytes = u64::from(rows) * u64::from(self.open_table(name)?.stride) * 4;
        if buffer.size() < bytes || !buffer.usage().contains(wgpu::BufferUsages::COPY_SRC) {
            return Err(Error(format!(
                "{rows} rows of `{name}` need a buffer of {bytes} bytes with the usage `COPY_SRC`"
            )));
        }
        let copy = self.room(name, rows as usize)?;
        self.session
            .gpu
            .submit(|encoder| encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, bytes));
        self.supply_again()
    }

    fn open_table(&mut self, name: &str) -> Result<OpenTable, Error> {
        let tables = &self.running()?.simulation.program().open_tables;
        tables
            .iter()
            .find(|table| table.name == name)
            .cloned()
            .ok_or_else(|| {
                let hint = did_you_mean(name, tables.iter().map(|table| table.name.as_str()));
                Error(format!(
                    "the scene's `[data]` has no table `{name}` with `columns`{hint}"
                ))
            })
    }

    /// Returns the buffer that will hold `rows` rows.
    fn room(&mut self, name: &str, rows: usize) -> Result<wgpu::Buffer, Error> {
        let OpenTable {
            columns,
            stride,
            capacity,
            ..
        } = self.open_table(name)?;
        if rows > capacity as usize {
            return Err(Error(format!(
                "`{name}` has a `capacity` of {capacity} rows, not {rows}"
            )));
        }
        let bytes = u64::from(stride) * u64::from(capacity) * 4;
        let earlier = self
            .supplied
            .extract_if(.., |supplied| supplied.name == name)
            .last()
            .map(|supplied| supplied.copy);
        let usage = wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
        let copy = earlier
            .filter(|copy| copy.size() >= bytes)
            .unwrap_or_else(|| self.session.gpu.buffer(name, bytes, usage));
        self.supplied.push(Supplied {
            name: name.into(),
            rows: rows as u32,
            columns,
            copy: copy.clone(),
            uploaded_to: None,
        });
        Ok(copy)
    }

    /// Uploads each table that the running version does not have yet. A table whose columns have
    /// changed stays empty.
    pub(super) fn supply_again(&mut self) -> Result<(), Error> {
        let (gpu, simulation) = (
            self.session.gpu.clone(),
            &self.session.require_running().map_err(Error)?.simulation,
        );
        let (data, tables) = (simulation.data_buffer(), &simulation.program().open_tables);
        for supplied in self
            .supplied
            .iter_mut()
            .filter(|supplied| supplied.uploaded_to.as_ref() != Some(data))
        {
            supplied.uploaded_to = Some(data.clone());
            let Some(table) = tables
                .iter()
                .find(|table| (&table.name, &table.columns) == (&supplied.name, &supplied.columns))
            else {
                continue;
            };
            let (rows, start) = (supplied.rows.min(table.capacity), u64::from(table.start));
            gpu.queue.write_buffer(data, start * 4, &rows.to_ne_bytes());
            let bytes = u64::from(rows) * u64::from(table.stride) * 4;
            gpu.submit(|encoder| {
                encoder.copy_buffer_to_buffer(
                    &supplied.copy,
                    0,
                    data,
                    (start + u64::from(TABLE_HEADER_WORDS)) * 4,
                    bytes,
                )
            });
        }
        Ok(())
    }
}

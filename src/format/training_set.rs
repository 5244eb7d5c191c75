//! A training set that is streamed to one file, and that can be resumed after a kill.
//!
//! An HDF5 file does not survive a kill, so the samples go to a journal as they are computed. They
//! are copied to the HDF5 file, one at a time, when the last has come.

use std::path::{Path, PathBuf};

use super::hdf5::TrainingFile;
use super::journal::TrainingJournal;
use super::training_sample::{Array, Column, Digest, Element, Layout};
use crate::base::error::{Error, Result};

/// A training set that is being computed. Dropping it keeps its journal.
pub struct TrainingSet {
    path: PathBuf,
    journal: TrainingJournal,
    /// The digests of the samples that an earlier run has left.
    resumed: Vec<Digest>,
    count: usize,
    /// For each column, the type that can hold its values in all the samples so far.
    elements: Vec<Element>,
}

impl TrainingSet {
    /// Begins the training set at `path`. With `resume`, it keeps what an earlier run has left.
    pub fn open(path: &Path, resume: bool) -> Result<Self> {
        TrainingFile::ensure_writable(path)?;
        let mut journal = TrainingJournal::open(path, resume)?;
        let mut resumed = Vec::new();
        let mut elements = Vec::new();
        if let Some(layout) = &journal.layout {
            let end = journal.for_each(|digest, arrays| {
                widen(&mut elements, layout, &arrays, resumed.len())?;
                resumed.push(digest);
                Ok(())
            })?;
            journal.cut_off(end)?;
        }
        Ok(Self {
            path: path.to_owned(),
            journal,
            count: resumed.len(),
            resumed,
            elements,
        })
    }

    /// The digests of the samples that an earlier run has left, in their order.
    pub fn resumed(&self) -> &[Digest] {
        &self.resumed
    }

    /// Adds a sample, which has an array for each of the layout's columns. All samples must have
    /// the same layout.
    pub fn append(&mut self, layout: &Layout, digest: &Digest, arrays: &[Array]) -> Result<()> {
        match &self.journal.layout {
            Some(first) if self.count > 0 => ensure_alike(first, layout, self.count)?,
            _ => self.journal.begin(layout.clone())?,
        }
        widen(&mut self.elements, layout, arrays, self.count)?;
        self.journal.append(digest, arrays)?;
        self.count += 1;
        Ok(())
    }

    /// Writes the file and removes the journal. `progress` is told the fraction that is written, and
    /// may stop the writing with an error. It returns the number of samples.
    pub fn finish(self, mut progress: impl FnMut(f64) -> Result<()>) -> Result<usize> {
        let Some(layout) = self.journal.layout.as_ref().filter(|_| self.count > 0) else {
            return Err(Error::Request("`samples` is empty".to_owned()));
        };
        let file = TrainingFile::create(&self.path, layout, &self.elements, self.count)?;
        let mut written = 0;
        self.journal.for_each(|_, arrays| {
            file.write(written, &arrays)?;
            written += 1;
            progress(written as f64 / self.count as f64)
        })?;
        if written < self.count {
            let cause = format!("its journal is damaged at sample {written}; run it again");
            return Err(Error::writing(&self.path, cause));
        }
        file.commit()?;
        self.journal.remove();
        Ok(written)
    }
}

/// Refuses sample `number` if its layout is not that of the first.
fn ensure_alike(first: &Layout, layout: &Layout, number: usize) -> Result<()> {
    let names = |layout: &Layout| {
        let names = layout.columns.iter().map(|column| column.name.as_str());
        Vec::from_iter(names).join(", ")
    };
    let mut pairs = layout.columns.iter().zip(&first.columns);
    let difference = if names(layout) != names(first) {
        format!("{}, but sample 0 has {}", names(layout), names(first))
    } else if let Some((own, first)) = pairs.find(|(own, first)| own != first) {
        format!(
            "`{}` of the shape {:?}, but sample 0 has {:?}",
            own.name, own.shape, first.shape
        )
    } else if layout.component != first.component {
        format!(
            "traces of {}, but sample 0 has {}",
            layout.component, first.component
        )
    } else if layout.time_step_bits != first.time_step_bits {
        let [own, first] = [layout, first].map(|one| f64::from_bits(one.time_step_bits));
        format!("a time step of {own:e} s, but sample 0 has {first:e} s")
    } else {
        return Ok(());
    };
    Err(Error::Request(format!("sample {number} has {difference}")))
}

/// Widens the columns' types so that they hold the arrays of sample `number`. A label that is 0 in
/// one sample and 0.5 in the next is stored as `f64`.
fn widen(
    elements: &mut Vec<Element>,
    layout: &Layout,
    arrays: &[Array],
    number: usize,
) -> Result<()> {
    let refuse = |what: String| Err(Error::Request(format!("sample {number} has {what}")));
    if arrays.is_empty() || arrays.len() != layout.columns.len() {
        return refuse("not one array for each column".to_owned());
    }
    if number == 0 {
        *elements = arrays.iter().map(|array| array.element).collect();
    }
    for ((element, array), column) in elements.iter_mut().zip(arrays).zip(&layout.columns) {
        let Column { name, shape } = column;
        let size = |bytes: usize| {
            shape
                .iter()
                .try_fold(bytes, |all, &len| all.checked_mul(len))
        };
        let is_whole = match array.element.bytes() {
            Some(bytes) => size(bytes) == Some(array.bytes.len()),
            None => shape.is_empty(),
        };
        if !is_whole {
            return refuse(format!("a `{name}` that does not fill its shape"));
        }
        *element = match [*element, array.element] {
            [before, now] if before == now => before,
            [Element::Text, _] | [_, Element::Text] => {
                return refuse(format!(
                    "another kind of `{name}` than sample 0: one is text, and the other a number"
                ));
            }
            [
                Element::Byte | Element::Integer,
                Element::Byte | Element::Integer,
            ] => Element::Integer,
            _ => Element::Double,
        };
    }
    Ok(())
}

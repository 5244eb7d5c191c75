//! What the user has entered in the export dialog.

use std::path::Path;

use crate::format::export::SnapshotSeries;

/// The settings of the export dialog.
pub struct ExportForm {
    /// The file to write, as it was typed. Its extension chooses the format.
    pub path: String,
    /// Whether the processing that is on screen is applied to the exported traces.
    pub is_processed: bool,
    /// The same for HDF5, which is usually wanted as a raw result that can be opened again.
    pub is_hdf5_processed: bool,
    /// Whether a data file gets the traces of every receiver, whichever are on screen.
    pub has_all_receivers: bool,
    /// The snapshots to record, if that is what the dialog was opened for.
    pub series: Option<SnapshotSeries>,
}

impl ExportForm {
    pub fn new(output: &Path) -> Self {
        Self {
            path: output.to_string_lossy().into_owned(),
            is_processed: true,
            is_hdf5_processed: false,
            has_all_receivers: true,
            series: None,
        }
    }

    /// The file to write.
    pub fn output(&self) -> &Path {
        Path::new(self.path.trim())
    }

    /// Changes the file to write. A name without an extension keeps the format that was chosen.
    pub fn set_output(&mut self, output: &Path) {
        let mut output = output.to_owned();
        if output.extension().is_none()
            && let Some(extension) = self.output().extension()
        {
            output.set_extension(extension);
        }
        self.path = output.to_string_lossy().into_owned();
    }
}

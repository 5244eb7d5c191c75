//! Writes CSV tables: a B-scan, with a row for each sample and a column for each trace, the
//! picks of a B-scan, and the readings of a diffusion's probes.
//!
//! The tables hold no text from the user, so nothing in them needs quoting.

use std::io::{self, Write};
use std::path::Path;

use super::streamed::write_streamed;
use crate::base::error::Result;
use crate::base::precision::Precision;
use crate::base::units::{LIGHT_SPEED, significant};
use crate::processing::{Bscan, HorizontalAxis, PickRow};
use crate::render::ProbeChart;

/// Writes a CSV file. Each value has the digits that it needs to read back exactly in the
/// given precision.
pub(crate) fn save(path: &Path, bscan: &Bscan, precision: Precision) -> Result<()> {
    write_streamed(path, |file| write_table(file, bscan, precision))
}

fn write_table(table: &mut impl Write, bscan: &Bscan, precision: Precision) -> io::Result<()> {
    write!(table, "time_s")?;
    for column in &bscan.columns {
        let place = significant(column.place, 9);
        match bscan.horizontal_axis {
            HorizontalAxis::TraceNumber => write!(table, ",{}_trace_{place}", bscan.component)?,
            HorizontalAxis::Position | HorizontalAxis::Height => {
                write!(table, ",{}_at_{place}_m", bscan.component)?
            }
        }
    }
    writeln!(table)?;
    for sample in 0..bscan.samples() {
        write!(table, "{:e}", sample as f64 * bscan.time_step)?;
        for trace in &bscan.traces {
            match precision {
                Precision::Single => write!(table, ",{:e}", trace[sample] as f32)?,
                Precision::Double => write!(table, ",{:e}", trace[sample])?,
            }
        }
        writeln!(table)?;
    }
    Ok(())
}

/// Writes a row for each pick. Its uncertainties are left empty unless it has been fitted.
pub(crate) fn save_picks(path: &Path, picks: &[PickRow]) -> Result<()> {
    write_streamed(path, |table| {
        writeln!(
            table,
            "position_m,time_s,depth_m,velocity_m_per_s,permittivity,radius_m,reach_m,\
             position_uncertainty_m,depth_uncertainty_m,velocity_uncertainty_m_per_s"
        )?;
        for PickRow { pick, depth, reach } in picks {
            let permittivity = (LIGHT_SPEED / pick.velocity).powi(2);
            let values = [
                pick.place,
                pick.time,
                *depth,
                pick.velocity,
                permittivity,
                pick.radius,
                *reach,
            ];
            let values = values.map(|value| significant(value, 6)).join(",");
            let uncertainties = match pick.uncertainty {
                Some(known) => {
                    [known.position, known.depth, known.velocity].map(|value| significant(value, 2))
                }
                None => Default::default(),
            };
            writeln!(table, "{values},{}", uncertainties.join(","))?;
        }
        Ok(())
    })
}

/// Writes a row for each reading of the probes, and one for each survey, in the order of their
/// times. A row leaves the cells of the other kind empty.
pub(crate) fn save_readings(path: &Path, chart: &ProbeChart) -> Result<()> {
    write_streamed(path, |file| write_readings(file, chart))
}

fn write_readings(table: &mut impl Write, chart: &ProbeChart) -> io::Result<()> {
    let probes = chart.readings.len();
    let has_surveys = !chart.surveys.is_empty();
    write!(table, "time_s")?;
    for number in 1..=probes {
        write!(table, ",probe{number}")?;
    }
    writeln!(
        table,
        "{}",
        if has_surveys {
            ",radar_change_percent"
        } else {
            ""
        }
    )?;

    let mut surveys = chart.surveys.iter().peekable();
    let empty_readings = ",".repeat(probes);
    for row in 0..chart.readings.first().map_or(0, Vec::len) {
        let time = row as f64 * chart.interval();
        while let Some([time, change]) = surveys.next_if(|survey| survey[0] < time) {
            writeln!(table, "{time:e}{empty_readings},{change:e}")?;
        }
        write!(table, "{time:e}")?;
        for readings in chart.readings {
            write!(table, ",{:e}", readings[row])?;
        }
        writeln!(table, "{}", if has_surveys { "," } else { "" })?;
    }
    for [time, change] in surveys {
        writeln!(table, "{time:e}{empty_readings},{change:e}")?;
    }
    Ok(())
}

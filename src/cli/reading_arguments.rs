//! The options that correct the headers of a measured file.

use std::path::Path;

use clap::Args;

use super::parsers::{one_of, up_to, within};
use super::print;
use crate::base::error::Result;
use crate::base::limits;
use crate::format::TraceFile;
use crate::format::field::{ReadOptions, SurveyKind};

/// What the user says about a measured file. By default each follows the file.
#[derive(Args)]
#[command(next_help_heading = "Reading a measured line")]
pub(super) struct ReadingArguments {
    /// The channel to read, counted from 1 [default: the first]
    #[arg(long, value_parser = up_to(u16::MAX.into()))]
    channel: Option<usize>,

    /// The number of samples in each trace, if the header is missing or wrong
    #[arg(long, value_parser = up_to(limits::SAMPLES))]
    samples: Option<usize>,

    /// The time between two samples, if the header is missing or wrong. 0.4 ns is 4e-10
    #[arg(long, value_name = "SECONDS", value_parser = within(ReadOptions::SAMPLE_INTERVALS))]
    sample_interval: Option<f64>,

    /// The distance between traces, or a gather's step in offset. It also serves a result that does
    /// not hold the positions of its traces
    #[arg(long, value_name = "METRES", value_parser = within(ReadOptions::SPACINGS))]
    pub spacing: Option<f64>,

    /// The distance between the antennas, or that of a gather's first trace
    #[arg(long, value_name = "METRES", value_parser = within(ReadOptions::OFFSETS))]
    offset: Option<f64>,

    /// How the antennas moved: together, apart from a midpoint, or only the receiver
    #[arg(long, ignore_case = true, value_parser = one_of::<SurveyKind>())]
    survey: Option<SurveyKind>,
}

impl ReadingArguments {
    /// Opens a result or a measured line, and prints what is doubtful about it.
    pub fn open(&self, path: &Path) -> Result<TraceFile> {
        let file = TraceFile::open_with(path, &self.options())?;
        print::plain_warnings(file.warnings());
        Ok(file)
    }

    /// Does the same for a command that takes only one line from the file.
    pub fn open_line(&self, path: &Path) -> Result<TraceFile> {
        let file = self.open(path)?;
        if file.receivers() > 1 && file.traces() > 1 {
            print::remark("only the first receiver is used");
        }
        Ok(file)
    }

    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            channel: self.channel.map(|number| number - 1),
            samples: self.samples,
            sample_interval: self.sample_interval,
            spacing: self.spacing,
            offset: self.offset,
            survey: self.survey,
        }
    }
}

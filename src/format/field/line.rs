//! Reads a measured line in any format, given what its headers say.

use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use super::header::{Header, Outcome, Source};
use super::options::{ReadOptions, SurveyKind};
use super::samples::Number;
use super::{dt1, dzt, impulse_radar, mala, segy, side_file};
use crate::base::diagnostic::{Origin, plain_text};
use crate::base::error::{Error, Result};
use crate::base::host_memory::ensure_fits_host;
use crate::base::limits;
use crate::base::precision::Precision;
use crate::base::units::{counted, tidy};
use crate::format::text;
use crate::grid::Component;
use crate::scene::Point;
use crate::traces::{Measurement, Output, Recording, TraceSet};

/// The extensions of the data files.
pub(crate) const EXTENSIONS: [&str; 8] = ["dzt", "dt1", "rd3", "rd7", "iprb", "sgy", "segy", "seg"];
/// The extension of each text header, and those of the data files that it can belong to.
const SIDE_FILES: [(&str, &[&str]); 3] = [
    ("hd", &["dt1"]),
    ("rad", &["rd7", "rd3"]),
    ("iprh", &["iprb"]),
];

/// How a measured file was read.
#[derive(Clone, Debug)]
pub(crate) struct Reading {
    /// What the user asked for.
    #[cfg_attr(not(feature = "window"), expect(dead_code))]
    pub options: ReadOptions,
    /// The values that were used, whether they came from the user or from the file.
    #[cfg_attr(not(feature = "window"), expect(dead_code))]
    pub used: ReadOptions,
    pub channels: usize,
    /// Whole sentences about what is doubtful, each of which begins with the file's name.
    pub warnings: Vec<String>,
}

fn extension_of(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_ascii_lowercase()
}

/// Whether a name is that of an instrument's data file, or of the header beside one.
pub(crate) fn is_instrument_file(path: &Path) -> bool {
    let extension = extension_of(path);
    EXTENSIONS.contains(&extension.as_str()) || SIDE_FILES.iter().any(|(own, _)| *own == extension)
}

/// Reads an instrument's data file, or the one that belongs to a header.
pub(crate) fn read(path: &Path, options: ReadOptions) -> Result<(TraceSet, Reading)> {
    options.ensure_valid()?;
    let unreadable = |why: String| Error::Request(format!("cannot read {}: {why}", path.display()));
    let mut side_files = SIDE_FILES.into_iter();
    if let Some((_, data)) = side_files.find(|(own, _)| *own == extension_of(path)) {
        return match data
            .iter()
            .find_map(|extension| side_file::find(path, extension))
        {
            Some(data) => read(&data, options),
            None => Err(unreadable(format!(
                "it is a header, and no .{} file of the same name lies beside it",
                data.join(" or .")
            ))),
        };
    }
    let file = text::open(path, &Origin::default())?;
    let len = file
        .metadata()
        .map_err(|why| unreadable(why.to_string()))?
        .len();
    let source = Source {
        path,
        file,
        len,
        options,
    };
    read_line(&source).map_err(unreadable)
}

fn read_line(source: &Source) -> Outcome<(TraceSet, Reading)> {
    let mut header = match extension_of(source.path).as_str() {
        "dzt" => dzt::header(source),
        "dt1" => dt1::header(source),
        "rd3" => mala::header(source, Number::I16),
        "rd7" => mala::header(source, Number::I32),
        "iprb" => impulse_radar::header(source),
        _ => segy::header(source),
    }?;
    let shape = Shape::of(&mut header, source)?;
    let time_step = sample_interval(&header, source.options)?;
    let samples = shape.read_samples(&mut header, source)?;
    let geometry = Geometry::of(&mut header, source.options, shape.traces);
    let positions = geometry.positions(&header, source.options, shape.traces);

    let name = plain_text(
        &source
            .path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy(),
    );
    let window = time_step * shape.samples as f64;
    let is_exact_in_f32 = samples
        .iter()
        .all(|&value| f64::from(value as f32) == value);
    let traces = TraceSet {
        precision: if is_exact_in_f32 {
            Precision::Single
        } else {
            Precision::Double
        },
        time_step,
        zeros: vec![0.0; shape.samples],
        is_computed: vec![true; shape.traces],
        source_positions: positions.iter().map(|[source, _]| *source).collect(),
        receivers: vec![Recording {
            positions: positions.iter().map(|[_, receiver]| *receiver).collect(),
            outputs: vec![Output {
                component: Component::Ez,
                samples,
            }],
        }],
        stale_fingerprint: None,
        measurement: Some(
            Measurement {
                format: header.format.to_owned(),
                frequency: header.frequency,
                time_zero: header.time_zero,
                marker_samples: header.marker_samples,
            }
            .within(time_step, window),
        ),
        title: name.clone(),
    };
    let reading = Reading {
        options: source.options,
        used: ReadOptions {
            channel: Some(shape.channel),
            samples: Some(shape.samples),
            sample_interval: Some(time_step),
            spacing: geometry.spacing.map(f64::abs),
            offset: Some(match header.positions.is_empty() {
                true => geometry.offset,
                false => positions.first().map_or(0.0, |[source, receiver]| {
                    tidy((receiver[0] - source[0]).abs())
                }),
            }),
            survey: Some(geometry.survey),
        },
        channels: shape.channels,
        warnings: header
            .warnings
            .iter()
            .map(|text| format!("{name}: {text}"))
            .collect(),
    };
    Ok((traces, reading))
}

fn sample_interval(header: &Header, options: ReadOptions) -> Outcome<f64> {
    let [least, most] = ReadOptions::SAMPLE_INTERVALS;
    match options.sample_interval.or(header.sample_interval) {
        Some(interval) if (least..=most).contains(&interval) => Ok(interval),
        Some(interval) => Err(format!(
            "its header makes the sample interval {interval:e} s, which no radar has: give \
             --sample-interval"
        )),
        None => Err("its header gives no sample interval: give --sample-interval".to_owned()),
    }
}

/// How the samples that are to be read lie in their file.
struct Shape {
    samples: usize,
    traces: usize,
    channels: usize,
    channel: usize,
    /// The bytes of one trace of one channel, with its header.
    trace_bytes: usize,
}

impl Shape {
    /// The number of traces follows from the file's length, whatever its header says. So no header
    /// can ask for more memory than its file's samples take.
    fn of(header: &mut Header, source: &Source) -> Outcome<Self> {
        let samples = match source.options.samples.or(header.samples) {
            Some(samples @ 1..=limits::SAMPLES) => samples,
            Some(samples) => {
                return Err(format!(
                    "its header says that a trace has {samples} samples: give --samples"
                ));
            }
            None => {
                return Err("its header does not say how long a trace is: give --samples".into());
            }
        };
        let channels = header.channels.max(1);
        let channel = source.options.channel.unwrap_or(0);
        if channel >= channels {
            let has = counted(channels, "channel");
            return Err(format!(
                "there is no channel {}: it has {has}",
                channel.saturating_add(1)
            ));
        }
        if channels > 1 && source.options.channel.is_none() {
            header.warnings.push(format!(
                "it has {channels} channels, and the first is read. Give --channel for another"
            ));
        }

        let trace_bytes = header.trace_header_bytes + samples * header.encoding.bytes();
        let scan_bytes = trace_bytes as u64 * channels as u64;
        let data_bytes = source.len.saturating_sub(header.data_start);
        let traces = (data_bytes / scan_bytes) as usize;
        if traces == 0 {
            return Err(format!(
                "it has {data_bytes} bytes of traces, and one trace of {samples} samples takes \
                 {scan_bytes}: it has been cut short, or else give --samples"
            ));
        }
        if traces > limits::TRACES {
            return Err(format!(
                "it has {traces} traces of {}, and the limit is {}",
                counted(samples, "sample"),
                limits::TRACES
            ));
        }
        if !data_bytes.is_multiple_of(scan_bytes) {
            header.warnings.push(format!(
                "its last {} are only part of a trace, and are left out. The recording was cut \
                 off, or else a trace does not have {samples} samples: then give --samples",
                counted((data_bytes % scan_bytes) as usize, "byte")
            ));
        }
        if let Some(stated) = header.traces.filter(|&stated| stated != traces) {
            header.warnings.push(format!(
                "its header says that it has {}, but its size gives {traces}, which are read. If \
                 they look wrong, give --samples",
                counted(stated, "trace")
            ));
        }
        Ok(Self {
            samples,
            traces,
            channels,
            channel,
            trace_bytes,
        })
    }

    /// The signed values of the channel, one whole trace after another.
    fn read_samples(&self, header: &mut Header, source: &Source) -> Outcome<Vec<f64>> {
        let len = self.traces * self.samples;
        let bytes = (len + 2 * self.samples) as f64 * size_of::<f64>() as f64;
        ensure_fits_host(bytes, "open it on a larger machine").map_err(|why| why.to_string())?;
        let mut values = Vec::with_capacity(len);
        let mut trace = vec![0; self.trace_bytes];
        let mut file = BufReader::new(&source.file);
        let start = header.data_start + (self.channel * self.trace_bytes) as u64;
        file.seek(SeekFrom::Start(start))
            .map_err(|why| why.to_string())?;
        let other_channels = ((self.channels - 1) * self.trace_bytes) as i64;
        for _ in 0..self.traces {
            file.read_exact(&mut trace)
                .and_then(|()| file.seek_relative(other_channels))
                .map_err(|why| why.to_string())?;
            header
                .encoding
                .decode(&trace[header.trace_header_bytes..], &mut values);
        }

        let is_sound = |value: &f64| value.abs() <= f64::from(f32::MAX);
        let unsound = values.iter().filter(|value| !is_sound(value)).count();
        if unsound > 0 {
            values
                .iter_mut()
                .filter(|value| !is_sound(value))
                .for_each(|value| *value = 0.0);
            header.warnings.push(format!(
                "it has {} that no radar could have measured, such as NaN. Zero is read instead",
                counted(unsound, "sample")
            ));
        }
        Ok(values)
    }
}

/// How the antennas moved. All distances are in metres.
struct Geometry {
    survey: SurveyKind,
    /// It is negative for a profile that runs backwards.
    spacing: Option<f64>,
    /// The distance between the antennas of the first trace.
    offset: f64,
    /// The midpoint of a profile's first trace.
    start: f64,
}

impl Geometry {
    /// A distance in the header that cannot be true counts as missing.
    fn of(header: &mut Header, options: ReadOptions, traces: usize) -> Self {
        let within =
            |[least, most]: [f64; 2]| move |value: &f64| (least..=most).contains(&value.abs());
        let survey = options.survey.unwrap_or(header.survey);
        let spacing = options
            .spacing
            .or(header.spacing.filter(within(ReadOptions::SPACINGS)));
        let start = Some(header.start)
            .filter(within(ReadOptions::OFFSETS))
            .unwrap_or(0.0);
        let separation = header.separation.filter(within(ReadOptions::OFFSETS));
        // The positions of a gather are its offsets, but some files count them from zero.
        let first_offset = (survey != SurveyKind::Profile && start > 0.0).then_some(start);
        let is_told = header
            .warnings
            .iter()
            .any(|text| text.contains("--spacing"));
        if spacing.is_none() && header.positions.is_empty() && traces > 1 && !is_told {
            header.warnings.push(
                "it gives no distance between its traces, as when they are triggered by a clock. \
                 Give --spacing to place them"
                    .to_owned(),
            );
        }
        Self {
            survey,
            spacing,
            offset: options
                .offset
                .or(first_offset)
                .or(separation)
                .unwrap_or(0.0)
                .abs(),
            start,
        }
    }

    /// The source and the receiver of each trace. There are none if the spacing is unknown.
    fn positions(&self, header: &Header, options: ReadOptions, traces: usize) -> Vec<[Point; 2]> {
        if !header.positions.is_empty() && options.offset.is_none() && options.survey.is_none() {
            return header.positions.clone();
        }
        let Some(spacing) = self.spacing else {
            return Vec::new();
        };
        let antennas = |trace: usize| {
            let travel = trace as f64 * spacing;
            let (midpoint, offset) = match self.survey {
                SurveyKind::Profile => (self.start + travel, self.offset),
                SurveyKind::Cmp => (0.0, self.offset + travel),
                SurveyKind::Warr => ((self.offset + travel) / 2.0, self.offset + travel),
            };
            [
                [midpoint - offset / 2.0, 0.0],
                [midpoint + offset / 2.0, 0.0],
            ]
        };
        (0..traces).map(antennas).collect()
    }
}

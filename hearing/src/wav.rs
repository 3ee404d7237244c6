//! Writes sound to a file as it comes.

use std::io::{self, Seek, Write};

use hound::{SampleFormat, WavSpec, WavWriter};

/// The format counts its bytes in 32 bits.
const MOST_SAMPLES: usize = (u32::MAX as usize - 100) / 2;

/// A mono 16-bit WAV file, which is complete after each addition.
pub struct Wav<W: Write + Seek>(WavWriter<W>);

impl<W: Write + Seek> Wav<W> {
    /// Starts a file. Give it a buffered writer.
    pub fn new(out: W, sample_rate: u32) -> io::Result<Self> {
        let spec = WavSpec { channels: 1, sample_rate, bits_per_sample: 16, sample_format: SampleFormat::Int };
        WavWriter::new(out, spec).map(Wav).map_err(io::Error::other)
    }

    /// Samples a second.
    pub fn sample_rate(&self) -> u32 {
        self.0.spec().sample_rate
    }

    /// Adds samples, clipping as a loudspeaker would.
    pub fn append(&mut self, samples: &[f32]) -> io::Result<()> {
        if self.0.len() as usize + samples.len() > MOST_SAMPLES {
            return Err(io::Error::other("a WAV file holds no more than 4 GB"));
        }
        let mut levels = samples.iter().map(|sample| (sample * f32::from(i16::MAX)).round() as i16);
        levels.try_for_each(|level| self.0.write_sample(level)).and_then(|()| self.0.flush()).map_err(io::Error::other)
    }
}

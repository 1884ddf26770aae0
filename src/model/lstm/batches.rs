//! An epoch's text, cut into parallel streams and then into windows.

use std::ops::Range;

use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::events::Events;
use crate::model::WordId;
use crate::model::vocabulary::LINE_START;

/// Streams that one thread steps through time together. It does not follow the number of cores,
/// so that neither do the weights.
pub const GROUP: usize = 16;

/// The tokens of one step of training. Rows run by group, then by time, then by stream.
pub struct Window {
    /// Streams in each group but perhaps the last.
    pub group: usize,
    pub steps: usize,
    pub inputs: Vec<WordId>,
    pub targets: Vec<WordId>,
    pub streams: Vec<usize>,
}

/// The training text in one epoch's order.
pub struct Epoch {
    events: Events,
    text: Vec<WordId>,
}

impl Epoch {
    /// Shuffles the units of the songs.
    pub fn new(events: Events, songs: &[Vec<WordId>], random: &mut Xoshiro256PlusPlus) -> Self {
        let closes = |&event: &WordId| events.input_after(event) == LINE_START;
        let mut units: Vec<_> = songs
            .iter()
            .flat_map(|song| song.split_inclusive(closes))
            .collect();
        units.shuffle(random);
        Self {
            events,
            text: units.concat(),
        }
    }

    /// These times of each of `streams` streams of `length` tokens. The text repeats to fill them.
    pub fn window(&self, streams: usize, length: usize, times: Range<usize>) -> Window {
        let group = streams.div_ceil(streams.div_ceil(GROUP));
        let mut window = Window {
            group,
            steps: times.len(),
            inputs: Vec::new(),
            targets: Vec::new(),
            streams: Vec::new(),
        };
        let total = self.text.len();
        for first in (0..streams).step_by(group) {
            for time in times.clone() {
                for stream in first..streams.min(first + group) {
                    let at = stream * length + time;
                    let before = self.text[(at + total - 1) % total];
                    window.inputs.push(self.events.input_after(before));
                    window.targets.push(self.text[at % total]);
                    window.streams.push(stream);
                }
            }
        }
        window
    }
}

//! Changes to the marks that are drawn on a radargram.

use crate::base::units::{round_to_digits, tidy};
use crate::scene::interpretation::Marks;

impl Marks {
    /// Rounds a coordinate or a velocity of a mark that was drawn or fitted. It keeps more digits
    /// than those can be known to, and few enough to read in a file.
    pub fn rounded(value: f64) -> f64 {
        round_to_digits(value, 6)
    }

    /// Makes every mark this many seconds later.
    pub fn delay(&mut self, seconds: f64) {
        let picks = self.picks.iter_mut().map(|pick| &mut pick.time);
        let ends = self.ruler.iter_mut().flat_map(|ruler| &mut ruler.ends);
        for time in picks.chain(ends.map(|[_, time]| time)) {
            *time = Self::rounded((*time + seconds).max(0.0));
        }
    }

    /// Moves every mark this many metres along the line.
    pub fn shift(&mut self, distance: f64) {
        let picks = self.picks.iter_mut().map(|pick| &mut pick.place);
        let ends = self.ruler.iter_mut().flat_map(|ruler| &mut ruler.ends);
        let places = picks.chain(ends.map(|[place, _]| place));
        for place in places.chain(&mut self.line_origin) {
            *place = tidy(*place + distance);
        }
    }
}

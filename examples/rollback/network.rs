//! A network that delays each input by its own time, so that they arrive out of order.

use crate::peer::Input;

const LONGEST_DELAY: u32 = 20;

#[derive(Default)]
pub struct Network {
    /// In the order sent.
    packets: Vec<Packet>,
    random: u32,
    /// The latest tick that each player has received.
    latest: [usize; 2],
    /// How many inputs came after that of a later tick.
    pub reordered: usize,
}

struct Packet {
    to: usize,
    due: usize,
    tick: usize,
    input: Input,
}

impl Network {
    pub fn send(&mut self, to: usize, tick: usize, input: Input) {
        // A linear congruential generator: every run has the same delays.
        self.random = (self.random.wrapping_mul(1_664_525)).wrapping_add(1_013_904_223);
        let due = tick + 3 + ((self.random >> 16) % (LONGEST_DELAY - 2)) as usize;
        self.packets.push(Packet {
            to,
            due,
            tick,
            input,
        });
    }

    /// The other player's inputs that have arrived, each with its tick.
    pub fn receive(&mut self, to: usize, now: usize) -> impl Iterator<Item = (usize, Input)> {
        let (latest, reordered) = (&mut self.latest[to], &mut self.reordered);
        let arrived = move |packet: &mut Packet| packet.to == to && packet.due <= now;
        self.packets.extract_if(.., arrived).map(|packet| {
            *reordered += usize::from(packet.tick < *latest);
            *latest = packet.tick.max(*latest);
            (packet.tick, packet.input)
        })
    }

    pub fn is_empty(&self) -> bool {
        self.packets.is_empty()
    }
}

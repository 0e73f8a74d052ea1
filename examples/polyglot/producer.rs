// Usage: producer NAME
mod sensors;

use sensors::{records, ring, *};

fn main() -> records::Result<()> {
    let options = ring::Options { name: std::env::args().nth(1), ..Default::default() };
    let mut writer = Readings::open_writer(&options)?;
    for sequence in 0..100_000 {
        writer.write(|reading| {
            reading.sequence = sequence;
            reading.health = if sequence % 1000 == 0 { Health::degraded } else { Health::good };
            reading.celsius = 20.0 + f64::from(sequence % 8) / 4.0;
            reading.sensor = records::Text::new("boiler");
        })?;
    }
    writer.shutdown()
}

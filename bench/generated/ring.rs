// Usage: ring produce|consume PATH COUNT
mod quotes;

use quotes::records::Error;
use quotes::ring::{Options, Topic};
use quotes::OwnQuotes;
use std::time::{Duration, Instant};

fn pin(cpu: u32) {
    extern "C" {
        fn sched_setaffinity(thread: i32, size: usize, set: *const u64) -> i32;
    }
    // SAFETY: the set is as long as it is said to be.
    assert_eq!(unsafe { sched_setaffinity(0, 8, &(1 << cpu)) }, 0);
}

fn produce(options: &Options, count: u32) -> Result<(), Error> {
    let mut writer = OwnQuotes::open_writer(options)?;
    pin(0);
    for n in 0..count {
        writer.write(|quote| {
            quote.seq = n;
            quote.time = n.into();
            quote.price = (n & 255).into();
            quote.qty = n & 1023;
            quote.venue = 7;
        })?;
    }
    Ok(())
}

fn consume(options: &Options, count: u32) -> Result<(), Error> {
    let mut reader = OwnQuotes::open_reader(options)?;
    pin(1);
    let (mut read, mut sum, mut prices, mut start) = (0, 0u64, 0.0, Instant::now());
    while read < count {
        let Some(quote) = reader.poll()? else {
            continue;
        };
        read += 1;
        sum += quote.time + u64::from(quote.seq + quote.qty + quote.venue);
        prices += quote.price;
        if read == count / 4 {
            start = Instant::now();
        }
    }
    let rate = f64::from(count - count / 4) / start.elapsed().as_secs_f64() / 1e6;
    println!(r#"{{"rate":{rate},"count":{read},"sum":{sum},"prices":{prices}}}"#);
    Ok(())
}

fn main() -> Result<(), Error> {
    let args: Vec<String> = std::env::args().collect();
    let options = Options {
        path: Some(args[2].clone().into()),
        timeout: Duration::from_secs(10),
        ..Default::default()
    };
    let role = if args[1] == "produce" {
        produce
    } else {
        consume
    };
    role(&options, args[3].parse().unwrap())
}

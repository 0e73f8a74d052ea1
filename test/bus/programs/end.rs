// The same program as end.c.
#[path = "generated/newer.rs"]
mod newer;
#[path = "generated/older.rs"]
mod older;
mod processes;

use std::time::Duration;

extern "C" {
    fn getuid() -> u32;
    fn setuid(user: u32) -> i32;
}

fn unroot() -> String {
    // SAFETY: neither call takes a pointer.
    assert!(unsafe { getuid() != 0 || setuid(65534) == 0 });
    "OK".into()
}

fn next_command() -> [String; 3] {
    let line = std::io::stdin().lines().next().unwrap_or_else(|| std::process::exit(0)).unwrap();
    if processes::manage(&line) {
        return next_command();
    }
    let mut words = line.split(' ').map(String::from);
    [(); 3].map(|()| words.next().unwrap_or_default())
}

fn from_hex(text: &str) -> Vec<u8> {
    (0..text.len()).step_by(2).map(|at| u8::from_str_radix(&text[at..at + 2], 16).unwrap()).collect()
}

fn to_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

macro_rules! serve {
    ($version:ident, $topic:ident, $record:ident, $name:expr) => {{
        use $version::{records::*, ring::*, $record, $topic};

        fn answer(result: Result<String>) {
            match result {
                Ok(text) => println!("{text}"),
                Err(Error { code, message }) => println!("{code:?} {message}"),
            }
        }

        fn obey(end: &End, command: &str) -> Result<String> {
            match command {
                "shutdown" => end.shutdown().map(|()| "OK".into()),
                "lag" => Ok(format!("OK {}", end.lag())),
                _ => Ok(format!("OK {}", end.is_peer_alive())),
            }
        }

        fn write(writer: &mut Writer<$topic>) -> Result<String> {
            answer(Ok("OK".into()));
            loop {
                let [command, argument, _] = next_command();
                let bytes = if matches!(&*command, "put" | "try") { from_hex(&argument) } else { Vec::new() };
                let record = || $record::decode(&bytes).unwrap();
                answer(match &*command {
                    "put" => writer.publish(&record()).map(|()| "OK".into()),
                    "try" => writer.try_publish(&record()).map(|done| if done { "OK" } else { "RING_FULL" }.into()),
                    "forward" => writer.publish_bytes(&from_hex(&argument)).map(|()| "OK".into()),
                    "try-forward" => writer.try_publish_bytes(&from_hex(&argument)).map(|done| if done { "OK" } else { "RING_FULL" }.into()),
                    "drain" => writer.wait_until_drained(Duration::from_millis(argument.parse().unwrap())).map(|()| "OK".into()),
                    "begin" => writer.batch(write),
                    "end" | "close" => return Ok("OK".into()),
                    _ => obey(writer, &command),
                });
            }
        }

        fn read(mut reader: Reader<$topic>) -> Result<String> {
            answer(Ok("OK".into()));
            loop {
                let [command, argument, _] = next_command();
                answer(match &*command {
                    "get" => reader.read(Duration::from_millis(argument.parse().unwrap())).map(|record| {
                        record.map_or("FINISHED".into(), |record| format!("OK {}", to_hex(&record.encode().unwrap())))
                    }),
                    "release" => Ok(reader.release()).map(|()| "OK".into()),
                    "lost" => Ok(format!("OK {}", reader.lost())),
                    "close" => return Ok("OK".into()),
                    _ => obey(&reader, &command),
                });
            }
        }

        loop {
            let [command, argument, consumer] = next_command();
            let options = Options {
                name: Some($name.into()),
                peer_timeout: Some(Duration::from_secs(1)),
                consumer: Some(consumer).filter(|name| !name.is_empty()),
                from: Some(Start::Latest).filter(|_| argument == "latest"),
                timeout: Duration::from_secs(if argument == "patient" { 60 } else { 0 }),
                observe: argument == "observer",
                create: argument == "creator",
                replace: argument == "replacer",
                ..Default::default()
            };
            answer(match (&*command, &*argument) {
                ("unroot", _) => Ok(unroot()),
                ("evict", _) => $topic::evict(&argument, &options).map(|()| "OK".into()),
                (_, "writer" | "replacer") => $topic::open_writer(&options).and_then(|mut writer| write(&mut writer)),
                _ => $topic::open_reader(&options).and_then(read),
            });
        }
    }};
}

fn serve_table(name: &str) {
    use older::{records::*, ring::*, Quote, Top};
    let options = TableOptions { name: Some(name.into()), ..Default::default() };
    let (mut writer, mut reader) = (None, None);
    loop {
        let [command, argument, _] = next_command();
        let result = match (&*command, &*argument) {
            ("open", "writer") => Top::open_writer(&options).map(|end| writer = Some(end)).map(|()| String::new()),
            ("open", _) => Top::open_reader(&options).map(|end| reader = Some(end)).map(|()| String::new()),
            ("put", hex) => writer.as_mut().unwrap().store(0, &Quote::decode(&from_hex(hex)).unwrap()).map(|()| String::new()),
            ("get", _) => reader.as_ref().unwrap().snapshot(0).map(|quote| quote.unwrap().n.to_string()),
            _ => {
                (writer, reader) = (None, None);
                Ok(String::new())
            }
        };
        match result {
            Ok(text) => println!("OK {text}"),
            Err(Error { code, message }) => println!("{code:?} {message}"),
        }
    }
}

macro_rules! choose {
    ($version:ident, $topic:expr, $name:expr) => {
        match $topic {
            "Plain" => serve!($version, Plain, Quote, $name),
            "Lossy" => serve!($version, Lossy, Quote, $name),
            "Quotes" => serve!($version, Quotes, Quote, $name),
            "Orders" => serve!($version, Orders, Quote, $name),
            "Notes" => serve!($version, Notes, Note, $name),
            _ => serve!($version, Events, Event, $name),
        }
    };
}

fn main() {
    let args: Vec<String> = std::env::args().collect();
    match &*args[1] {
        _ if args[2] == "Top" => serve_table(&args[3]),
        "older" => choose!(older, &*args[2], &*args[3]),
        _ => choose!(newer, &*args[2], &*args[3]),
    }
}

// The same program as verdicts.c. It becomes a module of the support file, whose rules are private.
use super::compare::{compare, Pair};
use super::{json::Json, upgrade::Upgrade, Fallback};

fn from_hex(word: &str) -> Vec<u8> {
    (1..word.len()).step_by(2).map(|at| u8::from_str_radix(&word[at..at + 2], 16).unwrap()).collect()
}

fn fallback_in(line: &'static str) -> Fallback {
    let words: Vec<_> = line.split(' ').collect();
    let [at, count, stride, size, tag_at] = [3, 4, 5, 6, 8].map(|index| words[index].parse().unwrap());
    let [bytes, tag] = [2, 7].map(|index| &*from_hex(words[index]).leak());
    Fallback { record: words[0], field: words[1], bytes, at, count, stride, size, tag, tag_at }
}

pub fn main() {
    let mut lines = std::io::read_to_string(std::io::stdin()).unwrap().leak().lines();
    while let Some(own) = lines.next() {
        let schemas = Pair { own: Json(own.as_bytes()), stored: Json(lines.next().unwrap().as_bytes()) };
        let (hex, count) = lines.next().unwrap().split_once(' ').unwrap();
        let fallbacks = lines.by_ref().take(count.parse().unwrap()).map(fallback_in).collect::<Vec<_>>().leak();
        match compare(schemas).map(|()| Upgrade::plan(schemas.get("records"), fallbacks)) {
            Err(_) => println!("conflict"),
            Ok(Err(_)) => println!("lacks"),
            Ok(Ok(upgrade)) => {
                let mut payload = from_hex(hex);
                let length = payload.len();
                payload.resize(length + upgrade.growth() as usize, 0xEE);
                let length = upgrade.fill_in(&mut payload, length);
                println!("={}", payload[..length].iter().map(|byte| format!("{byte:02x}")).collect::<String>());
            }
        }
    }
}

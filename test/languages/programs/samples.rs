// For the programs that rust-program.js writes. A sample is a line of hex.

/// Lets a program name a field's value without knowing which wrapper, if any, holds it.
trait Wrap<V> {
    fn wrap(value: V) -> Self;
    fn inner(self) -> V;
}

fn wrap<V, W: Wrap<V>>(value: V) -> W {
    W::wrap(value)
}

impl<V> Wrap<V> for V {
    fn wrap(value: V) -> V { value }
    fn inner(self) -> V { self }
}

impl<V: records::Scalar, const N: usize, const BIG: bool> Wrap<V> for records::Stored<V, N, BIG> {
    fn wrap(value: V) -> Self { Self::new(value) }
    fn inner(self) -> V { self.get() }
}

impl<V: records::Flat, const N: usize> Wrap<V> for records::Unaligned<V, N> {
    fn wrap(value: V) -> Self { Self::new(value) }
    fn inner(self) -> V { self.get() }
}

impl Wrap<bool> for records::Bool {
    fn wrap(value: bool) -> Self { Self::new(value) }
    fn inner(self) -> bool { self.get() }
}

impl<const N: usize, const PAD: u8> Wrap<&str> for records::Text<N, PAD> {
    fn wrap(value: &str) -> Self { Self::new(value) }
    fn inner(self) -> &'static str { self.get().into_owned().leak() }
}

fn print(value: &impl records::Encode) {
    let mut bytes = vec![0xA5; 1 + value.encoded_size()];
    assert!(value.encode_into(&mut bytes[2..]).is_err());
    value.encode_into(&mut bytes[1..]).unwrap();
    println!("{}", bytes[1..].iter().map(|byte| format!("{byte:02x}")).collect::<String>());
}

/// The next sample, after one byte that puts it at an odd address.
fn read() -> Vec<u8> {
    let mut line = String::from("00");
    std::io::stdin().read_line(&mut line).unwrap();
    (0..line.len() / 2).map(|at| u8::from_str_radix(&line[2 * at..][..2], 16).unwrap()).collect()
}

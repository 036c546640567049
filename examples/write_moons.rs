//! `cargo run -p odg-examples --example write_moons > examples/data/moons.csv`

fn main() {
    print!("{}", odg_examples::csv());
}

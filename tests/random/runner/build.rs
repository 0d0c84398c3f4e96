fn main() {
    parlane_build::compile();
}

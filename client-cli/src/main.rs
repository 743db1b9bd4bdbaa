fn main() -> std::process::ExitCode {
    rollbook::run()
}

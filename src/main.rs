//! The `groundwave` program.

fn main() -> std::process::ExitCode {
    groundwave::main()
}

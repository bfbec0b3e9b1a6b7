fn main() -> std::process::ExitCode {
    welkin::cli::main()
}

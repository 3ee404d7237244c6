fn main() -> std::process::ExitCode {
    browser_keyboard::cli::main()
}

//! The `vekua` command.

mod cli;

fn main() -> std::process::ExitCode {
    quieten_mesa();
    cli::run()
}

/// Mesa's device-selection layer asks the display server for a GPU, and prints an error on
/// machines that have none. Adapters are ranked without it, unless the user steers it.
#[allow(unsafe_code)]
fn quieten_mesa() {
    let steered = ["MESA_VK_DEVICE_SELECT", "DRI_PRIME"].map(std::env::var_os);
    if cfg!(target_os = "linux") && steered == [None, None] {
        // SAFETY: no other thread exists yet to read the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

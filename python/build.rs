//! Lets the module link on macOS under plain Cargo, as maturin would.

fn main() {
    pyo3_build_config::add_extension_module_link_args();
}

//! Exports Node-API from the binary, and tells it where the shared V8 is, if that supply is in use.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_VENDOR").is_ok_and(|vendor| vendor == "apple") {
        println!("cargo::rustc-link-arg-bins=-Wl,-export_dynamic");
    } else {
        println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol=napi_*,--export-dynamic-symbol=node_api_*");
    }
    if let Ok(folder) = std::env::var("DEP_RONDO_V8_RPATH") {
        // The first is where scripts/package.js puts the libraries.
        println!("cargo::rustc-link-arg=-Wl,-rpath,$ORIGIN/../lib/rondo:{folder}");
        // See the engine's `interposed.rs`.
        println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol=*UnscaledCycleClock9FrequencyEv");
    }
}

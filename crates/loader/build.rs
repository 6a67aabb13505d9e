//! Compiles the lexer of CommonJS exports again, without its search for a repeated name. That takes quadratic time:
//! two seconds for a file of 40,000 exports.

#[path = "../engine/build/edited_copy.rs"]
mod edited_copy;

use std::error::Error;

use edited_copy::edited_copy;

const LEXER: &str = "merve.cpp";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let source = edited_copy("merve", "deps", &[(LEXER, "for (const auto& existing : exports)", "if (false)")])?;
    Ok(cc::Build::new()
        .file(source.join(LEXER))
        .cpp(true)
        .std("c++20")
        .warnings(false)
        .link_lib_modifier("+whole-archive")
        .try_compile("linear_merve")?)
}

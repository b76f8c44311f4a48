//! Makes a compiled program ready for a browser: `limpid-bindgen PROGRAM.wasm FOLDER [--split]`.
//!
//! The two libraries have commands of their own, but those bring a test runner, a web server and TLS, and take three
//! times as long to compile.

use std::{env, error::Error, fs, path::Path};
use wasm_bindgen_cli_support::Bindgen;
use wasm_split_cli_support::{Options, transform};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [program, folder, flags @ ..] = &arguments[..] else {
        return Err("Usage: limpid-bindgen PROGRAM.wasm FOLDER [--split]".into());
    };
    let (program, folder) = (Path::new(program), Path::new(folder));
    let name = program.file_stem().unwrap_or_default().to_string_lossy();
    let mut bindgen = Bindgen::new();
    bindgen
        .web(true)?
        .typescript(false)
        .omit_default_module_path(false)
        .demangle(false);
    if flags != ["--split"] {
        return Ok(bindgen.input_path(program).generate(folder)?);
    }

    let bytes = fs::read(program)?;
    let main = folder.join(format!("{name}.wasm"));
    let main_module = format!("./{name}.js");
    let mut options = Options::new(&bytes);
    options.output_dir = folder;
    options.main_out_path = &main;
    options.main_module = &main_module;
    transform(options)?;
    bindgen
        .keep_lld_exports(true)
        .input_path(&main)
        .generate(folder)?;
    Ok(fs::remove_file(main)?)
}

//! Resolving, compiling and linking users' modules.

mod code_cache;
mod commonjs;
pub(crate) mod dynamic_import;
mod paths;
pub(crate) mod records;
mod resolve;
mod source;
pub(crate) mod source_line;

use rondo_engine::{Subsystem, subsystem};

pub const SUBSYSTEM: Subsystem = subsystem!(
    "modules",
    [
        code_cache::close_code_cache,
        code_cache::flush_code_cache,
        code_cache::move_code_cache,
        code_cache::open_code_cache,
        commonjs::compile_commonjs,
        commonjs::check_script,
        commonjs::lex_exports,
        commonjs::run_script,
        dynamic_import::on_dynamic_import,
        paths::tidy_path,
        records::compile_module,
        records::create_synthetic_module,
        records::evaluate,
        records::exception_of,
        records::has_top_level_await,
        records::instantiate,
        records::is_graph_async,
        records::namespace_of,
        records::requests_of,
        records::set_export,
        records::settle_now,
        records::stalled_awaits,
        records::status_of,
        resolve::configure,
        resolve::find_in_own_package,
        resolve::find_path,
        resolve::forget_listings,
        resolve::kind_of,
        resolve::package_folder,
        resolve::package_scope,
        resolve::package_type,
        resolve::path_to_url,
        resolve::resolve_import,
        resolve::url_to_path,
        source::decode_mappings,
        source::read_bytes,
        source::read_source,
        source::source_map_url,
        source::strip_types,
    ]
);

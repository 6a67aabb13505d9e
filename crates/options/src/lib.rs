//! The command line, `NODE_OPTIONS` and `.env` files: text in, values out.

pub mod dotenv;
mod help;
mod parse;
mod table;

pub use help::help;
pub use parse::{Options, Origin, Value, split_node_options};
pub use table::{allowed_in_node_options, option_with_value};

//! The process and each of its threads: how it was started, its environment and its end.

mod credentials;
pub mod environment;
mod launch;
mod lifetime;
mod state;
mod versions;

pub use launch::{Launch, NODE_VERSION, current_launch, started_at};
pub use lifetime::{at_exit, exit, flush, on_flush, run_exit_hooks, run_until_idle};
use rondo_engine::{Subsystem, subsystem};

pub const SUBSYSTEM: Subsystem = subsystem!(
    "process",
    [
        credentials::credential,
        credentials::group_id,
        credentials::groups,
        credentials::init_groups,
        credentials::set_credential,
        credentials::set_groups,
        credentials::user_id,
        credentials::user_name,
        environment::create_environment,
        environment::environment_pairs,
        environment::parse_env,
        launch::allowed_flags,
        launch::describe_launch,
        launch::option,
        lifetime::abort,
        lifetime::connect_lifetime,
        lifetime::execve,
        lifetime::exit_thread,
        lifetime::kill,
        lifetime::write_standard,
        state::available_memory,
        state::chdir,
        state::constrained_memory,
        state::cwd,
        state::heap_usage,
        state::hrtime,
        state::parent_id,
        state::resident_memory,
        state::resource_usage,
        state::set_title,
        state::title,
        state::umask,
        state::uptime,
        versions::glibc_version,
        versions::versions,
    ]
);

//! Worker threads, and the ports by which threads exchange messages.

mod channel;
mod descriptors;
mod locks;
mod ports;
mod threads;

pub use channel::Port;
pub use descriptors::{hand_over, is_tracking, take_back};
pub use ports::{attach_port, detach_port};
use rondo_engine::{Subsystem, subsystem};
pub use threads::{report_at_end, stop_current_worker};

pub const SUBSYSTEM: Subsystem = subsystem!(
    "worker",
    [
        descriptors::holds_descriptor,
        descriptors::track_descriptor,
        locks::list_locks,
        locks::release_lock,
        locks::request_lock,
        ports::close_port,
        ports::connect_ports,
        ports::join_group,
        ports::open_pair,
        ports::post,
        ports::post_to_group,
        ports::receive,
        ports::set_port_referenced,
        ports::wake_port,
        threads::control_port,
        threads::loop_times,
        threads::set_worker_referenced,
        threads::start_worker,
        threads::stop_worker,
    ]
);

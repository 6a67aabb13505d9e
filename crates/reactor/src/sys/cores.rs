//! Moving a thread to another core.
//!
//! In a virtual machine, Linux often wakes a thread on its waker's core though another is idle. Two threads that keep
//! waking each other then take turns there for tens of milliseconds, until the scheduler parts them.

#[cfg(target_os = "linux")]
pub use linux::{count_allowed, leave_crowded_core};

#[cfg(not(target_os = "linux"))]
pub fn count_allowed() -> Option<u32> {
    None
}

#[cfg(not(target_os = "linux"))]
pub fn leave_crowded_core(_: impl FnOnce() -> bool) -> bool {
    false
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::read_to_string;
    use std::sync::LazyLock;
    use std::time::{Duration, Instant};

    use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

    /// A yield that takes longer has let another thread run.
    const LONGEST_EMPTY_YIELD: Duration = Duration::from_micros(5);

    /// How many cores the machine has; `None` under a seccomp filter, which may kill for a change of affinity.
    static CORES: LazyLock<Option<u32>> = LazyLock::new(|| {
        read_to_string("/proc/self/status").ok()?.lines().find(|line| *line == "Seccomp:\t0")?;
        // SAFETY: it only reads a number.
        unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) }.try_into().ok()
    });

    /// Moves this thread if it shares its core while another is idle, and tells whether it did. A thread that has
    /// been confined to some cores is left alone, and any other stays free to use all.
    ///
    /// It first lets the others run, and stays unless one `has_answered` by then. That one may be here too, waiting
    /// for this thread, and must not follow it.
    pub fn leave_crowded_core(has_answered: impl FnOnce() -> bool) -> bool {
        let Some(cores) = CORES.filter(|&cores| count_allowed() == Some(cores)) else { return false };
        if !count_runnable().is_some_and(|count| (2..=cores).contains(&count)) {
            return false;
        }
        let (core, before) = (sched_getcpu(), Instant::now());
        std::thread::yield_now();
        if before.elapsed() < LONGEST_EMPTY_YIELD || sched_getcpu() != core || !has_answered() {
            return false;
        }
        allow_all_but(Some(core)) && allow_all_but(None)
    }

    /// How many cores this thread may use.
    pub fn count_allowed() -> Option<u32> {
        sched_getaffinity(None).ok().map(|allowed| allowed.count())
    }

    fn allow_all_but(exception: Option<usize>) -> bool {
        let mut allowed = CpuSet::new();
        (0..CpuSet::MAX_CPU).filter(|core| Some(*core) != exception).for_each(|core| allowed.set(core));
        sched_setaffinity(None, &allowed).is_ok()
    }

    /// The threads of the whole machine that run or wait to.
    fn count_runnable() -> Option<u32> {
        read_to_string("/proc/loadavg").ok()?.split(['/', ' ']).nth(3)?.parse().ok()
    }

    #[cfg(test)]
    mod tests {
        use super::*;

        #[test]
        fn a_thread_keeps_the_cores_that_it_had() {
            let all = sched_getaffinity(None).unwrap();
            let mut one = CpuSet::new();
            one.set(sched_getcpu());
            for allowed in [all, one] {
                sched_setaffinity(None, &allowed).unwrap();
                let crowd = std::thread::spawn(|| (0..1000).for_each(|_| std::thread::yield_now()));
                let moves = (0..100).filter(|_| leave_crowded_core(|| true)).count();
                assert!((0..100).all(|_| !leave_crowded_core(|| false)));
                crowd.join().unwrap();
                assert_eq!(sched_getaffinity(None), Ok(allowed));
                assert!(allowed.count() > 1 || moves == 0);
            }
        }
    }
}

//! Keeps a software adapter's workers on separate cores.
//!
//! They wake for a fraction of a millisecond at a time, and the schedulers of small virtual
//! machines queue such tasks on one core while the others idle. That costs a third of the speed.

/// On Linux a thread takes its creator's name, which tells the driver's from the host program's.
const DRIVER_THREAD: &str = "vekua-driver";

/// Runs `open` so that [`spread_driver_threads`] can find the threads that it starts.
pub(super) fn marking_threads<T: Send>(open: impl Fn() -> T + Sync) -> T {
    std::thread::scope(|scope| {
        match std::thread::Builder::new().name(DRIVER_THREAD.into()).spawn_scoped(scope, &open) {
            Ok(opener) => opener.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => open(),
        }
    })
}

/// Deals the driver's threads out over the cores. It only adds speed, so failures are ignored.
#[cfg(target_os = "linux")]
pub(super) fn spread_driver_threads() {
    use rustix::thread::{CpuSet, Pid, sched_getaffinity, sched_setaffinity};
    /// On larger machines the workers may not fill the cores, and several runs would collide.
    const MOST_CORES: usize = 8;

    let (Ok(allowed), Ok(tasks)) = (sched_getaffinity(None), std::fs::read_dir("/proc/self/task"))
    else {
        return;
    };
    let cores: Vec<usize> = (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect();
    if cores.len() > MOST_CORES || std::env::var_os("LP_NUM_THREADS").is_some() {
        return;
    }
    let threads = tasks.flatten().filter_map(|task| {
        let name = std::fs::read_to_string(task.path().join("comm")).ok()?;
        Pid::from_raw(task.file_name().to_str()?.parse().ok()?)
            .filter(|_| name.trim() == DRIVER_THREAD)
    });
    // Tasks are listed as they were started, so each pool of workers covers every core.
    for (thread, &core) in threads.zip(cores.iter().cycle()) {
        let mut only = CpuSet::new();
        only.set(core);
        let _ = sched_setaffinity(Some(thread), &only);
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn spread_driver_threads() {}

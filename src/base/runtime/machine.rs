//! What the process may use: its cores, and the memory limit of its control group.

use std::fs;
use std::num::NonZero;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

/// Looks a number up once. It takes no lock, which a forked child could inherit shut.
pub(super) fn once(known: &AtomicUsize, look_up: impl FnOnce() -> usize) -> usize {
    if known.load(Relaxed) == 0 {
        known.store(look_up().max(1), Relaxed);
    }
    known.load(Relaxed)
}

pub(super) fn cores() -> usize {
    static CORES: AtomicUsize = AtomicUsize::new(0);
    once(&CORES, || thread::available_parallelism().map_or(1, NonZero::get))
}

/// The memory limit that a container or a scheduler has set.
pub(super) fn group_limit() -> Option<usize> {
    let groups =
        cfg!(target_os = "linux").then(|| fs::read_to_string("/proc/self/cgroup"))?.ok()?;
    least_limit(&groups, |file| fs::read_to_string(Path::new("/sys/fs/cgroup").join(file)).ok())
}

/// A scheduler limits the job, some levels above the process's group. A container may see its own group
/// as the root, under a path that does not exist. So every level is read.
fn least_limit(groups: &str, read: impl Fn(&Path) -> Option<String>) -> Option<usize> {
    let of_line = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (folder, file) = match controllers {
            "" => ("", "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => {
                ("memory", "memory.limit_in_bytes")
            }
            _ => return None,
        };
        let limit =
            |level: &Path| read(&Path::new(folder).join(level).join(file))?.trim().parse().ok();
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(limit).min()
    };
    groups.lines().filter_map(of_line).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit(groups: &str, files: &[(&str, &str)]) -> Option<usize> {
        least_limit(groups, |path| {
            Some(format!("{}\n", files.iter().find(|file| Path::new(file.0) == path)?.1))
        })
    }

    #[test]
    fn the_least_limit_of_any_level_holds_in_both_versions() {
        assert_eq!(limit("0::/\n", &[("memory.max", "4096")]), Some(4096));
        assert_eq!(limit("0::/user\n", &[("user/memory.max", "max")]), None);
        let job = [
            ("slurm/memory.max", "9000"),
            ("slurm/job/memory.max", "700"),
            ("slurm/job/task/memory.max", "max"),
        ];
        assert_eq!(limit("0::/slurm/job/task\n", &job), Some(700));

        let groups = "5:cpu,cpuacct:/other\n4:memory:/slurm/job/step\n0::/\n";
        let job = [
            ("memory/memory.limit_in_bytes", "9223372036854771712"),
            ("memory/other/memory.limit_in_bytes", "1"),
            ("memory/slurm/job/memory.limit_in_bytes", "800"),
        ];
        assert_eq!(limit(groups, &job), Some(800));
        assert_eq!(
            limit("4:memory:/docker/1f\n", &[("memory/memory.limit_in_bytes", "512")]),
            Some(512)
        );
    }

    #[test]
    fn a_number_is_looked_up_once() {
        let known = AtomicUsize::new(0);
        assert_eq!([once(&known, || 3), once(&known, || 4)], [3, 3]);
    }
}

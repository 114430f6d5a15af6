//! Teams that run closures.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Barrier, Mutex};
use std::thread;

use super::*;

fn on_threads(threads: usize, work: impl FnOnce() + Send) {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work);
}

/// A task waits for one in every other seat, so a helper that was never asked for would hang it.
#[test]
fn every_seat_is_filled_and_starts_on_its_own_share() {
    let check = || {
        let threads = pool_size();
        let barrier = Barrier::new(threads);
        for _ in 0..200 {
            with_team(threads, 0, |team| {
                for _ in 0..3 {
                    let firsts = Mutex::new(vec![None; threads]);
                    team.share(threads, 5 * threads as u64, &|seat, task| {
                        if *firsts.lock().unwrap()[seat].get_or_insert(task) == task {
                            barrier.wait();
                        }
                    });
                    assert!(
                        firsts.into_inner().unwrap().into_iter().eq((0..).step_by(5).map(Some).take(threads))
                    );
                }
            });
        }
    };
    check();
    for threads in [2, 3, 7] {
        on_threads(threads, check);
    }
}

#[test]
fn each_task_runs_once_and_no_two_threads_share_a_seat() {
    let check = || {
        let threads = pool_size();
        for round in 0..2000 {
            with_team(threads, 0, |team| {
                for (seats, count) in [(threads, round % 37), (1 + round % threads, 11)] {
                    let runs = Vec::from_iter((0..count).map(|_| AtomicUsize::new(0)));
                    let taken = Vec::from_iter((0..seats).map(|_| AtomicBool::new(false)));
                    let workers = Mutex::new(HashSet::new());
                    team.share(seats, count as u64, &|seat, task| {
                        assert!(!taken[seat].swap(true, SeqCst));
                        workers.lock().unwrap().insert(thread::current().id());
                        runs[task as usize].fetch_add(1, SeqCst);
                        taken[seat].store(false, SeqCst);
                    });
                    assert!(runs.into_iter().all(|runs| runs.into_inner() == 1));
                    assert!(workers.into_inner().unwrap().len() <= seats);
                }
            });
        }
    };
    check();
    on_threads(5, || _ = rayon::join(check, check));
}

/// The caller has long run out of tasks, and the pool has a job that it could take.
#[test]
fn a_caller_that_waits_runs_no_other_job() {
    static IS_WAITING: AtomicBool = AtomicBool::new(false);
    static HAS_INTRUDED: AtomicBool = AtomicBool::new(false);
    on_threads(2, || {
        let barrier = Barrier::new(2);
        with_team(2, 0, |team| {
            team.share(2, 2, &|seat, _| {
                barrier.wait();
                if seat == 1 {
                    IS_WAITING.store(true, SeqCst);
                    rayon::spawn(|| HAS_INTRUDED.store(IS_WAITING.load(SeqCst), SeqCst));
                    thread::sleep(std::time::Duration::from_millis(50));
                    IS_WAITING.store(false, SeqCst);
                }
            });
        });
    });
    assert!(!HAS_INTRUDED.load(SeqCst));
}

//! Launches of hand-written kernels.

use std::sync::Mutex;

use super::*;

/// Runs launches on a pool of this size, with `state` as buffer 0 and 7 as variable 0.
fn run<S: Send, const N: usize>(
    threads: usize,
    state: &mut S,
    temporaries: [usize; N],
    launches: &[Step],
) -> Option<Stop> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
        let (buffers, vars) = ([std::ptr::from_mut(state).cast()], [7]);
        // SAFETY: each test's kernels use what it passes.
        Call::enter(&buffers, &vars, 0, Purpose::Run, |call| unsafe { call.run(&temporaries, launches) })
    })
}

fn launch(kernel: Task, tasks: i64, scratch: i64, undo: Option<Task>) -> Step {
    Step::Run(Launch { kernel, tasks, parallel: true, scratch, undo })
}

/// Appends `ID` to a log, and gives the code `FAULTS - task` for every task but the first. It shows the task.
unsafe fn log<const ID: u8, const FAULTS: u32>(
    frame: &Frame,
    task: i64,
    _: *mut u8,
    shown: &mut Shown,
) -> u32 {
    shown[0] = task as u64;
    // SAFETY: buffer 0 is the log.
    unsafe { &*frame.buffer::<Mutex<Vec<u8>>>(0) }.lock().unwrap().push(ID);
    if task == 0 { 0 } else { FAULTS.saturating_sub(task as u32) }
}

#[test]
fn tasks_have_private_scratch_and_share_temporaries() {
    unsafe fn produce(frame: &Frame, task: i64, scratch: *mut u8, _: &mut Shown) -> u32 {
        let (scratch, last) = (scratch.cast::<i64>(), 4999);
        // SAFETY: the scratch holds 5,000 values, and buffer 2 one for each task.
        unsafe {
            assert_eq!([scratch.addr() % 64, frame.buffer::<u8>(2).addr() % 64], [0, 0]);
            scratch.write(task);
            scratch.add(last).write(frame.var(0));
            std::thread::yield_now();
            frame.buffer::<i64>(2).offset(task as isize).write(*scratch * *scratch.add(last));
        }
        0
    }
    unsafe fn consume(frame: &Frame, task: i64, _: *mut u8, _: &mut Shown) -> u32 {
        // SAFETY: buffers 0 and 2 hold 100 values.
        unsafe {
            *frame.buffer::<i64>(0).offset(task as isize) +=
                *frame.buffer::<i64>(2).offset(99 - task as isize)
        };
        0
    }
    for threads in [1, 2, 5] {
        let mut result = [0i64; 100];
        let launches =
            [launch(produce, 100, 40_000, None), launch(produce, 0, 0, None), launch(consume, 100, 0, None)];
        assert!(run(threads, &mut result, [3, bytes(8, &[100])], &launches).is_none());
        assert_eq!(result, std::array::from_fn(|n| 7 * (99 - n as i64)));
    }
}

#[test]
fn the_least_fault_is_reported_after_undoing_latest_first() {
    let launches = [
        launch(log::<1, 0>, 1, 0, Some(log::<11, 0>)),
        launch(log::<2, 0>, 1, 0, None),
        launch(log::<3, 9>, 4, 0, Some(log::<13, 0>)),
        launch(log::<4, 0>, 1, 0, Some(log::<14, 0>)),
    ];
    for threads in [1, 3] {
        let mut log = Mutex::new(Vec::<u8>::new());
        assert!(matches!(
            run(threads, &mut log, [], &launches),
            Some(Stop::Fault(Fault { number: 5, shown: [3, 0] }))
        ));
        assert_eq!(log.into_inner().unwrap(), [1, 2, 3, 3, 3, 3, 13, 11]);
    }
}

#[test]
fn nothing_runs_without_all_of_the_memory() {
    for (temporary, scratch) in [(bytes(4, &[i64::MAX, 3]), 0), (0, i64::MAX), (1 << 60, 0)] {
        let mut log = Mutex::new(Vec::<u8>::new());
        let launches = [launch(self::log::<1, 0>, 1, 0, None), launch(self::log::<2, 0>, 4, scratch, None)];
        assert!(matches!(run(2, &mut log, [temporary, 64], &launches), Some(Stop::OutOfMemory(_))));
        assert!(log.into_inner().unwrap().is_empty());
    }
}

#[test]
fn an_empty_axis_wins_over_an_overflow() {
    assert_eq!([bytes(4, &[i64::MAX, i64::MAX, 0]), bytes(4, &[-1, 5]), bytes(2, &[3, 5])], [0, 0, 30]);
}

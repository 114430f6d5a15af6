//! The helpers of one calling thread: jobs in rayon's pool that look for its tasks.
//!
//! A helper belongs to a thread, not to a call, so one that the pool gets to late serves whatever call is then
//! running, or ends at once. A thread never has as many of them queued as the pool has threads.

use std::cell::Cell;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::tasks::{Seat, Tasks, Work};
use crate::float_mode::FloatMode;
use crate::stack;

/// How many more helpers a thread asks for before it starts to work. Waking one takes a system call.
const RECRUITS: usize = 2;

/// The most helpers that may be queued for threads that have ended, before those outside a pool stop asking.
const MOST_ORPHANS: usize = 1024;

/// The helpers that wait in the global pool for threads that have ended.
static ORPHANS: AtomicUsize = AtomicUsize::new(0);

/// In [`Crew::door`]: helpers may come in.
const OPEN: usize = 1;
/// The caller is asleep, and the last helper to go out wakes it.
const ASLEEP: usize = 2;
/// One helper is inside.
const HELPER: usize = 4;

struct Crew {
    /// The caller's index in the pool, if it is one of the workers.
    worker: Option<usize>,
    seats: Box<[Seat]>,
    /// Guards `job`, which stays valid until the door is closed and no helper is inside.
    door: AtomicUsize,
    job: AtomicPtr<Job<'static>>,
    /// How many calls have ended.
    calls: AtomicUsize,
    /// How many helpers the latest job has seats for.
    wanted: AtomicUsize,
    /// How many are queued or running.
    helpers: AtomicUsize,
    /// Its part of [`ORPHANS`].
    orphans: AtomicUsize,
    sleep: Mutex<()>,
    wake: Condvar,
}

/// Tasks, and what a thread needs to run them as their caller would.
struct Job<'a> {
    tasks: Tasks<'a>,
    mode: FloatMode,
    stack_bytes: usize,
}

/// The threads of one call.
pub(crate) struct Team {
    crew: Arc<Crew>,
    stack_bytes: Cell<usize>,
}

/// Lends `work` this thread's team, of the [size of its pool](super::pool_size). Helpers stay with it from one piece
/// of work to the next. They need `stack_bytes` as [`stack::with_room`] takes them.
pub(crate) fn with_team<T>(threads: usize, stack_bytes: usize, work: impl FnOnce(&Team) -> T) -> T {
    thread_local!(static TEAM: Cell<Option<Team>> = const { Cell::new(None) });
    let worker = rayon::current_thread_index();
    let suits = |team: &Team| (team.crew.worker, team.crew.seats.len()) == (worker, threads);
    let team = TEAM.try_with(Cell::take).ok().flatten().filter(suits);
    let team = team.unwrap_or_else(|| Team::new(worker, threads));
    team.stack_bytes.set(stack_bytes);
    let result = work(&team);
    team.crew.calls.fetch_add(1, SeqCst);
    // A thread that is ending has nowhere to keep it.
    let _ = TEAM.try_with(|place| place.set(Some(team)));
    result
}

impl Team {
    #[cold]
    fn new(worker: Option<usize>, threads: usize) -> Self {
        let crew = Crew {
            worker,
            seats: (0..threads).map(|_| Seat::default()).collect(),
            door: AtomicUsize::new(0),
            job: AtomicPtr::default(),
            calls: AtomicUsize::new(0),
            wanted: AtomicUsize::new(0),
            helpers: AtomicUsize::new(0),
            orphans: AtomicUsize::new(0),
            sleep: Mutex::new(()),
            wake: Condvar::new(),
        };
        Self { crew: Arc::new(crew), stack_bytes: Cell::new(0) }
    }

    /// Runs `work(seat, task)` for each of `count` tasks, and returns when all have ended. No two threads have one
    /// seat, and each seat is less than `seats`, which must be from 1 to the size of the team.
    pub(crate) fn share(&self, seats: usize, count: u64, work: Work<'_>) {
        let crew = &self.crew;
        let tasks = Tasks::new(&crew.seats[..seats], count, work);
        let job = Job { tasks, mode: FloatMode::current(), stack_bytes: self.stack_bytes.get() };
        // Nothing unwinds from here until the last helper is out.
        crew.job.store(std::ptr::from_ref(&job).cast_mut().cast(), SeqCst);
        crew.wanted.store(seats - 1, SeqCst);
        crew.door.store(OPEN, SeqCst);
        crew.recruit();
        job.tasks.work_in(0);
        crew.close();
        if let Some(panic) = job.tasks.into_panic() {
            resume_unwind(panic);
        }
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        if self.crew.worker.is_none() {
            let helpers = self.crew.helpers.load(SeqCst);
            self.crew.orphans.store(helpers, SeqCst);
            ORPHANS.fetch_add(helpers, SeqCst);
        }
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        ORPHANS.fetch_sub(*self.orphans.get_mut(), SeqCst);
    }
}

impl Crew {
    fn is_open(&self) -> bool {
        self.door.load(SeqCst) & OPEN != 0
    }

    /// Asks the pool for helpers, if the job lacks some.
    fn recruit(self: &Arc<Self>) {
        if self.worker.is_none() && ORPHANS.load(SeqCst) >= MOST_ORPHANS {
            return;
        }
        let add = |helpers| (helpers < self.wanted.load(SeqCst)).then(|| helpers + 1);
        for _ in (0..RECRUITS).take_while(|_| self.helpers.fetch_update(SeqCst, SeqCst, add).is_ok()) {
            let crew = Arc::clone(self);
            // With `join` or `scope` this thread would wait for the job, and run others meanwhile.
            rayon::spawn(move || crew.help());
        }
    }

    /// Lets no more helpers in, and waits for those that are.
    fn close(&self) {
        let is_empty = || self.door.load(SeqCst) < HELPER;
        if self.door.fetch_and(!OPEN, SeqCst) < HELPER || soon(is_empty) {
            return;
        }
        let lock = self.sleep.lock().unwrap_or_else(PoisonError::into_inner);
        self.door.fetch_or(ASLEEP, SeqCst);
        drop(self.wake.wait_while(lock, |()| !is_empty()));
    }

    /// What a helper does: the jobs of one call, for as long as each follows soon on the last.
    fn help(self: Arc<Self>) {
        let call = self.calls.load(SeqCst);
        let has_ended = || self.calls.load(SeqCst) != call;
        let mut visit = self.visit();
        while visit == Visit::Worked && soon(|| self.is_open() || has_ended()) && !has_ended() {
            visit = self.visit();
        }
        self.helpers.fetch_sub(1, SeqCst);
        // A job that has just opened may have counted on this helper. The pool's other work gets a turn first.
        if visit != Visit::Declined && self.is_open() {
            self.recruit();
        }
    }

    /// Works on the job, if there is one.
    fn visit(self: &Arc<Self>) -> Visit {
        let enter = |door| (door & OPEN != 0).then(|| door + HELPER);
        if self.door.fetch_update(SeqCst, SeqCst, enter).is_err() {
            return Visit::Closed;
        }
        // SAFETY: the door was open, and the caller keeps the job until this helper has gone out.
        let job = unsafe { &*self.job.load(SeqCst) };
        let work = || {
            let seat = job.tasks.take_seat(self.wish())?;
            self.recruit();
            job.mode.during(|| job.tasks.work_in(seat));
            Some(self.door.fetch_and(!OPEN, SeqCst))
        };
        let has_worked = matches!(stack::with_room(job.stack_bytes, work), Ok(Some(_)));
        if self.door.fetch_sub(HELPER, SeqCst) == HELPER | ASLEEP {
            let _lock = self.sleep.lock();
            self.wake.notify_one();
        }
        if has_worked { Visit::Worked } else { Visit::Declined }
    }

    /// The seat that this worker asks for, which is its distance from the caller.
    fn wish(&self) -> usize {
        let index = rayon::current_thread_index().unwrap_or(0);
        self.worker.map_or(index + 1, |caller| (index + self.seats.len() - caller) % self.seats.len())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    Worked,
    /// There was no job, or nothing left of it.
    Closed,
    /// There was no seat, or no memory for a stack.
    Declined,
}

/// Whether something happens within about the time of a short task, which is less than it costs to sleep and wake.
fn soon(has_happened: impl Fn() -> bool) -> bool {
    const SPINS: usize = 128;
    const YIELDS: usize = 128;
    (0..SPINS + YIELDS).any(|round| {
        has_happened() || {
            if round < SPINS {
                std::hint::spin_loop()
            } else {
                std::thread::yield_now()
            }
            false
        }
    })
}

//! Each test runs on a thread of its own, and so on a reactor of its own.

use std::cell::{Cell, RefCell};
use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::rc::Rc;
use std::thread;
use std::time::{Duration, Instant};

use rondo_reactor::{Interest, IoHandler, KeepAlive, Mailbox, Phase, Readiness, Registration, Table, current};

#[derive(Clone, Default)]
struct Log(Rc<RefCell<Vec<&'static str>>>);

impl Log {
    fn entry(&self, name: &'static str) -> impl FnOnce() + use<> {
        let log = self.clone();
        move || log.0.borrow_mut().push(name)
    }

    fn entries(&self) -> Vec<&'static str> {
        self.0.borrow().clone()
    }
}

fn holding(task: impl FnOnce()) -> impl FnOnce() {
    let hold = KeepAlive::held();
    move || {
        drop(hold);
        task();
    }
}

fn after(milliseconds: u64) -> Instant {
    Instant::now() + Duration::from_millis(milliseconds)
}

struct OnReady<F>(F);

impl<F: Fn(Readiness)> IoHandler for OnReady<F> {
    fn ready(self: Rc<Self>, readiness: Readiness) {
        self.0(readiness);
    }
}

fn watch(socket: &UnixStream, handler: impl Fn(Readiness) + 'static) -> Registration {
    current().register(socket.as_fd(), Interest::READABLE, Rc::new(OnReady(handler))).unwrap()
}

#[test]
fn a_turn_runs_its_phases_in_order() {
    let (reactor, log) = (current(), Log::default());
    let (ours, mut theirs) = UnixStream::pair().unwrap();
    theirs.write_all(b"x").unwrap();
    let io_log = log.clone();
    let _watched = watch(&ours, move |_| io_log.entry("poll")());
    reactor.set_timer(Instant::now(), log.entry("timer"));
    reactor.defer(Phase::Close, log.entry("close"));
    reactor.defer(Phase::Check, log.entry("check"));
    reactor.defer(Phase::Pending, log.entry("pending"));
    reactor.turn();
    assert_eq!(log.entries(), ["pending", "poll", "check", "close", "timer"]);
}

#[test]
fn timers_run_by_deadline_then_by_age_and_never_early() {
    let (reactor, log) = (current(), Log::default());
    let (soon, later) = (after(2), after(6));
    reactor.set_timer(later, holding(log.entry("later")));
    reactor.set_timer(soon, holding(log.entry("first")));
    let cancelled = reactor.set_timer(soon, holding(log.entry("cancelled")));
    reactor.set_timer(soon, holding(log.entry("second")));
    reactor.cancel_timer(cancelled);
    reactor.run();
    assert_eq!(log.entries(), ["first", "second", "later"]);
    assert!(Instant::now() >= later);
}

#[test]
fn what_is_unreferenced_lets_the_loop_end() {
    let (reactor, log) = (current(), Log::default());
    let hold = KeepAlive::held();
    assert!(reactor.is_alive());
    hold.set_referenced(false);
    reactor.set_timer(after(60_000), log.entry("too late"));
    reactor.run();
    assert!(log.entries().is_empty());
    hold.set_referenced(true);
    assert!(reactor.is_alive());
}

#[test]
fn an_idle_loop_sleeps_until_its_timer() {
    let reactor = current();
    reactor.set_timer(after(30), holding(|| {}));
    let mut turns = 0;
    while reactor.is_alive() {
        reactor.turn();
        turns += 1;
    }
    assert!(turns <= 2, "the loop turned {turns} times");
}

#[test]
fn tasks_and_timers_that_renew_themselves_cannot_starve_the_rest() {
    fn renew_task() {
        current().defer(Phase::Pending, renew_task);
    }
    fn renew_timer() {
        current().set_timer(current().now(), renew_timer);
    }
    renew_task();
    renew_timer();
    let stopped = Rc::new(Cell::new(false));
    let flag = stopped.clone();
    current().spawn_blocking(
        || {},
        move |()| {
            flag.set(true);
            current().stop();
        },
    );
    current().run();
    assert!(stopped.get());
}

#[test]
fn pool_jobs_run_elsewhere_and_complete_here() {
    let (here, sum) = (thread::current().id(), Rc::new(Cell::new(0)));
    for number in 1..=200 {
        let sum = sum.clone();
        current().spawn_blocking(
            move || (number, thread::current().id()),
            move |(number, worker)| {
                assert_ne!(worker, here);
                sum.set(sum.get() + number);
            },
        );
    }
    current().run();
    assert_eq!(sum.get(), 20_100);
}

#[test]
fn messages_from_another_thread_arrive_in_order() {
    let (received, hold) = (Rc::new(RefCell::new(Vec::new())), KeepAlive::held());
    let inbox = received.clone();
    let mailbox = Mailbox::new(move |number: u32| {
        inbox.borrow_mut().push(number);
        hold.set_active(number < 999);
    });
    let remote = mailbox.remote();
    thread::spawn(move || (0..1000).for_each(|number| remote.send(number)));
    current().run();
    assert!(received.borrow().iter().copied().eq(0..1000));
}

#[test]
fn data_and_the_end_arriving_together_are_both_reported() {
    let (mut ours, mut theirs) = UnixStream::pair().unwrap();
    theirs.write_all(b"last").unwrap();
    drop(theirs);
    let seen = Rc::new(Cell::new(Readiness::default()));
    let record = seen.clone();
    let _watched = watch(&ours, move |readiness| record.set(readiness));
    current().turn();
    assert!(seen.get().readable && seen.get().hung_up);
    assert_eq!(ours.read(&mut [0; 8]).unwrap(), 4);
}

#[test]
fn a_handler_may_drop_another_whose_event_is_in_the_same_batch() {
    let (registrations, calls) = (Rc::new(RefCell::new(Vec::new())), Rc::new(Cell::new(0)));
    let pairs = [UnixStream::pair().unwrap(), UnixStream::pair().unwrap()];
    for (ours, theirs) in &pairs {
        (&*theirs).write_all(b"x").unwrap();
        let (all, calls) = (registrations.clone(), calls.clone());
        let registration = watch(ours, move |_| {
            calls.set(calls.get() + 1);
            all.take();
        });
        registrations.borrow_mut().push(registration);
    }
    current().turn();
    assert_eq!(calls.get(), 1);
}

#[test]
fn a_stale_id_finds_nothing_when_its_slot_is_reused() {
    let mut table = Table::new();
    let stale = table.insert(0);
    table.remove(stale);
    for value in 1..5000 {
        let id = table.insert(value);
        assert_eq!((table.get(stale), table.get(0), table.len()), (None, None, 1));
        assert_eq!(table.remove(id), Some(value));
    }
}

#[test]
fn turns_are_short_while_a_chain_of_jobs_is_under_way_and_no_event_is_lost() {
    let (reactor, handled) = (current(), Rc::new(Cell::new(0)));
    let pairs: Vec<_> = (0..200).map(|_| UnixStream::pair().unwrap()).collect();
    let count = |handled: Rc<Cell<usize>>| move |_| handled.set(handled.get() + 1);
    let _watched: Vec<_> = pairs.iter().map(|(ours, _)| watch(ours, count(handled.clone()))).collect();
    let turn_after = |jobs| {
        (0..jobs).for_each(|_| reactor.spawn_blocking(|| (), drop));
        reactor.turn();
        handled.take()
    };
    let write_to_all = || pairs.iter().for_each(|(_, theirs)| (&*theirs).write_all(b"x").unwrap());
    write_to_all();
    assert_eq!(turn_after(0), 200);
    write_to_all();
    assert_eq!([1, 0, 1, 10].map(turn_after), [16, 16, 16, 152]);
}

//! V8's heap and flags, for `node:v8`, and its promise hooks.

mod collected;

use std::cell::{Cell, RefCell};

use rondo_engine::{Scope, Subsystem, binding, observe_collections, subsystem};
use v8::Local;

use crate::process::started_at;

pub const SUBSYSTEM: Subsystem = subsystem!(
    "heap",
    [
        code_statistics,
        collected::on_collected,
        collected::take_collected,
        collected::unwatch_object,
        collected::watch_object,
        heap_snapshot,
        is_one_byte,
        record_collections,
        set_flags,
        set_promise_hooks,
        space_statistics,
        statistics,
        take_collections,
        version_tag,
    ]
);

/// A collection's kind, the time in microseconds, and the heap at its start or end.
type Sample = (&'static str, f64, Vec<usize>, Vec<Space>);
/// Its name, and its whole, used, available and physical sizes.
type Space = (&'static str, usize, usize, usize, usize);

thread_local! {
    static IS_RECORDING: Cell<bool> = const { Cell::new(false) };
    static SAMPLES: RefCell<Vec<Sample>> = const { RefCell::new(Vec::new()) };
}

fn measure(isolate: &mut v8::Isolate) -> Vec<usize> {
    let heap = isolate.get_heap_statistics();
    vec![
        heap.total_heap_size(),
        heap.total_heap_size_executable(),
        heap.total_physical_size(),
        heap.total_available_size(),
        heap.used_heap_size(),
        heap.heap_size_limit(),
        heap.malloced_memory(),
        heap.peak_malloced_memory(),
        heap.does_zap_garbage().into(),
        heap.number_of_native_contexts(),
        heap.number_of_detached_contexts(),
        heap.total_global_handles_size(),
        heap.used_global_handles_size(),
        heap.external_memory(),
        heap.total_allocated_bytes() as usize,
    ]
}

fn measure_spaces(isolate: &mut v8::Isolate) -> Vec<Space> {
    let spaces = (0..isolate.number_of_heap_spaces()).filter_map(|index| isolate.get_heap_space_statistics(index));
    let describe = |it: v8::HeapSpaceStatistics| {
        let name = it.space_name().to_str().unwrap_or_default();
        (name, it.space_size(), it.space_used_size(), it.space_available_size(), it.physical_space_size())
    };
    spaces.map(describe).collect()
}

#[binding]
fn statistics(scope: &mut Scope) -> Vec<usize> {
    measure(scope)
}

#[binding]
fn space_statistics(scope: &mut Scope) -> Vec<Space> {
    measure_spaces(scope)
}

#[binding]
fn code_statistics(scope: &mut Scope) -> Option<Vec<usize>> {
    let code = scope.get_heap_code_and_metadata_statistics()?;
    Some(vec![
        code.code_and_metadata_size(),
        code.bytecode_and_metadata_size(),
        code.external_script_source_size(),
        code.cpu_profiler_metadata_size(),
    ])
}

/// The snapshot's JSON.
#[binding]
fn heap_snapshot(scope: &mut Scope) -> Vec<u8> {
    let mut json = Vec::new();
    scope.take_heap_snapshot(|piece| {
        json.extend_from_slice(piece);
        true
    });
    json
}

#[binding]
fn record_collections(scope: &mut Scope, is_on: bool) {
    IS_RECORDING.set(is_on);
    observe_collections(scope, |isolate, kind, _| {
        let kind = match kind {
            _ if !IS_RECORDING.get() => return,
            v8::GCType::kGCTypeScavenge => "Scavenge",
            v8::GCType::kGCTypeMinorMarkSweep => "MinorMarkSweep",
            v8::GCType::kGCTypeMarkSweepCompact => "MarkSweepCompact",
            _ => return,
        };
        let sample = (kind, started_at().elapsed().as_secs_f64() * 1e6, measure(isolate), measure_spaces(isolate));
        SAMPLES.with_borrow_mut(|samples| samples.push(sample));
    });
}

/// Two samples for each collection since the last call.
#[binding]
fn take_collections() -> Vec<Sample> {
    SAMPLES.take()
}

#[binding]
fn set_flags(flags: &str) {
    v8::V8::set_flags_from_string(flags);
}

#[binding]
fn version_tag() -> u32 {
    v8::script_compiler::cached_data_version_tag()
}

#[binding]
fn is_one_byte(text: Local<v8::String>) -> bool {
    text.is_onebyte()
}

#[binding]
fn set_promise_hooks(
    scope: &mut Scope,
    init: Option<Local<v8::Function>>,
    before: Option<Local<v8::Function>>,
    after: Option<Local<v8::Function>>,
    settled: Option<Local<v8::Function>>,
) {
    scope.set_promise_hooks(init, before, after, settled);
}

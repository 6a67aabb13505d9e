//! `/json/protocol`, from which clients make their methods. It names commands and events, without their types.

use serde_json::{Value, json};

/// A domain, its commands and its events.
const DOMAINS: [(&str, &str, &str); 8] = [
    ("Console", "clearMessages disable enable", "messageAdded"),
    (
        "Debugger",
        "continueToLocation disable disassembleWasmModule enable evaluateOnCallFrame getPossibleBreakpoints \
         getScriptSource getStackTrace nextWasmDisassemblyChunk pause removeBreakpoint restartFrame resume \
         searchInContent setAsyncCallStackDepth setBlackboxExecutionContexts setBlackboxPatterns setBlackboxedRanges \
         setBreakpoint setBreakpointByUrl setBreakpointOnFunctionCall setBreakpointsActive \
         setInstrumentationBreakpoint setPauseOnExceptions setReturnValue setScriptSource setSkipAllPauses \
         setVariableValue stepInto stepOut stepOver",
        "breakpointResolved paused resumed scriptFailedToParse scriptParsed",
    ),
    (
        "HeapProfiler",
        "addInspectedHeapObject collectGarbage disable enable getHeapObjectId getObjectByHeapObjectId \
         getSamplingProfile startSampling startTrackingHeapObjects stopSampling stopTrackingHeapObjects \
         takeHeapSnapshot",
        "addHeapSnapshotChunk heapStatsUpdate lastSeenObjectId reportHeapSnapshotProgress resetProfiles",
    ),
    ("NodeRuntime", "disable enable notifyWhenWaitingForDisconnect", "waitingForDebugger waitingForDisconnect"),
    (
        "NodeWorker",
        "detach disable enable sendMessageToWorker",
        "attachedToWorker detachedFromWorker receivedMessageFromWorker",
    ),
    (
        "Profiler",
        "disable enable getBestEffortCoverage setSamplingInterval start startPreciseCoverage stop \
         stopPreciseCoverage takePreciseCoverage",
        "consoleProfileFinished consoleProfileStarted preciseCoverageDeltaUpdate",
    ),
    (
        "Runtime",
        "addBinding awaitPromise callFunctionOn compileScript disable discardConsoleEntries enable evaluate \
         getExceptionDetails getHeapUsage getIsolateId getProperties globalLexicalScopeNames queryObjects \
         releaseObject releaseObjectGroup removeBinding runIfWaitingForDebugger runScript setAsyncCallStackDepth \
         setCustomObjectFormatterEnabled setMaxCallStackSizeToCapture terminateExecution",
        "bindingCalled consoleAPICalled exceptionRevoked exceptionThrown executionContextCreated \
         executionContextDestroyed executionContextsCleared inspectRequested",
    ),
    ("Schema", "getDomains", ""),
];

pub fn description() -> Value {
    let list = |names: &str| names.split_whitespace().map(|name| json!({ "name": name })).collect::<Value>();
    let domains = DOMAINS.map(
        |(domain, commands, events)| json!({ "domain": domain, "commands": list(commands), "events": list(events) }),
    );
    json!({ "version": { "major": "1", "minor": "0" }, "domains": domains })
}

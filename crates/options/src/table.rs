//! Every option that Rondo knows. Any other is V8's, or a mistake.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// On or off, with its default. `--no-NAME` turns it off.
    Switch(bool),
    Number(f64),
    Text(&'static str),
    /// Takes a value only after `=`.
    OptionalText,
    /// Can be repeated.
    List,
    /// Handed to V8. It is listed because `NODE_OPTIONS` allows it.
    Engine,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Support {
    Built,
    /// It has nothing to change in Rondo, or no longer does anything in Node.
    Moot,
    /// A diagnostic that is not built: the program runs, with a warning.
    Skipped,
    /// Not built, and running without it would be unsafe or a different job.
    Refused,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Reach {
    /// Not allowed in `NODE_OPTIONS`, nor for a worker.
    Command,
    /// Not allowed in `NODE_OPTIONS`.
    Arguments,
    /// Not allowed in a worker's `execArgv`.
    Process,
    Thread,
}

pub(crate) struct Group {
    pub kind: Kind,
    pub support: Support,
    pub reach: Reach,
    /// Each is a name, then its line of help if it has one.
    pub entries: &'static [&'static str],
}

use Kind::{Engine, List, Number, OptionalText, Switch, Text};
use Reach::{Arguments, Command, Process, Thread};
use Support::{Built, Moot, Refused, Skipped};

const fn group(kind: Kind, support: Support, reach: Reach, entries: &'static [&'static str]) -> Group {
    Group { kind, support, reach, entries }
}

#[rustfmt::skip]
pub(crate) const GROUPS: &[Group] = &[
    group(Switch(false), Built, Command, &[
        "--help print this help",
        "--version print the version of Node.js that Rondo is compatible with",
        "--v8-options print V8's options",
    ]),
    group(Switch(false), Built, Arguments, &[
        "--check check the script's syntax without running it",
        "--interactive start the REPL even if standard input is no terminal",
        "--print evaluate a script and print its result",
        "--test run the test files",
        "--experimental-test-coverage", "--experimental-test-module-mocks", "--test-force-exit",
        "--test-update-snapshots",
    ]),
    group(Text(""), Built, Arguments, &["--eval evaluate a script"]),
    group(Number(0.0), Built, Arguments, &["--test-concurrency", "--test-timeout"]),
    group(List, Built, Arguments, &[
        "--env-file set environment variables from a file",
        "--env-file-if-exists the same, but the file may be missing",
    ]),
    group(Switch(false), Built, Thread, &[
        "--abort-on-uncaught-exception abort, for a core file, instead of exiting",
        "--enable-source-maps apply source maps to stack traces",
        "--entry-url take the script's name as a URL",
        "--insecure-http-parser accept invalid HTTP headers",
        "--pending-deprecation emit pending deprecation warnings",
        "--preserve-symlinks keep symbolic links when resolving modules",
        "--preserve-symlinks-main keep symbolic links when resolving the script",
        "--throw-deprecation throw on deprecations",
        "--trace-deprecation show stack traces on deprecations",
        "--trace-exit show a stack trace on process.exit()",
        "--trace-uncaught show where an uncaught value was thrown",
        "--trace-warnings show stack traces on warnings",
        "--experimental-addon-modules", "--experimental-import-meta-resolve", "--experimental-import-text",
        "--experimental-print-required-tla", "--experimental-vm-modules", "--report-compact", "--report-exclude-env",
        "--report-exclude-network", "--report-on-signal", "--report-uncaught-exception", "--test-only",
        "--test-randomize", "--tls-max-v1.2", "--tls-max-v1.3", "--tls-min-v1.0", "--tls-min-v1.1", "--tls-min-v1.2",
        "--tls-min-v1.3", "--trace-tls", "--use-env-proxy", "--use-system-ca",
    ]),
    group(Switch(true), Built, Thread, &[
        "--addons refuse native addons",
        "--deprecation silence deprecation warnings",
        "--global-search-paths do not look for modules in global folders",
        "--network-family-autoselection connect to a host's first address only",
        "--require-module do not let require() load ES modules",
        "--strip-types do not run TypeScript files",
        "--warnings silence all warnings",
        "--experimental-detect-module", "--experimental-global-navigator", "--experimental-websocket",
        "--experimental-webstorage", "--extra-info-on-fatal-exception",
    ]),
    group(Text(""), Built, Thread, &[
        "--disable-proto make Object.prototype.__proto__ `throw`, or `delete` it",
        "--dns-result-order order of dns.lookup(): verbatim, ipv4first or ipv6first",
        "--input-type take --eval or standard input as commonjs or module",
        "--localstorage-file keep localStorage in this file",
        "--redirect-warnings append warnings to a file",
        "--tls-keylog append TLS keys to a file",
        "--unhandled-rejections throw, strict, warn, warn-with-error-code or none",
        "--diagnostic-dir", "--heapsnapshot-signal", "--report-dir", "--report-filename", "--report-signal",
        "--test-global-setup", "--test-rerun-failures", "--test-shard", "--trace-require-module",
    ]),
    group(Text("process"), Built, Thread, &["--test-isolation"]),
    group(Number(16384.0), Built, Thread, &["--max-http-header-size the largest HTTP head, in bytes"]),
    group(Number(500.0), Built, Thread, &["--network-family-autoselection-attempt-timeout"]),
    group(Number(0.0), Built, Thread, &[
        "--test-coverage-branches", "--test-coverage-functions", "--test-coverage-lines", "--test-random-seed",
    ]),
    group(List, Built, Thread, &[
        "--conditions add a condition for package exports and imports",
        "--disable-warning silence warnings with this code or type",
        "--import load an ES module first",
        "--require load a CommonJS module first",
        "--experimental-loader", "--experimental-test-tag-filter", "--test-coverage-exclude", "--test-coverage-include",
        "--test-name-pattern", "--test-reporter", "--test-reporter-destination", "--test-skip-pattern",
    ]),
    // Buffers always start as zeros, and the system's certificates are always the ones trusted.
    group(Switch(false), Moot, Process, &["--use-bundled-ca", "--use-openssl-ca", "--zero-fill-buffers"]),
    group(Switch(false), Skipped, Process, &["--openssl-legacy-provider"]),
    group(Text(""), Built, Process, &[
        "--max-old-space-size-percentage limit the heap to a share of the memory",
        "--title set process.title",
        "--tls-cipher-list the default TLS ciphers",
    ]),
    group(Number(4.0), Built, Process, &["--v8-pool-size V8's background threads; one a spare core, up to 4"]),
    group(Text(""), Built, Command, &["--run run a script of package.json"]),
    group(Switch(false), Built, Thread, &[
        "--cpu-prof write a CPU profile at exit",
        "--heap-prof write a profile of allocations at exit",
        "--watch restart when a file of the program changes",
        "--watch-preserve-output",
    ]),
    group(OptionalText, Built, Thread, &[
        "--inspect accept a debugger at =[host:]port (127.0.0.1:9229)",
        "--inspect-brk the same, and stop at the first line",
        "--inspect-wait the same, and wait for the debugger",
    ]),
    group(List, Built, Thread, &["--watch-path restart when a file below this path changes"]),
    group(Text(""), Built, Thread, &[
        "--cpu-prof-dir", "--cpu-prof-interval", "--cpu-prof-name", "--heap-prof-dir", "--heap-prof-interval",
        "--heap-prof-name", "--inspect-port", "--inspect-publish-uid", "--watch-kill-signal",
    ]),
    group(Engine, Built, Process, &[
        "--expose-gc define gc()",
        "--max-old-space-size limit the heap, in MiB",
        "--disallow-code-generation-from-strings", "--enable-etw-stack-walking", "--interpreted-frames-native-stack",
        "--jitless", "--max-heap-size", "--max-semi-space-size", "--perf-basic-prof",
        "--perf-basic-prof-only-functions", "--perf-prof", "--perf-prof-unwinding-info",
    ]),
    group(Engine, Built, Thread, &["--stack-trace-limit"]),
    group(Switch(false), Moot, Thread, &[
        "--async-context-frame", "--debug-arraybuffer-allocations", "--disable-sigusr1", "--disable-wasm-trap-handler",
        "--experimental-abortcontroller", "--experimental-fetch", "--experimental-global-customevent",
        "--experimental-global-webcrypto", "--experimental-json-modules", "--experimental-modules",
        "--experimental-repl-await", "--experimental-report", "--experimental-sqlite", "--experimental-top-level-await",
        "--experimental-wasi-unstable-preview1", "--experimental-wasm-modules", "--experimental-worker",
        "--force-async-hooks-checks", "--force-context-aware", "--force-node-api-uncaught-exceptions-policy",
        "--napi-modules", "--node-memory-debug", "--node-snapshot", "--test-udp-no-try-send", "--track-heap-objects",
        "--verify-base-objects", "--worker-snapshot",
    ]),
    group(OptionalText, Moot, Thread, &["--experimental-specifier-resolution", "--http-parser"]),
    group(Text(""), Moot, Thread, &["--secure-heap-min", "--trace-event-file-pattern", "--use-largepages"]),
    group(Switch(false), Skipped, Thread, &[
        "--experimental-eventsource", "--experimental-ffi", "--experimental-inspector-network-resource",
        "--experimental-network-inspection", "--experimental-quic", "--experimental-shadow-realm",
        "--experimental-storage-inspection", "--experimental-stream-iter", "--experimental-transform-types",
        "--experimental-vfs", "--experimental-web-worker",
        "--experimental-worker-inspection", "--report-on-fatalerror", "--trace-env", "--trace-env-js-stack",
        "--trace-env-native-stack", "--trace-events-enabled", "--trace-promises", "--trace-sigint", "--trace-sync-io",
    ]),
    group(Text(""), Skipped, Thread, &[
        "--heapsnapshot-near-heap-limit", "--icu-data-dir", "--trace-event-categories",
    ]),
    group(Switch(false), Skipped, Arguments, &["--expose-internals"]),
    // These only loosen `--permission`. The library refuses them for want of it.
    group(List, Moot, Thread, &["--allow-fs-read", "--allow-fs-write"]),
    group(Switch(false), Moot, Thread, &[
        "--allow-addons", "--allow-child-process", "--allow-ffi", "--allow-fs-vfs", "--allow-inspector", "--allow-net",
        "--allow-openssl-store", "--allow-wasi", "--allow-worker",
    ]),
    group(Switch(false), Refused, Thread, &[
        "--enable-fips", "--frozen-intrinsics", "--openssl-shared-config", "--permission", "--permission-audit",
    ]),
    group(OptionalText, Refused, Thread, &["--force-fips"]),
    group(Text(""), Refused, Thread, &[
        "--experimental-package-map", "--openssl-config", "--secure-heap", "--snapshot-blob",
    ]),
    group(Switch(false), Refused, Command, &[
        "--bench", "--build-snapshot", "--completion-bash", "--experimental-default-config-file", "--prof-process",
    ]),
    group(Text(""), Refused, Command, &[
        "--build-sea", "--build-snapshot-config", "--experimental-config-file", "--experimental-sea-config",
        "--process-timeout",
    ]),
];

pub(crate) const ALIASES: &[(&str, &str)] = &[
    ("-C", "--conditions"),
    ("-c", "--check"),
    ("-e", "--eval"),
    ("-h", "--help"),
    ("-i", "--interactive"),
    ("-p", "--print"),
    ("-pe", "--print"),
    ("-r", "--require"),
    ("-v", "--version"),
    ("--debug-port", "--inspect-port"),
    ("--enable-network-family-autoselection", "--network-family-autoselection"),
    ("--es-module-specifier-resolution", "--experimental-specifier-resolution"),
    ("--experimental-require-module", "--require-module"),
    ("--experimental-strip-types", "--strip-types"),
    ("--experimental-test-isolation", "--test-isolation"),
    ("--loader", "--experimental-loader"),
    ("--report-directory", "--report-dir"),
    ("--webstorage", "--experimental-webstorage"),
];

/// An entry's name and help.
pub(crate) fn split_entry(entry: &'static str) -> (&'static str, &'static str) {
    entry.split_once(' ').unwrap_or((entry, ""))
}

pub(crate) fn entries() -> impl Iterator<Item = (&'static str, &'static Group)> {
    GROUPS.iter().flat_map(|group| group.entries.iter().map(move |entry| (*entry, group)))
}

/// The option's own name and its group. `name` may be an alias.
pub(crate) fn find(name: &str) -> Option<(&'static str, &'static Group)> {
    let name = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, name)| name);
    let is_it = |entry: &str| entry.strip_prefix(name).is_some_and(|help| help.is_empty() || help.starts_with(' '));
    entries().find(|(entry, _)| is_it(entry)).map(|(entry, group)| (&entry[..name.len()], group))
}

/// The option's own name, if `word` is one that takes the next word as its value.
pub fn option_with_value(word: &str) -> Option<&'static str> {
    find(word).filter(|(_, group)| matches!(group.kind, Number(_) | Text(_) | List)).map(|(name, _)| name)
}

/// What `process.allowedNodeEnvironmentFlags` lists.
pub fn allowed_in_node_options() -> Vec<String> {
    let names = entries().map(|(entry, _)| split_entry(entry).0).chain(ALIASES.iter().map(|(alias, _)| *alias));
    let mut allowed = Vec::new();
    for (name, (_, group)) in names.filter_map(|name| Some((name, find(name)?))) {
        if group.reach >= Process && group.support != Refused {
            allowed.push(name.to_owned());
            allowed.extend(
                name.strip_prefix("--").filter(|_| matches!(group.kind, Switch(_))).map(|it| format!("--no-{it}")),
            );
        }
    }
    allowed
}

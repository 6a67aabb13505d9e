// Loads the library's own modules. It runs first, so it imports nothing; the others reach it as
// `internal/bootstrap/loader.ts` like any module.

type Exports = Record<string | symbol, unknown>;
type Load = (id: string) => Exports;
type Compile = (id: string) => (importNow: Load, importOnUse: Load) => Exports;

/** What V8 offers to embedders. */
export interface EngineExtras {
  console: Record<string, (...values: unknown[]) => void>;
  getContinuationPreservedEmbedderData(): unknown;
  setContinuationPreservedEmbedderData(value: unknown): void;
  defineLazy(target: object, name: string, make: () => unknown, isEnumerable: boolean): void;
  /** Whether reading this own property would run code. */
  isComputed(target: object, name: string): boolean;
}

const { create, setPrototypeOf } = Object;
const BINDING = 'binding:';
const loaded: Record<string, Exports | undefined> = create(null);
const deferred: Record<string, Exports | undefined> = create(null);
const loading: Record<string, boolean | undefined> = create(null);
let compile: Compile;
let install: Load;
let isStarted = false;

export const engineExtras = {} as EngineExtras;

/** The exports of `lib/${id}.ts`, evaluated on first use. */
export function loadInternal(id: string): Exports {
  return loaded[id] ?? evaluate(id);
}

export function isInternalLoaded(id: string): boolean {
  return loaded[id] !== undefined;
}

function evaluate(id: string): Exports {
  if (id.startsWith(BINDING) && id !== 'binding:constants') {
    return (loaded[id] = onFirstUse(() => {
      if (!isStarted) throw new Error(`${id} was used by a module of the snapshot while it loaded`);
      return install(id.slice(BINDING.length));
    }));
  }
  if (loading[id]) {
    throw new Error(`Import cycle: ${[...Object.keys(loading).filter((other) => loading[other]), id].join(' -> ')}`);
  }
  loading[id] = true;
  try {
    return (loaded[id] = compile(id)(loadInternal, defer));
  } finally {
    loading[id] = false;
  }
}

function defer(id: string): Exports {
  return loaded[id] ?? (deferred[id] ??= onFirstUse(() => loadInternal(id)));
}

/** An object that takes the exports as its prototype when first read, and from then on costs nothing. */
function onFirstUse(load: () => Exports): Exports {
  const trap = {
    __proto__: null,
    get(_: object, name: string | symbol) {
      const exports = load();
      setPrototypeOf(namespace, exports);
      return exports[name];
    },
  };
  const namespace: Exports = create(new Proxy({}, trap));
  return namespace;
}

/** Evaluates what belongs in the snapshot, and returns what starts a program from it. */
export function bootstrap(
  compileModule: Compile,
  installBinding: Load,
  extras: object,
  defineLazy: EngineExtras['defineLazy'],
  isComputed: EngineExtras['isComputed'],
): () => void {
  compile = compileModule;
  install = installBinding;
  Object.assign(setPrototypeOf(engineExtras, extras), { defineLazy, isComputed });
  loaded['internal/bootstrap/loader'] = { engineExtras, loadInternal, isInternalLoaded };
  const { start } = loadInternal('internal/bootstrap/start') as { start(): void };
  loadInternal('internal/bootstrap/snapshot');
  return () => {
    isStarted = true;
    start();
  };
}

// JSON from a client.

/** A key can be spelled with escapes, so any of those is suspect too. */
const SUSPECT = /__proto__|prototype|\\u00[5-7]/;

/** Drops the keys that could reach a prototype when a script merges the result into an object. */
export function parseJson(text: string, reviver?: (key: string, value: unknown) => unknown): unknown {
  const root: unknown = JSON.parse(text, reviver);
  const waiting = SUSPECT.test(text) ? [root] : [];
  const seen = new Set<unknown>();
  while (waiting.length > 0) {
    const value = waiting.pop() as Record<string, unknown>;
    // A reviver may have made cycles.
    if (typeof value !== 'object' || value === null || seen.has(value)) continue;
    seen.add(value);
    Reflect.deleteProperty(value, '__proto__');
    for (const [key, member] of Object.entries(value)) {
      if (typeof member !== 'object' || member === null) continue;
      if (key === 'constructor') Reflect.deleteProperty(member, 'prototype');
      waiting.push(member);
    }
  }
  return root;
}

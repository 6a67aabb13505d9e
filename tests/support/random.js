'use strict';

/** A small seeded generator, so that a failure can be repeated. The seed is any text. */
function seeded(seed) {
  let state = 0x811c9dc5;
  for (const letter of String(seed)) state = Math.imul(state ^ letter.codePointAt(0), 0x01000193);
  const below = (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return Math.floor(((state >>> 0) / 2 ** 32) * bound);
  };
  return { below, pick: (list) => list[below(list.length)] };
}

module.exports = { seeded };

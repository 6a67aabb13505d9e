const assert = require('node:assert/strict');

/**
 * Asks until 60 answers in a row have gone round all the workers in one order. There may be other answers first,
 * since a worker that a busy machine leaves unscheduled is rightly passed over.
 */
async function untilDealtInTurn(workers, ask) {
  let row = [];
  for (const deadline = Date.now() + 30_000; row.length < 60;) {
    assert.ok(Date.now() < deadline, 'the workers never took turns');
    const answer = await ask();
    const isInTurn = row.length < workers ? !row.includes(answer) : answer === row.at(-workers);
    if (!isInTurn) row = [];
    row.push(answer);
  }
}

module.exports = { untilDealtInTurn };

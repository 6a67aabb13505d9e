// Runs one script on several runtimes, which take turns of a few milliseconds. A machine's speed drifts within a second,
// and this way the drift is the same for all. A script ends its turn by writing its state to stderr between two NULs,
// and starts the next on reading a byte. Those at the earliest stage go first, so all are timed in the same period.
const { execFileSync } = require('node:child_process');

const LONGEST_TURN_MS = 10_000;
const KEPT_OUTPUT = 4096;

/** Moves a process's first thread, and returns the cores that it had. */
const pin = (pid, cores) =>
  /list: (.+)/.exec(execFileSync('taskset', ['-pc', cores, pid], { env: { PATH: process.env.PATH } }))[1];

class Player {
  stage = 0;
  isAlone = false;
  /** The last line, unless the script failed or hung. */
  line;
  #child;
  #endTurn;

  constructor(runtime, words) {
    const child = (this.#child = runtime.start(words, { BENCH_TAKES_TURNS: '1' }));
    let [output, errors] = [[], ''];
    child.stdout.on('data', (chunk) => (output = [output.at(-1)?.subarray(-KEPT_OUTPUT) ?? Buffer.alloc(0), chunk]));
    child.stderr.setEncoding('utf8').on('data', (text) => {
      const [before, state, after] = (errors += text).split('\0');
      if (after === undefined) return;
      errors = before + after;
      Object.assign(this, JSON.parse(state));
      this.#endTurn();
    });
    child.stdin.on('error', () => child.kill('SIGKILL'));
    child.on('close', (status) => {
      if (status === 0) this.line = Buffer.concat(output).toString().trim().split('\n').at(-1);
      else runtime.reportFailure(errors);
      this.stage = Infinity;
      this.#endTurn();
    });
  }

  pinTo(core) {
    if (this.stage < Infinity) pin(this.#child.pid, core);
  }

  async endOfTurn() {
    const timer = setTimeout(() => this.#child.kill('SIGKILL'), LONGEST_TURN_MS);
    await new Promise((resolve) => (this.#endTurn = resolve));
    clearTimeout(timer);
  }

  async play() {
    this.#child.stdin.write('.');
    await this.endOfTurn();
  }
}

/**
 * The last line that each runtime prints, or `undefined`. One virtual core can be half as fast as the other for
 * seconds, so scripts that need only one are timed on the same. They have warmed up, and made their threads, by then.
 * So are those kept `apart` from this process: a write to a pipe costs twice as much when its reader shares its core.
 */
async function takeTurns(runtimes, words, apart) {
  const players = runtimes.map((runtime) => new Player(runtime, words));
  await Promise.all(players.map((player) => player.endOfTurn()));
  const sharesCore = apart || players.every(({ isAlone, stage }) => isAlone || stage === Infinity);
  let ownCores;
  for (let stage; (stage = Math.min(...players.map((player) => player.stage))) < Infinity;) {
    if (sharesCore && stage > 0 && !ownCores) {
      ownCores = pin(process.pid, '0');
      for (const player of players) player.pinTo('1');
    }
    for (const player of players) if (player.stage === stage) await player.play();
  }
  if (ownCores) pin(process.pid, ownCores);
  return players.map(({ line }) => line);
}

module.exports = { takeTurns };

// Runs one script on several runtimes, which take turns of a few milliseconds. A machine's speed drifts within a second,
// and this way the drift is the same for all. A script ends its turn by writing its stage to stderr between two NULs,
// and starts the next on reading a byte. Those at the earliest stage go first, so all are timed in the same period.
const { execFileSync } = require('node:child_process');

const LONGEST_TURN_MS = 10_000;
const KEPT_OUTPUT = 4096;

/** Moves a process's first thread, and returns the cores that it had. */
const pin = (pid, cores) =>
  /list: (.+)/.exec(execFileSync('taskset', ['-pc', cores, pid], { env: { PATH: process.env.PATH } }))[1];

class Player {
  stage = 0;
  /** The last line, unless the script failed or hung. */
  line;
  #child;
  #endTurn;

  constructor(runtime, words) {
    const child = (this.#child = runtime.start(words, { BENCH_TAKES_TURNS: '1' }));
    let [output, errors] = [[], ''];
    child.stdout.on('data', (chunk) => (output = [output.at(-1)?.subarray(-KEPT_OUTPUT) ?? Buffer.alloc(0), chunk]));
    child.stderr.setEncoding('utf8').on('data', (text) => {
      const [before, stage, after] = (errors += text).split('\0');
      if (after === undefined) return;
      [errors, this.stage] = [before + after, Number(stage)];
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
 * The last line that each runtime prints, or `undefined`. A write to a pipe costs twice as much when its reader, which
 * is this process, shares the writer's core. The kernel leaves that to chance, unless they are kept `apart`.
 */
async function takeTurns(runtimes, words, apart) {
  const players = runtimes.map((runtime) => new Player(runtime, words));
  await Promise.all(players.map((player) => player.endOfTurn()));
  const ownCores = apart && pin(process.pid, '0');
  if (apart) for (const player of players) player.pinTo('1');
  for (let stage; (stage = Math.min(...players.map((player) => player.stage))) < Infinity;) {
    for (const player of players) if (player.stage === stage) await player.play();
  }
  if (apart) pin(process.pid, ownCores);
  return players.map(({ line }) => line);
}

module.exports = { takeTurns };

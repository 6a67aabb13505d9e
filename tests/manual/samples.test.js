// Follows each page of the manual as a reader would: saves its files, and types its commands.
// `fixtures/PAGE` adds the files that a page takes for granted, and commands for the samples that it does not run.

const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { scratch } = require('../support/scratch.js');
const { freePort } = require('../support/sockets.js');
const { until } = require('../support/waiting.js');

const DOCS = path.join(__dirname, '../../docs');
const FIXED_PORTS = ['3000', '9100', '9229'];
const PROGRAM_LANGUAGES = ['js', 'ts', 'ejs'];

function blocksOf(file, ports) {
  let markdown = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
  markdown = markdown.replace(/\b\d{4}\b/g, (number) => ports.get(number) ?? number);
  return [...markdown.matchAll(/^```(\w*)\n([^]*?)^```$/gm)].map(([, language, text]) => ({ language, text }));
}

function fileOf({ text }) {
  const name = /^(?:\/\/|<%#) (\S+)(?: %>)?\n/.exec(text)?.[1];
  assert.ok(name, `this sample does not begin with the name of its file:\n${text}`);
  return [name, text];
}

/** The lines must come in this order. `...` stands for any text. */
function expectation(lines) {
  const patterns = lines.map((line) => `^${line.split('...').map(RegExp.escape).join('.*')}$`);
  return new RegExp(patterns.join('[^]*'), 'm');
}

/** What all commands print is one transcript, as on a terminal. One command at a time may end in `&`. */
class Terminal {
  #options;
  #transcript = '';
  #background;

  constructor(at) {
    fs.mkdirSync(at('.path'));
    fs.symlinkSync(process.execPath, at('.path/rondo'));
    const env = {
      PATH: `${at('.path')}:${process.env.PATH}`,
      HOME: at(),
      LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH,
    };
    this.#options = { cwd: at(), env, stdio: ['ignore', 'pipe', 'pipe'] };
  }

  #start(command) {
    const child = spawn('sh', ['-c', command], this.#options);
    for (const pipe of [child.stdout, child.stderr]) {
      // A body may lack its last line end, and the next output must not run into it.
      pipe.setEncoding('utf8').on('data', (text) => (this.#transcript += text));
      pipe.on('end', () => (this.#transcript += '\n'));
    }
    return { child, ended: once(child, 'close') };
  }

  async type(command, lines) {
    this.#transcript = '';
    if (command.endsWith(' &')) {
      await this.stopBackground();
      this.#background = this.#start(`exec ${command.slice(0, -2)}`);
    } else {
      const [code] = await this.#start(command.replace('$!', this.#background?.child.pid)).ended;
      assert.equal(code, 0, `${command}\n${this.#transcript}`);
    }
    const expected = expectation(lines);
    await until(
      () => expected.test(this.#transcript),
      () => `${expected} from ${command}, in:\n${this.#transcript}`,
    );
  }

  async stopBackground() {
    this.#background?.child.kill('SIGKILL');
    await this.#background?.ended;
  }
}

for (const page of fs.globSync('*.md', { cwd: DOCS })) {
  const isRunnable = ({ language }) => language === 'console' || PROGRAM_LANGUAGES.includes(language);
  if (!blocksOf(path.join(DOCS, page), new Map()).some(isRunnable)) continue;

  test(page, async (t) => {
    const ports = new Map();
    for (const port of FIXED_PORTS) ports.set(port, await freePort());
    const blocks = [DOCS, path.join(__dirname, 'fixtures')].flatMap((it) => blocksOf(path.join(it, page), ports));
    const files = blocks.filter(({ language }) => PROGRAM_LANGUAGES.includes(language)).map(fileOf);
    const sessions = blocks.filter(({ language }) => language === 'console');
    assert.notEqual(sessions.length, 0, 'nothing runs the samples');

    const terminal = new Terminal(scratch(t, Object.fromEntries(files)));
    try {
      for (const step of sessions.flatMap(({ text }) => text.split(/^\$ /m).slice(1))) {
        const [command, ...lines] = step.trimEnd().split('\n');
        await terminal.type(command, lines);
      }
    } finally {
      await terminal.stopBackground();
    }
  });
}

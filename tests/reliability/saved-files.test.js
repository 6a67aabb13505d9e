'use strict';
const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { templateChecker } = require('./fuzz-templates.js');
const { scratch } = require('../support/scratch.js');

const PROJECT = {
  'package.json': '{\n  "type": "module",\n  "imports": { "#data": "./data.json" }\n}\n',
  '.env': '# settings\nFIRST=é\nexport SECOND="a b"\n',
  'later.env': 'THIRD=3\n',
  'data.json': '{\n  "word": "é"\n}\n',
  'old.cjs': '#!/usr/bin/env rondo\nexports.data = require("./data.json");\n',
  'typed.ts': 'export const lines: string = `a\nb`;\n',
  'views/page.ejs': '<% if (word) { -%>\n<%= word %>\n<% } -%>\n',
  'main.js': `import web from 'rondo:web';
    import imported from '#data' with { type: 'json' };
    import { data } from './old.cjs';
    import { lines } from './typed.ts';
    process.loadEnvFile('later.env');
    const { THIRD, FIRST, SECOND } = process.env;
    web().render('page', data, (error, page) => {
      if (error) throw error;
      console.log(JSON.stringify([FIRST, SECOND, THIRD, imported.word, lines, page.trim()]));
    });\n`,
};

function runSaved(t, save) {
  const cwd = scratch(t)();
  fs.mkdirSync(path.join(cwd, 'views'));
  for (const [name, text] of Object.entries(PROJECT)) fs.writeFileSync(path.join(cwd, name), save(text));
  return spawnSync(process.execPath, ['--env-file=.env', 'main.js'], { cwd, encoding: 'utf8' });
}

const CLEAN_RESULT = `${JSON.stringify(['é', 'a b', '3', 'é', 'a\nb', 'é'])}\n`;
const WAYS = {
  cleanly: (text) => text,
  'with a BOM and CRLF': (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  'as UTF-16, as by Windows PowerShell': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  'with no last line end': (text) => text.trimEnd(),
  'with blank lines after': (text) => `${text}\r\n \t\r\n`,
};

for (const [way, save] of Object.entries(WAYS)) {
  test(`a project saved ${way} gives the right result`, (t) => {
    const { stdout, stderr } = runSaved(t, save);
    assert.equal(stdout, CLEAN_RESULT, stderr);
  });
}

test('generated templates render as they should or name their line, and values in them stay text', (t) => {
  const check = templateChecker(scratch(t)(), 'quick');
  for (let round = 0; round < 300; round++) check();
});

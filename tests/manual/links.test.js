const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const root = path.join(__dirname, '../..');
const pages = fs.globSync(['*.md', 'docs/*.md', 'examples/*/README.md'], { cwd: root });
const prose = (file) => fs.readFileSync(file, 'utf8').replace(/^```[^]*?^```$/gm, '');

const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');
const anchorsOf = (file) => [...prose(file).matchAll(/^#+ (.*)/gm)].map(([, heading]) => anchorOf(heading));

function linksOf(page) {
  const from = path.join(root, page);
  const links = prose(from)
    .replace(/`[^`\n]*`/g, '')
    .matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g);
  return [...links].map(([, file, anchor]) => ({ page, file: file ? path.join(from, '..', file) : from, anchor }));
}

test('each link leads to a file, and to a heading in it', () => {
  const isWhole = ({ file, anchor }) => fs.existsSync(file) && (!anchor || anchorsOf(file).includes(anchor));
  assert.deepEqual(
    pages.flatMap(linksOf).filter((link) => !isWhole(link)),
    [],
  );
});

test('the README lists each page of the manual', () => {
  const listed = linksOf('README.md').map(({ file }) => path.relative(root, file));
  assert.deepEqual(
    pages.filter((page) => page.startsWith('docs/') && !listed.includes(page)),
    [],
  );
});

'use strict';
// Generated templates: rondo tests/reliability/fuzz-templates.js [SECONDS] [SEED]
// They are compiled in TypeScript, where cargo-fuzz cannot reach.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const web = require('rondo:web');
const { seeded } = require('../support/random.js');

const VALUE = `<b x="'&">`;
const ESCAPED = '&lt;b x=&#34;&#39;&amp;&#34;&gt;';
const LETTERS = ['\u2028', '\0', 'é😀', '${a}', '*/', '//', '\\u', ...'\'"`\\$%{}>-_#=;a \t\n'];
const SCRAPS = [
  '<%= a %>',
  '<%# a %>',
  '<%_ if (a) { _%>',
  '<% } -%>',
  '<%%',
  '%%>',
  '%>',
  '<%',
  '<%=',
  '\r',
  ...LETTERS,
];

/** Each gives a piece of a template, and what it must render as. */
const FORMS = [
  () => ['<%= a %>', ESCAPED],
  () => ['<%=a; %>', ESCAPED],
  () => ['<%= a // why\n%>', ESCAPED],
  () => ['<%- a %>', VALUE],
  () => ['<%= locals.missing %>', ''],
  () => ['<%# "a \n %>', ''],
  () => ['<%%', '<%'],
  () => ['<% ; -%> \n', ''],
  () => ['. \t<%_ ; _%> \t\n.', '..'],
  ([source, page]) => [`<% if (a) { %>${source}<% } else { %>no<% } %>`, page],
  ([source]) => [`<% if (!a) { // never\n%>${source}<% } %>`, ''],
  ([source, page]) => [`<% for (const _ of [1, 2]) { %>${source}<% } %>`, page + page],
  ([source, page]) => [`<% [1].forEach(() => { %>${source}<% }) %>`, page],
];

const several = ({ below }, most, make) => Array.from({ length: below(most + 1) }, make);

function wellFormed(random, depth) {
  const text = () =>
    several(random, 5, () => random.pick(LETTERS))
      .join('')
      .replaceAll(/%+>/g, '%>');
  const pieces = several(random, depth, () => [text(), random.pick(FORMS)(wellFormed(random, depth - 1))]);
  const last = text();
  return [0, 1].map((side) => pieces.map(([before, form]) => before + form[side]).join('') + last);
}

/** Gives a function that checks two more templates, one well-formed and one made of scraps. */
function templateChecker(folder, seed) {
  const random = seeded(seed);
  const app = web().set('views', folder).set('view cache', false);
  const file = path.join(folder, 'page.ejs');
  function render(source) {
    let outcome;
    fs.writeFileSync(file, source);
    app.render('page', { a: VALUE }, (error, page) => (outcome = { error, page }));
    // Writing over a file would make ext4 wait for the disk.
    fs.unlinkSync(file);
    return outcome;
  }
  return () => {
    const [source, expected] = wellFormed(random, 3);
    const saved = random.pick(['', '\uFEFF']) + source.replaceAll('\n', random.pick(['\n', '\r\n']));
    assert.deepEqual({ saved, ...render(saved) }, { saved, error: null, page: expected });

    const scraps = several(random, 12, () => random.pick(SCRAPS)).join('');
    const { error, page } = render(scraps);
    if (error) assert.match(error.message, /page\.ejs:\d+\n/, JSON.stringify(scraps));
    else assert.ok(scraps.includes('<%-') || !page.includes(VALUE), JSON.stringify(scraps));
  };
}

if (require.main === module) {
  const [seconds = 600, seed = Date.now()] = process.argv.slice(2);
  using folder = fs.mkdtempDisposableSync(path.join(os.tmpdir(), 'templates-'));
  const check = templateChecker(folder.path, seed);
  let count = 0;
  for (const end = Date.now() + seconds * 1000; Date.now() < end; count += 2) check();
  console.log(`seed ${seed}: ${count} templates, no finding`);
}

module.exports = { templateChecker };

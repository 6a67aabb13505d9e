const assert = require('node:assert/strict');
const querystring = require('node:querystring');
const { test } = require('node:test');
const url = require('node:url');
const { outputOf } = require('../support/programs.js');
const { seeded } = require('../support/random.js');

process.noDeprecation = true;

test('a URL has its parts', () => {
  const { origin, username, password, host, pathname, search, hash } = new URL(
    'HTTPS://u:p@Bücher.example:8443/a/../b c?q#h',
  );
  assert.deepEqual(
    [origin, username, password, host, pathname, search, hash],
    ['https://xn--bcher-kva.example:8443', 'u', 'p', 'xn--bcher-kva.example:8443', '/b%20c', '?q', '#h'],
  );
  assert.throws(() => new URL('/a', 'nowhere'), { code: 'ERR_INVALID_URL', input: '/a', base: 'nowhere' });
  assert.equal(URL.parse('nowhere'), null);
});

test('a path resolves against whichever base is given, and a hidden second slash still names a host', () => {
  const bases = {
    'http://u@a:81/p?q#h': 'http://u@a:81/x',
    'https://b': 'https://b/x',
    'file:///C:/p': 'file:///C:/x',
    'foo://c/d': 'foo://c/x',
  };
  for (const [base, href] of [...Object.entries(bases), ...Object.entries(bases)])
    assert.equal(new URL('/x', base).href, href);
  for (const input of ['//b/', '/\\b/', '/\t/b/', '/\n\\b/']) assert.equal(new URL(input, 'http://a').host, 'b');
});

test('searchParams and the URL follow each other', () => {
  const link = new URL('http://a/?x=1&y=%zz+%C3%A9#h');
  assert.equal(link.searchParams.get('y'), '%zz é');
  link.searchParams.set('y', 'a&b c');
  link.pathname = '/p';
  assert.equal(link.href, 'http://a/p?x=1&y=a%26b+c#h');
  link.search = 'z';
  assert.deepEqual([...link.searchParams], [['z', '']]);
  link.port = 'none';
  assert.equal(link.port, '');
});

test('any path survives the trip through a file URL', () => {
  for (const path of ['/a b/%41?#', '/tab\there/new\nline ', '/back\\slash/é/', '/~[^|]']) {
    assert.equal(url.fileURLToPath(url.pathToFileURL(path)), path);
  }
  assert.throws(() => url.fileURLToPath('file:///a%2Fb'), { code: 'ERR_INVALID_FILE_URL_PATH' });
  assert.throws(() => url.fileURLToPath('file://host/a'), { code: 'ERR_INVALID_FILE_URL_HOST' });
});

test('querystring groups repeats, limits keys, and leaves prototypes alone', () => {
  assert.deepEqual({ ...querystring.parse('a=1&&a=x+y&b&c==') }, { a: ['1', 'x y'], b: '', c: '=' });
  assert.deepEqual({ ...querystring.parse('a:1;b:%41', ';', ':') }, { a: '1', b: 'A' });
  assert.deepEqual(Object.keys(querystring.parse('__proto__=1')), ['__proto__']);
  assert.equal(querystring.stringify({ __proto__: { inherited: 1 }, own: 2 }), 'own=2');
  assert.equal(querystring.parse('a&'.repeat(5000)).a.length, 1000);
  assert.equal(querystring.stringify({ a: [1, 'x y'], b: null, é: "'" }), "a=1&a=x%20y&b=&%C3%A9='");
});

test('queries whose names recur keep one shape, also where the young space runs out', () => {
  const program = `
    const parse = (id) => require('node:querystring').parse('a=' + id + '&b=');
    const model = Array.from({ length: 100 }, parse).pop();
    let others = 0;
    for (let id = 0; id < 2e5; id++) others += !%HaveSameMap(parse('x'.repeat(id % 31)), model);
    others`;
  assert.equal(outputOf(['--allow-natives-syntax', '-p', program]), '0\n');
});

test('the legacy parser', () => {
  const { auth, hostname, port, pathname, query } = url.parse(' HTTP://u%40:p@Host:80\\a b?x=1#h ', true);
  assert.deepEqual([auth, hostname, port, pathname, query.x], ['u@:p', 'host', '80', '/a%20b', '1']);
  assert.equal(url.resolve('http://u@a/b/c?q', '../d'), 'http://u@a/d');
  assert.equal(url.resolve('http://u@a/', 'http://b/'), 'http://b/');
  assert.equal(
    url.format({ protocol: 'http', hostname: '::1', pathname: 'a?', query: { b: 1 } }),
    'http://[::1]/a%3F?b=1',
  );
  assert.throws(() => url.parse('http://good.example＠evil.example/'), { code: 'ERR_INVALID_URL' });
});

test('urlToHttpOptions keeps what was added to a URL, and inherits nothing', () => {
  const options = url.urlToHttpOptions(Object.assign(new URL('https://u%40:p@[::1]:81/a?b#c'), { agent: 1, path: 2 }));
  const { agent, path, hostname, port, auth } = options;
  assert.deepEqual([agent, path, hostname, port, auth], [1, '/a?b', '::1', 81, 'u@:p']);
  assert.equal('toString' in options, false);
  assert.equal('port' in url.urlToHttpOptions(new URL('http://h')), false);
});

test('a URLPattern takes any value of what it leaves out, and its fixed text literally', () => {
  const pattern = new URLPattern({ pathname: '/a.b$\\+[c]/:id' });
  assert.deepEqual([pattern.hostname, pattern.pathname, pattern.hasRegExpGroups], ['*', '/a.b$\\+[c]/:id', false]);
  const { hostname, search, hash } = pattern.exec('http://h/a.b$+[c]/1?q');
  assert.deepEqual([hostname.groups, search.groups, hash.groups], [{ 0: 'h' }, { 0: 'q' }, { 0: '' }]);
  assert.equal(pattern.test('http://h/axb$+[c]/1'), false);
});

test('URLPattern', () => {
  const pattern = new URLPattern('https://*.example.com/books/:id(\\d+){/:page}?');
  const { hostname, pathname } = pattern.exec('https://www.example.com/books/12?any');
  assert.deepEqual([hostname.groups, pathname.groups], [{ 0: 'www' }, { id: '12', page: undefined }]);
  assert.equal(pattern.test('https://www.example.com/books/x'), false);
  assert.equal(pattern.pathname, '/books/:id(\\d+)/:page?');
  assert.ok(new URLPattern('/A/*', 'http://h', { ignoreCase: true }).test({ pathname: '/a/b/c', baseURL: 'http://h' }));
  for (const bad of ['/relative', 'http://h/:a/:a', 'http://h/(']) assert.throws(() => new URLPattern(bad), TypeError);
});

test('the short way for plain URLs gives what the parser does', () => {
  const { below, pick } = seeded('plain');
  const some = (pieces, most) => Array.from({ length: below(most) }, () => pick(pieces)).join('');
  const any = () => String.fromCharCode(below(130));
  const partsOf = (parsed) => parsed && Object.keys(URL.prototype).map((name) => `${parsed[name]}`);
  for (let round = 0; round < 10_000; round++) {
    const address = Array.from({ length: pick([3, 4, 4, 4, 5]) }, () => pick([0, 9, 10, 255, 255, 256, '010', '0x1']));
    const name = some(['a', 'b.c', 'b.c', '.', '-', '_', '1', '0x', 'xn--', 'A', any()], 4);
    const host = pick([name, name, address.join('.'), address.join('.') + name]);
    const port = pick(['', '', '', '', ':', ':80', ':443', ':0', ':081', ':8080', ':65536']);
    const origin = `${pick(['http', 'https'])}://${host}${port}`;
    const tail = some(['/', '/', '/a', 'b', '/.', '/..', '.', '%2e', '%2E', '%', '?', '#', ' ', 'é', any(), any()], 8);
    // The parser skips a leading tab, and the short way does not.
    assert.deepEqual(partsOf(URL.parse(origin + tail)), partsOf(URL.parse(`\t${origin}${tail}`)), origin + tail);
    const base = pick([origin, 'http://u:p@127.0.0.1:81/p?q#h']);
    assert.deepEqual(partsOf(URL.parse(tail, base)), partsOf(URL.parse(`\t${tail}`, base)), `${tail} on ${base}`);
  }
});

test('the short way sees any character, wherever it is in a long URL', () => {
  const partsOf = ({ href, pathname, search, hash }) => [href, pathname, search, hash];
  const pieces = ['/.', '/../', '/%2e/', ...Array.from({ length: 256 }, (_, code) => String.fromCharCode(code))];
  for (const start of ['http://h/', 'http://h/?', 'http://h/#']) {
    for (let before = 0; before < 34; before++) {
      for (const after of [0, 1, 20]) {
        const inputs = pieces.map((piece) => start + 'a'.repeat(before) + piece + 'b'.repeat(after));
        const parseAll = (prefix) => inputs.map((input) => partsOf(new URL(prefix + input)));
        assert.deepEqual(parseAll(''), parseAll('\t'));
      }
    }
  }
});

test('the short way for setters gives what the parser does', () => {
  const { below, pick } = seeded('setters');
  const pieces = ['/', '/', 'a', 'b=c', '.', '..', '%2e', '?', '#', ' ', '\\', "'", '`', '\t', 'é'];
  const partsOf = ({ href, pathname, search, hash }) => [href.replace(/^\w+/, ''), pathname, search, hash];
  for (let round = 0; round < 5000; round++) {
    const rest = `://host:81${pick(['/', '/p/q'])}${pick(['', '?', '?x'])}${pick(['', '#', '#h?i'])}`;
    const change = {
      [pick(['pathname', 'search', 'hash'])]: Array.from({ length: below(4) }, () => pick(pieces)).join(''),
    };
    // Only HTTP has the short way.
    const [short, parsed] = ['http', 'ws'].map((scheme) => partsOf(Object.assign(new URL(scheme + rest), change)));
    assert.deepEqual(short, parsed, `${rest} with ${JSON.stringify(change)}`);
  }
});

test('setters change only their own URL, and a refused value changes nothing', () => {
  const [one, other] = [new URL('http://a/p'), new URL('http://b/p')];
  one.hostname = 'b';
  other.port = 81;
  one.host = 'no host:82';
  other.protocol = 'https';
  one.username = 'u';
  assert.deepEqual([one.href, other.href], ['http://u@b/p', 'https://b:81/p']);
});

test('a query is split and decoded as the standard says', () => {
  const { below, pick } = seeded('query');
  const pieces = ['a', '&', '=', '+', '%', '%2', '%26', '%3d', '%C3', '%a9', '%F0%9F', '%98%80', '%ff', 'é', '😀'];
  const decode = (field) => {
    const bytes = Buffer.from(field.replaceAll('+', ' ')).toString('latin1');
    return Buffer.from(bytes.replace(/%[\da-f]{2}/gi, unescape), 'latin1').toString();
  };
  for (let round = 0; round < 3000; round++) {
    const query = Array.from({ length: below(round === 0 ? 50_000 : 12) }, () => pick(pieces)).join('');
    const pairs = query.split('&').filter(Boolean);
    const expected = pairs.map((pair) => /^([^=]*)=?(.*)$/.exec(pair).slice(1).map(decode));
    const params = new URLSearchParams(query);
    assert.deepEqual([...params], expected);
    assert.deepEqual([...new URLSearchParams(`${params}`)], expected);
  }
  assert.equal(new URLSearchParams('a&'.repeat(3000) + 'b').size, 3001);
  assert.deepEqual({ ...querystring.parse('a&&b&c', '', '', { maxKeys: 3 }) }, { a: '', b: '' });
});

test('sorting searchParams is stable, for few pairs and for many', () => {
  const { below } = seeded('sort');
  for (let count = 0; count < 80; count++) {
    const pairs = Array.from({ length: count }, (_, index) => ['abcde'[below(5)], `${index}`]);
    const params = new URLSearchParams(pairs);
    params.sort();
    const expected = pairs.toSorted(([one], [other]) => one.charCodeAt(0) - other.charCodeAt(0));
    assert.deepEqual([...params], expected);
  }
});

test('names of a record that differ only in a lone surrogate become one', () => {
  assert.equal(`${new URLSearchParams({ '\ud800': 1, a: 2, '\udc00': 3 })}`, '%EF%BF%BD=3&a=2');
});

test('a domain that is no host converts to nothing', () => {
  const domains = ['español.com', 'A', 'a b', '[', ''];
  assert.deepEqual(domains.map(url.domainToASCII), ['xn--espaol-zwa.com', 'a', '', '', '']);
});

test('a query is the same object however often its names recur', () => {
  const { below } = seeded('query');
  const names = ['a', 'b', 'page', '', '0', '7x', '__proto__', 'é', 'Ã©', 'a\0b', 'a&', '\x01a', 'n'.repeat(120), '€'];
  const values = ['', '1', 'two words', 'naïve', '€', 'v'.repeat(9000)];
  for (let round = 0; round < 150; round++) {
    const chosen = Array.from({ length: 1 + below(4) }, () => names[below(names.length)]);
    if (round % 20 === 0) chosen.push(...Array.from({ length: 10 + below(8) }, (_, index) => `k${index}`));
    for (let again = 0; again < 30; again++) {
      const pairs = chosen.map((name) => [name, values[below(values.length)]]);
      const expected = Object.create(null);
      for (const [name, value] of pairs) expected[name] = name in expected ? [expected[name], value].flat() : value;
      const written = (text) => text.replace(/[& ]/g, encodeURIComponent);
      const parsed = querystring.parse(pairs.map((pair) => pair.map(written).join('=')).join('&'));
      assert.deepEqual(parsed, expected);
      assert.deepEqual(Object.keys(parsed), Object.keys(expected));
      // What a program does to one result must not show in the next.
      if (again > 15) Object.assign(parsed, { [chosen[0]]: again % 3 ? 'text' : again / 2, extra: true });
      if (again % 7 === 0) Object.freeze(parsed);
    }
  }
});

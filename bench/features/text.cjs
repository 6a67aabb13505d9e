// The size is a number of addresses, fields or paths.
const path = require('node:path');
const querystring = require('node:querystring');
const util = require('node:util');
const { on, range, sized, sum } = require('../inputs.cjs');

const each = (make, work) =>
  on(
    (size) => range(size).map(make),
    (inputs) => sum(inputs.map(work)),
  );
const fields = (size) => range(size).map((index) => [`field-${index}`, `a value & ${index}`]);
const address = (index) => `https://host${index % 7}.example/users/${index}/../posts?page=${index}#top`;

exports.sizes = [5, 1000];
exports.cases = {
  url: each(address, (input) => new URL(input).pathname.length),
  'url-setters': each(address, (input) => {
    const url = new URL(input);
    url.hostname = 'upstream.example';
    url.port = '8081';
    url.pathname = `/v2${url.pathname}`;
    url.search = 'page=2';
    return url.href.length;
  }),
  'search-params': on(fields, (input) => new URLSearchParams(`${new URLSearchParams(input)}`).get('field-4')),
  querystring: on(
    (size) => Object.fromEntries(fields(size)),
    (input) => querystring.parse(querystring.stringify(input))['field-4'],
  ),
  'url-pattern'(size) {
    const pattern = new URLPattern({ pathname: '/users/:name' });
    return each(address, (input) => pattern.exec(input).pathname.groups.name.length)(size);
  },
  path: each(
    (index) => `src/../lib/part-${index}/index.test.js`,
    (input) => path.relative('/srv/app', path.resolve('/srv', path.join('app', path.dirname(input)))).length,
  ),
  headers: on(fields, (input) => [...new Headers(input)].length),
  'request-response': each(address, (input) => new Request(input).url.length + Response.json({ input }).status),
  'form-data': on(fields, async (input) => {
    const form = new FormData();
    for (const [name, value] of input) form.append(name, value);
    return (await new Response(form).formData()).get('field-4');
  }),
  'parse-args': sized(
    [5, 200],
    on(
      (size) => range(size).flatMap((index) => ['--tag', `t${index}`]),
      (args) => util.parseArgs({ args, options: { tag: { type: 'string', multiple: true } } }).values.tag.length,
    ),
  ),
  style: each(
    String,
    (input) => util.stripVTControlCharacters(util.styleText('red', input, { validateStream: false })).length,
  ),
};

const assert = require('node:assert/strict');
const { test } = require('node:test');

test('a blob copies its parts, and slices across them', async () => {
  const bytes = Buffer.from('cd');
  const blob = new Blob(['ab', bytes, new Blob(['é'])], { type: 'Text/Plain' });
  bytes.fill(0);
  (await blob.bytes()).fill(0);
  assert.deepEqual(
    [blob.size, blob.type, await blob.text(), await blob.slice(1, -2).text()],
    [6, 'text/plain', 'abcdé', 'bcd'],
  );
  const file = structuredClone(new File([blob], 'name', { lastModified: 5 }));
  assert.deepEqual([file.name, file.lastModified, await new Response(file.stream()).text()], ['name', 5, 'abcdé']);
});

test('headers are sorted and joined, except cookies, and stay single lines', () => {
  const headers = new Headers([
    ['B', ' 1 '],
    ['Set-Cookie', 'x=1'],
    ['a', '2'],
    ['b', '3'],
    ['set-cookie', 'y=2'],
  ]);
  assert.deepEqual(
    [...headers],
    [
      ['a', '2'],
      ['b', '1, 3'],
      ['set-cookie', 'x=1'],
      ['set-cookie', 'y=2'],
    ],
  );
  new Headers(headers).append('set-cookie', 'z=3');
  assert.deepEqual(headers.getSetCookie(), ['x=1', 'y=2']);
  for (const [name, value] of [
    ['a b', ''],
    ['a', 'x\r\ny: 1'],
    ['a', '€'],
  ])
    assert.throws(() => headers.set(name, value), TypeError);
});

test('a body is used once, whichever way it is reached', async () => {
  const response = Response.json({ a: 1 });
  const [viaText, viaStream] = [response.clone(), response.clone()];
  assert.deepEqual(await response.json(), { a: 1 });
  await assert.rejects(response.text(), TypeError);
  assert.ok(response.bodyUsed && response.body.locked);
  assert.ok(viaText.body instanceof ReadableStream);
  assert.equal(await viaText.text(), '{"a":1}');
  await viaStream.body.getReader().read();
  assert.throws(() => viaStream.clone(), TypeError);
  assert.equal(await new Response('\ufeffmarked').text(), 'marked');
});

test('a request takes the body of the one that it is made from', async () => {
  const first = new Request('http://localhost/', { method: 'post', body: new URLSearchParams({ a: 'b c' }) });
  const second = new Request(first, { redirect: 'manual' });
  assert.deepEqual([first.bodyUsed, second.method, (await second.formData()).get('a')], [true, 'POST', 'b c']);
  assert.throws(() => new Request('http://localhost/', { body: 'x' }), TypeError);
  assert.throws(() => new Request('http://localhost/', { method: 'PUT', body: new ReadableStream() }), /duplex/);
});

test('a form survives being a body, odd names included', async () => {
  const form = new FormData();
  form.append('quote"\r\nx: y', 'naïve');
  form.append('file', new Blob(['\r\n--\r\n'], { type: 'a/b' }), 'é";.txt');
  const parsed = await new Response(form).formData();
  assert.equal(parsed.get('quote"\r\nx: y'), 'naïve');
  const file = parsed.get('file');
  assert.deepEqual([file.name, file.type, await file.text()], ['é";.txt', 'a/b', '\r\n--\r\n']);
  const cut = new Response('--b\r\ncontent-disposition: form-data; name="a"\r\n\r\nv', {
    headers: { 'content-type': 'multipart/form-data; boundary=b' },
  });
  await assert.rejects(cut.formData(), TypeError);
});

test('a received form keeps its names as they were written, unlike an upload', async () => {
  const read = async (head, content = 'v', before = '') => {
    const body = `${before}--b\r\nContent-Disposition: form-data; ${head}\r\n\r\n${content}\r\n--b--`;
    const headers = { 'content-type': 'multipart/form-data; boundary=b' };
    const [[name, value]] = await new Response(body, { headers }).formData();
    return typeof value === 'string' ? [name, value] : [name, value.name, value.type, await value.text()];
  };
  const long = 'n'.repeat(20_000);
  assert.deepEqual(await read('name="a\\"; filename="../d\\\\x"'), ['a\\', '../d\\\\x', 'text/plain', 'v']);
  assert.deepEqual(await read('name="%0a%22%41"', ''), ['\n"%41', '']);
  assert.deepEqual(await read(`name="${long}"`, 'v', '\ufeff'), [long, 'v']);
  assert.deepEqual(await read('name=a\r\nContent-Transfer-Encoding: base64', 'aGk='), ['a', 'hi']);
  const repeated = "name=a; filename*=UTF-8''%C3%A9\r\nContent-Type: a/b\r\ncontent-type : c/d";
  assert.deepEqual(await read(repeated), ['a', 'é', 'c/d', 'v']);
  await assert.rejects(read('filename="x"'), { name: 'TypeError', message: 'Failed to parse body as FormData.' });
});

test('a long form of texts and files keeps its order, however its heads are spelt', async () => {
  const form = new FormData();
  for (let index = 0; index < 300; index++)
    form.append(`é${index}`, index % 200 ? 'ü'.repeat(index * 3) : new Blob(['x']));
  const encoded = new Response(form);
  const { headers } = encoded;
  const text = await encoded.text();
  const summary = (entries) => [...entries].map(([name, value]) => [name, value.size ?? value]);
  for (const body of [text, text.replaceAll('Content-Disposition', 'content-disposition')]) {
    assert.deepEqual(summary(await new Response(body, { headers }).formData()), summary(form));
  }
});

test('data: and blob: URLs need no network', async () => {
  const data = await fetch('data:text/x;base64,aGk=#part');
  assert.deepEqual([data.headers.get('content-type'), await data.text()], ['text/x', 'hi']);
  const url = URL.createObjectURL(new Blob(['abcdef']));
  assert.equal(await (await fetch(url, { headers: { range: 'bytes=1-2' } })).text(), 'bc');
  URL.revokeObjectURL(url);
  await assert.rejects(fetch(url), TypeError);
});

test('a media type is parsed and written anew, and of a repeated one the last counts', async () => {
  const cases = {
    'Text/Plain; Charset="UTF-8"': 'text/plain;charset=utf-8',
    'a/b;x': 'a/b',
    'a/b, c/d': 'c/d',
    'a/b;charset=x, a/b': 'a/b;charset=x',
    'a/b; c="d,e"': 'a/b;c="d,e"',
    '*/*': '',
  };
  for (const [given, type] of Object.entries(cases)) {
    assert.equal((await new Response('', { headers: { 'content-type': given } }).blob()).type, type);
  }
  const response = await fetch('data:Text/Plain; Charset="UTF-8";x;base64,YQ');
  assert.deepEqual([response.headers.get('content-type'), await response.text()], ['text/plain;charset=UTF-8', 'a']);
});

test('a blob of many parts holds them all in order, and streams them one by one', async () => {
  const large = new Uint8Array(700_000).fill(7);
  const detached = new Uint8Array(8);
  structuredClone(detached.buffer, { transfer: [detached.buffer] });
  const view = new DataView(Uint8Array.of(1, 2, 3, 4).buffer, 1, 2);
  const parts = ['', 'é\ud800', view, new Blob([]), large, new Blob(['in']), large, detached, large, 12, view.buffer];
  const expected = ['é\ufffd', [2, 3], large, 'in', large, large, '12', [1, 2, 3, 4]].map((part) => Buffer.from(part));
  const blob = new Blob(parts);
  const whole = Buffer.concat(expected);
  assert.deepEqual(Buffer.from(await blob.arrayBuffer()), whole);
  assert.deepEqual(Buffer.from(await blob.slice(3, -3).bytes()), whole.subarray(3, -3));
  assert.deepEqual(await Array.fromAsync(blob.stream(), (chunk) => Buffer.from(chunk)), expected);
});

test('blobs are deeply equal when their bytes are', () => {
  const blob = new Blob(['a', 'b']);
  assert.deepEqual(structuredClone(blob), blob);
  assert.deepEqual(new Blob(['xab']).slice(1), blob);
  assert.notDeepEqual(new Blob(['ac']), blob);
});

test('a blob of absurdly many parts is refused at once', () => {
  const holes = [];
  holes.length = 2 ** 32 - 1;
  assert.throws(() => new Blob(holes), { code: 'ERR_OUT_OF_RANGE' });
});

test('a body reads a stream to its end, whether its chunks wait or come later, and tells of its faults', async () => {
  const bodyOf = (late, type) =>
    new Response(
      new ReadableStream({
        type,
        start: (controller) => ['a', 'b'].forEach((text) => controller.enqueue(new TextEncoder().encode(text))),
        pull: (controller) => new Promise(setImmediate).then(() => late.shift()?.(controller)),
      }),
    );
  const [more, end] = [(controller) => controller.enqueue(Uint8Array.of(99)), (controller) => controller.close()];
  for (const type of [undefined, 'bytes']) {
    const response = bodyOf([more, more, end], type);
    assert.deepEqual([await response.text(), response.bodyUsed, response.body.locked], ['abcc', true, true]);
    await assert.rejects(bodyOf([more, (controller) => controller.error(new Error('lost'))], type).text(), /lost/);
  }
  await assert.rejects(bodyOf([(controller) => controller.enqueue('text'), end]).text(), /non-Uint8Array/);
});

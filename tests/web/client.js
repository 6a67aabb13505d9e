const { once } = require('node:events');
const http = require('node:http');
const { buffer } = require('node:stream/consumers');

/** Gives a function that makes a request to `port`: `call('POST /path', { headers, body })`. The path is sent as it is. */
function clientOf(port) {
  const open = (line, headers) => {
    const [path, method = 'GET'] = line.split(' ').reverse();
    return http.request({ host: '127.0.0.1', port, method, path, headers, agent: false });
  };
  async function call(line, { headers, body } = {}) {
    const [response] = await once(open(line, headers).end(body), 'response');
    const bytes = await buffer(response);
    const text = bytes.toString();
    const cookie = response.headers['set-cookie']?.[0].split(';')[0];
    return {
      status: response.statusCode,
      headers: response.headers,
      bytes,
      text,
      cookie,
      json: () => JSON.parse(text),
    };
  }
  return Object.assign(call, { open, port });
}

/** Serves `app` until the test ends. */
async function serve(t, app) {
  const server = app.set?.('env', 'test') ? app.listen(0, '127.0.0.1') : http.createServer(app).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close().closeAllConnections());
  return clientOf(server.address().port);
}

module.exports = { clientOf, serve };

// The JSON route of app.js, on node:http alone.

const server = require('node:http').createServer((req, res) => {
  const [, id] = /^\/users\/([^/?]+)/.exec(req.url);
  res.setHeader('Content-Type', 'application/json; charset=utf-8');
  res.end(JSON.stringify({ id: decodeURIComponent(id), name: 'user', roles: ['reader', 'writer'] }));
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));

const server = require('node:http').createServer((req, res) => {
  res.setHeader('Content-Type', 'application/json');
  res.end(JSON.stringify({ hello: req.url }));
});
server.listen({ port: 0, host: '127.0.0.1', backlog: 10_000 }, () => console.log(server.address().port));

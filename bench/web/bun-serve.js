// The JSON route of app.js, on Bun's own server and router. Unlike app.js it sends no ETag.

const { port } = globalThis.Bun.serve({
  hostname: '127.0.0.1',
  port: 0,
  routes: { '/users/:id': ({ params }) => Response.json({ id: params.id, name: 'user', roles: ['reader', 'writer'] }) },
});
console.log(String(port));

// Serves a site of linked pages, with redirects and dead links, and crawls it eight requests at a time.
import { once } from 'node:events';
import http from 'node:http';

const pageCount = process.argv[2] * 100;
const server = http.createServer((req, res) => {
  const [, kind, id] = req.url.split('/');
  if (kind === 'old') return res.writeHead(301, { location: `/page/${id}` }).end();
  if (id >= pageCount) return res.writeHead(404).end('No such page');
  res.setHeader('content-type', 'text/html; charset=utf-8');
  res.write(`<title>Página ${id}</title>${'<p>Some words of text.</p>'.repeat(100)}`);
  res.end(`<a href="../page/${id * 2 + 1}">one</a> <a href="/${id % 5 ? 'page' : 'old'}/${id * 2 + 2}#top">two</a>`);
});
await once(server.listen(0, '127.0.0.1'), 'listening');

const totals = { pages: 0, dead: 0, characters: 0 };
async function visit(url) {
  const response = await fetch(url, { headers: { accept: 'text/html' }, signal: AbortSignal.timeout(5000) });
  const html = await response.text();
  totals[response.ok ? 'pages' : 'dead']++;
  totals.characters += html.length;
  return Array.from(html.matchAll(/href="(.+?)"/g), ([, link]) => new URL(link, response.url));
}

const queue = [`http://127.0.0.1:${server.address().port}/page/0`];
while (queue.length > 0) queue.push(...(await Promise.all(queue.splice(0, 8).map(visit))).flat());
server.close().closeAllConnections();
console.log(JSON.stringify(totals));

// Writes a blog's posts, then builds it: pages with hashed names, compressed copies and an index.
import { createHash } from 'node:crypto';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import zlib from 'node:zlib';

const root = await fs.mkdtemp(path.join(os.tmpdir(), 'site-'));
for (let id = 0; id < process.argv[2] * 30; id++) {
  const file = path.join(root, 'posts', String(2000 + (id % 20)), `post-${id}.md`);
  const paragraph = `Café number ${id} is *very* good & has [a menu](/menu/${id}).\n\n`;
  await fs.mkdir(path.dirname(file), { recursive: true });
  await fs.writeFile(file, `# Post ${id}\n\n${paragraph.repeat(10 + (id % 40))}`);
}

const inline = (text) =>
  text
    .replaceAll('&', '&amp;')
    .replace(/\*(.+?)\*/g, '<em>$1</em>')
    .replace(
      /\[(.+?)]\((.+?)\)/g,
      (_, label, link) => `<a href="${new URL(link, 'https://blog.example')}">${label}</a>`,
    );
const block = (text) => (text.startsWith('# ') ? `<h1>${inline(text.slice(2))}</h1>` : `<p>${inline(text)}</p>`);

async function build(source) {
  const html = (await fs.readFile(source, 'utf8')).trim().split('\n\n').map(block).join('\n');
  const name = `${path.basename(source, '.md')}.${createHash('md5').update(html).digest('hex').slice(0, 8)}.html`;
  await fs.writeFile(path.join(root, 'public', name), html);
  await fs.writeFile(path.join(root, 'public', `${name}.gz`), await promisify(zlib.gzip)(html));
  return name;
}

await fs.mkdir(path.join(root, 'public'));
const sources = (await fs.readdir(root, { recursive: true })).filter((name) => name.endsWith('.md')).sort();
const pages = await Promise.all(sources.map((name) => build(path.join(root, name))));
await fs.rm(root, { recursive: true });
console.log(pages.length, createHash('sha1').update(pages.join()).digest('hex'));

// Draws how many times faster than Node each runtime is: `rondo bench/chart.js FIGURES.json [ROW[=LABEL]...] > chart.svg`.
// The file holds `{ row: { node, bun, deno, ours } }`, lower being better. With no ROW, every row is drawn.
const fs = require('node:fs');

const RUNTIMES = [
  { key: 'ours', title: 'Rondo', colour: '#d1432b' },
  { key: 'bun', title: 'Bun', colour: '#4477aa' },
  { key: 'deno', title: 'Deno', colour: '#88bbcc' },
  { key: 'node', title: 'Node.js', colour: '#aaaaaa' },
];
const [WIDTH, LEFT, RIGHT, TOP, BAR, GAP] = [820, 270, 50, 56, 11, 12];

const escape = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
const label = (x, y, text, attributes = '') => `<text x="${x}" y="${y}" ${attributes}>${escape(text)}</text>`;
const box = (x, y, width, colour) => `<rect x="${x}" y="${y}" width="${width}" height="${BAR - 1}" fill="${colour}"/>`;

function readRows(file, choices) {
  // The decoder drops a byte order mark.
  const figures = JSON.parse(new TextDecoder().decode(fs.readFileSync(file)));
  return (choices.length > 0 ? choices : Object.keys(figures)).map((choice) => {
    const [, name, title = name] = /^([^=]*)(?:=(.*))?$/s.exec(choice);
    const row = figures[name];
    if (!(row?.node > 0)) throw new Error(`${file} has no figure of Node's for ${name}`);
    const measured = RUNTIMES.filter(({ key }) => row[key] > 0);
    return { title, bars: measured.map(({ key, colour }) => ({ colour, ratio: row.node / row[key] })) };
  });
}

function draw(rows) {
  const scale = (WIDTH - LEFT - RIGHT) / Math.max(...rows.flatMap(({ bars }) => bars.map(({ ratio }) => ratio)));
  const shapes = RUNTIMES.flatMap(({ title, colour }, index) => [
    box(LEFT + index * 90, 32, BAR - 1, colour),
    label(LEFT + index * 90 + 15, 41, title),
  ]);
  let y = TOP;
  for (const { title, bars } of rows) {
    shapes.push(label(LEFT - 10, y + (bars.length * BAR) / 2 + 4, title, 'text-anchor="end"'));
    for (const { colour, ratio } of bars) {
      const width = Math.round(ratio * scale);
      shapes.push(box(LEFT, y, width, colour), label(LEFT + width + 4, y + 9, ratio.toFixed(2), 'font-size="10"'));
      y += BAR;
    }
    y += GAP;
  }
  const heading = 'Times better than Node.js (longer is better)';
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${y}" width="${WIDTH}" role="img"`,
    `  font-family="sans-serif" font-size="12" fill="#222"><title>${heading}</title>`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    label(LEFT, 20, heading, 'font-size="14" font-weight="bold"'),
    ...shapes,
    '</svg>',
  ].join('\n');
}

const [file, ...choices] = process.argv.slice(2);
if (!file) throw new Error('Name a JSON file of figures');
console.log(draw(readRows(file, choices)));

/** How much dearer a unit of work may be in a large job than in a small one: caches alone explain this much. */
const MOST_GROWTH = 2;

/** Two runs of one program differ by this much. Such a row is listed, but does not fail the run. */
const LEVEL = 0.97;

const isFigure = (value) => typeof value === 'number';
const labelOf = ({ name, size, tag = size }) => (tag === undefined ? name : `${name} ${tag}`);
const median = (figures) => figures.toSorted((one, other) => one - other)[figures.length >> 1];
const geometricMean = (ratios) => Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);

function show(value) {
  if (!isFigure(value)) return value ?? '';
  if (Number.isNaN(value)) return '';
  return value >= 1000 ? value.toFixed(0) : value.toPrecision(3);
}

function line(label, unit, cells, flags = []) {
  const columns = cells.map((cell) => show(cell).padStart(9)).join('');
  return `${label.padEnd(42)}${unit.padEnd(6)}${columns}  ${flags.join(', ')}`.trimEnd();
}

/** How many times better than Node, and than the best peer, we are. `NaN` where there is no telling. */
function advantages({ figures: { ours, ...peers }, higherIsBetter }) {
  const over = (theirs) => (higherIsBetter ? ours / theirs : theirs / ours);
  const ratios = Object.values(peers).filter(isFigure).map(over);
  return { overNode: over(peers.node), overBest: ratios.length > 0 ? Math.min(...ratios) : NaN };
}

/** The cost of a unit of work, as a multiple of that in the smallest job of the same name. */
function growth(row, rows, runtime) {
  const smallest = rows.find(({ name }) => name === row.name);
  if (row === smallest) return NaN;
  return row.figures[runtime] / row.size / (smallest.figures[runtime] / smallest.size);
}

const growsTooFast = (rows) => rows.some((row) => growth(row, rows, 'ours') > MOST_GROWTH);

class Report {
  #names;
  #rows = [];

  constructor(names) {
    this.#names = names;
    const headings = names.map((name) => (name === 'ours' ? 'rondo' : name));
    console.log(line('', '', [...headings, 'x node', 'x best', 'growth', "node's"]));
  }

  add(rows) {
    for (const row of rows) {
      const { overNode, overBest } = advantages(row);
      const growths = ['ours', 'node'].map((runtime) => growth(row, rows, runtime));
      const flags = [
        Number.isNaN(overNode) && 'NOT COMPARED',
        overNode < LEVEL && 'SLOWER THAN NODE',
        growths[0] > MOST_GROWTH && 'GROWS FASTER THAN ITS JOB',
      ].filter(Boolean);
      const cells = [...this.#names.map((name) => row.figures[name]), overNode, overBest, ...growths];
      const notes = overNode >= LEVEL && overNode < 1 ? [...flags, 'level with Node'] : flags;
      const text = line(labelOf(row), row.unit, cells, notes);
      this.#rows.push({ ...row, overNode, overBest, text, isListed: notes.length > 0, isFlagged: flags.length > 0 });
      console.log(text);
    }
  }

  /** Prints the means and the flagged rows, worst first. Whether there were none. */
  finish() {
    const compared = this.#rows.filter(({ overNode }) => overNode > 0);
    const [overNode, overBest] = ['overNode', 'overBest'].map((key) => geometricMean(compared.map((row) => row[key])));
    const flagged = this.#rows.filter(({ isFlagged }) => isFlagged);
    console.log(`\nGeometric mean of ${compared.length} rows: ${show(overNode)} x node, ${show(overBest)} x best.`);
    console.log(`${flagged.length} flagged.`);
    const listed = this.#rows.filter(({ isListed }) => isListed);
    for (const { text } of listed.sort((one, other) => (one.overNode || 0) - (other.overNode || 0))) console.log(text);
    return flagged.length === 0;
  }

  /** `{ row: { runtime: figure } }`, which chart.js draws. Lower is better throughout, so rates are inverted. */
  toJSON() {
    const entry = (row) => {
      const figures = Object.entries(row.figures).filter(([, figure]) => isFigure(figure));
      const costs = figures.map(([name, figure]) => [name, row.higherIsBetter ? 1 / figure : figure]);
      return [labelOf(row), Object.fromEntries(costs)];
    };
    return Object.fromEntries(this.#rows.map(entry));
  }
}

module.exports = { growsTooFast, median, Report };

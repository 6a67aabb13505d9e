// A process that loads a framework and ends: with every runtime's cache of compiled code empty, then filled.
const { scratchFolder } = require('../inputs.cjs');

const RUNS = 3;

function job(names) {
  return {
    name: `load ${names.join('+')}`,
    sample(runtime) {
      const caches = Array.from({ length: RUNS }, scratchFolder);
      const runOnEach = () =>
        caches.map((cache) => runtime.run(['servers/load.cjs', ...names], { HOME: cache, XDG_CACHE_HOME: cache }));
      const [cold, warm] = [runOnEach(), runOnEach()];
      if ([...cold, ...warm].includes(undefined)) return undefined;
      const row = (tag, outcomes) => {
        const times = outcomes.map(({ milliseconds }) => milliseconds).sort((one, other) => one - other);
        return { name: this.name, tag, unit: 'ms', figure: times[RUNS >> 1] };
      };
      return { result: cold[0].line + warm[0].line, rows: [row('cold', cold), row('warm', warm)] };
    },
  };
}

module.exports = [['express'], ['fastify'], ['express', 'fastify']].map(job);

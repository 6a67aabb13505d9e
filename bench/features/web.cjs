// rondo:web beside the same application on Express, with its client in the process. bench/web times the server alone.
const fs = require('node:fs');
const http = require('node:http');
const { bytes, count, listen, records, scratchFolder, sized } = require('../inputs.cjs');
const { requirePackage } = require('../packages.cjs');

const serving = (setUp) => async (size) => {
  const framework = process.versions.rondo ? require('rondo:web') : requirePackage('express');
  const app = framework();
  const { body, ...request } = setUp(app, size, framework);
  const options = { host: '127.0.0.1', port: await listen(http.createServer(app)), ...request };
  return () => new Promise((resolve) => http.request(options, resolve).end(body)).then(count);
};

// An exchange runs much code, once, so the optimiser needs longer.
exports.firstWarmUp = 300;
exports.sizes = [5, 500];
exports.cases = {
  routes: serving((app, size) => {
    for (const { id } of records(size)) app.get(`/kind-${id}/:name`, (req, res) => res.json(req.params));
    return { path: `/kind-${size - 1}/first` };
  }),
  'json-body': serving((app, size, framework) => {
    app.post('/', framework.json(), (req, res) => res.json(req.body.reverse()));
    return { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(records(size)) };
  }),
  static: sized(
    [2000, 1_000_000],
    serving((app, size, framework) => {
      const folder = scratchFolder();
      fs.writeFileSync(`${folder}/file.bin`, bytes(size));
      app.use(framework.static(folder));
      return { path: '/file.bin' };
    }),
  ),
};

'use strict';
const fs = require('node:fs');
const path = require('node:path');

const fixturePath = (name) => path.join(__dirname, 'fixtures', name);
const fixture = (name) => fs.readFileSync(fixturePath(name));
const identity = (name) => ({ key: fixture(`${name}.key`), cert: fixture(`${name}.crt`) });

module.exports = { ca: fixture('authority.crt'), fixture, fixturePath, identity };

// Real npm packages doing real work.
const path = require('node:path');
const { testCases } = require('../behaviour/cases.js');

testCases(path.join(__dirname, 'fixtures/apps'));

// Small programs, each on a point where runtimes have hurt their users.
const path = require('node:path');
const { testCases } = require('./cases.js');

testCases(path.join(__dirname, 'fixtures'));

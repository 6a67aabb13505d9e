const { requirePackage } = require('../packages.cjs');

const applications = process.argv.slice(2).map((name) => requirePackage(name)());
console.log(applications.map((application) => typeof application.listen).join());

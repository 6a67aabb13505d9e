/** From the node_modules that holds the peers. */
exports.requirePackage = (name) => require(`${process.env.BENCH_PACKAGES ?? `${__dirname}/node_modules`}/${name}`);

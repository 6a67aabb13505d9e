// The size is a number of modules or scripts.
const fs = require('node:fs');
const { pathToFileURL } = require('node:url');
const vm = require('node:vm');
const { inLongWindows, range, scratchFolder, sized, times } = require('../inputs.cjs');

/** Each operation loads files that no operation has loaded before: a folder is renamed, as a link would be resolved. */
const graph = (extension, leaf, root, load) => (size) => {
  let [folder, generation] = [scratchFolder(), 0];
  const base = folder;
  const files = range(size).map((index) => `./part-${index}.${extension}`);
  files.forEach((file, index) => fs.writeFileSync(`${folder}/${file}`, leaf(index)));
  fs.writeFileSync(`${folder}/index.${extension}`, root(files));
  return () => {
    fs.renameSync(folder, (folder = `${base}-${generation++}`));
    return load(`${folder}/index.${extension}`);
  };
};

const body = (index, type = '') => `function part(a${type}) { return [a, ${index}].reduce((x, y) => x + y); }\n`;
const imports = (files) =>
  `${files.map((file, index) => `import p${index} from '${file}';\n`).join('')}export default p${files.length - 1}(1);`;
const importDefault = async (file) => (await import(pathToFileURL(file))).default;

exports.sizes = [5, 100];
exports.cases = {
  require: graph(
    'cjs',
    (index) => `module.exports = ${body(index)}`,
    (files) => `module.exports = [${files.map((file) => `require('${file}')`)}].at(-1)(1);`,
    require,
  ),
  import: graph('mjs', (index) => `export default ${body(index)}`, imports, importDefault),
  'import-typescript': graph('mts', (index) => `export default ${body(index, ': number')}`, imports, importDefault),
  'require-again': times(() => Object.keys(require('../packages.cjs')).length + require('node:path').sep.length),
  'vm-script': times((index) => new vm.Script(`${index} + 1`).runInThisContext()),
  'vm-globals'(size) {
    const [context, script] = [vm.createContext({ total: 0, step: 2 }), new vm.Script('total = step * step')];
    return times(() => script.runInContext(context))(size);
  },
  'vm-function': (size) =>
    times(vm.runInNewContext('(index) => (latest = Math.max(index, least))', { least: 1 }))(size),
  'vm-context': sized([1, 10], inLongWindows(times((index) => vm.runInNewContext('index + 1', { index })))),
};

// Finds views, and renders them with includes and layouts.

import * as sources from 'binding:modules';
import { invalidArgValue, invalidState } from '../../internal/errors/common.ts';
import { stat } from '../../internal/fs/status-operations.ts';
import { dirname, extname, resolve } from '../../internal/path/posix.ts';
import { validateString } from '../../internal/validators.ts';
import defer * as modules from '../../node/module.ts';
import type { Locals, Rendered } from '../response.ts';
import type { Settings } from '../settings.ts';
import { toAbsolutePath } from '../text.ts';
import { type Template, compileTemplate } from './template.ts';

export type Engine = (path: string, locals: Locals, done: Rendered) => void;

const OWN_EXTENSIONS = new Set(['.ejs', '.html']);
const DEEPEST_NESTING = 100;
/** Names may come from requests, and many can lead to one file. */
const MOST_NAMES = 10_000;

const isFile = (path: string) => !path.includes('\0') && stat(undefined, path, { throwIfNoEntry: false })?.isFile();

export class Views {
  readonly #settings: Settings;
  readonly #engines: Record<string, Engine>;
  readonly #roots: string[];
  readonly #extension: string;
  readonly #paths = new Map<string, string>();
  readonly #templates = new Map<string, Template>();

  constructor(settings: Settings, engines: Record<string, Engine>) {
    this.#settings = settings;
    this.#engines = engines;
    this.#roots = [settings.values.views].flat().map((root) => toAbsolutePath(root, 'views'));
    this.#extension = String(settings.values['view engine']).replace(/^\.?/, '.');
  }

  /** An include is looked for beside the template `from` first. */
  #find(name: string, from = ''): string | undefined {
    validateString(name, 'name');
    const key = from === '' ? name : `${from}\0${name}`;
    const known = this.#paths.get(key);
    if (known !== undefined) return known;
    const extension = extname(from) || this.#extension;
    const names = extname(name) === '' ? [name + extension, `${name}/index${extension}`] : [name, name + extension];
    // As in EJS, an include that begins with a slash starts from the views' folder.
    const folders = from === '' || name.startsWith('/') ? this.#roots : [dirname(from), ...this.#roots];
    const places = folders.flatMap((folder) => names.map((each) => resolve(folder, from === '' ? each : `./${each}`)));
    const path = [...places, ...names.filter((each) => each.startsWith('/'))].find(isFile);
    if (path !== undefined && this.#settings.digest.cachesViews && this.#paths.size < MOST_NAMES)
      this.#paths.set(key, path);
    return path;
  }

  #require(name: string, from?: string): string {
    const path = this.#find(name, from);
    if (path === undefined)
      throw new Error(`Failed to lookup view "${name}" in views directory "${this.#roots.join('" or "')}"`);
    return path;
  }

  has(name: string): boolean {
    return this.#find(name) !== undefined;
  }

  #template(path: string): Template {
    let template = this.#templates.get(path);
    template ??= compileTemplate(sources.readSource(path), path);
    if (this.#settings.digest.cachesViews) this.#templates.set(path, template);
    return template;
  }

  /** `layout` wraps the result, unless the template names another. */
  #run(path: string, locals: Locals, layout: string | undefined, depth: number): string {
    if (depth > DEEPEST_NESTING) throw invalidState(`includes or layouts nest over ${DEEPEST_NESTING} deep at ${path}`);
    let layoutLocals: Locals | undefined;
    const html = this.#template(path)({
      __proto__: null,
      ...locals,
      locals,
      include: (name: string, more?: Locals) =>
        this.#run(this.#require(name, path), more ? { ...locals, ...more } : locals, undefined, depth + 1),
      layout: (name: string | false, more?: Locals) => {
        layout = name ? this.#require(name, path) : undefined;
        layoutLocals = more;
      },
    });
    return layout === undefined
      ? html
      : this.#run(layout, { ...locals, ...layoutLocals, body: html }, undefined, depth + 1);
  }

  /** Data can come from a client, so a layout that it names must be a view. */
  #layoutFor({ layout = this.#settings.values['view layout'] }: Locals): string | undefined {
    if (!layout) return undefined;
    const path = this.#require(layout as string);
    if (!this.#roots.some((root) => path.startsWith(`${root}/`)))
      throw invalidArgValue('layout', layout, 'must be in the views directory');
    return path;
  }

  /** A package of the extension's name serves as its engine, as in Express. */
  #engineFor(path: string): Engine | undefined {
    const extension = extname(path).toLowerCase();
    if (extension in this.#engines || OWN_EXTENSIONS.has(extension)) return this.#engines[extension];
    if (extension !== this.#extension)
      throw invalidState(`no engine renders "${extension}" files; add one with app.engine()`);
    const engine = (modules.default.createRequire(path)(extension.slice(1)) as { __express?: Engine }).__express;
    if (typeof engine !== 'function') throw invalidState(`the package "${extension.slice(1)}" is no view engine`);
    return (this.#engines[extension] = engine);
  }

  render(name: string, locals: Locals, done: Rendered): void {
    let html;
    try {
      const path = this.#require(name);
      const engine = this.#engineFor(path);
      if (engine !== undefined) return engine(path, { cache: this.#settings.digest.cachesViews, ...locals }, done);
      html = this.#run(path, locals, this.#layoutFor(locals), 0);
    } catch (error) {
      return done(error);
    }
    done(null, html);
  }
}

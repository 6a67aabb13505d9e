// Packages make a Tracing as they load, and enable it only when asked to. Only that is refused.

import { defineError } from '../internal/errors/coded.ts';
import { notBuilt } from '../internal/errors/common.ts';
import { validateObject, validateStringArray } from '../internal/validators.ts';

const noCategory = defineError(TypeError, 'ERR_TRACE_EVENTS_CATEGORY_REQUIRED', 'At least one category is required');

class Tracing {
  readonly enabled = false;
  readonly categories: string;

  constructor(categories: string[]) {
    this.categories = categories.join(',');
  }

  enable(): never {
    throw notBuilt('Enabling trace events');
  }

  disable(): void {}
}

function createTracing(options: { categories?: unknown }): Tracing {
  validateObject(options, 'options');
  validateStringArray(options.categories, 'options.categories');
  if (options.categories.length === 0) throw noCategory();
  return new Tracing(options.categories);
}

export default { createTracing, getEnabledCategories: (): undefined => undefined };

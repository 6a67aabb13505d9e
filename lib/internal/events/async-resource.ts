// An emitter whose listeners run in the async context in which it was made.

import { AsyncResource } from '../async/async-resource.ts';
import { validateString } from '../validators.ts';
import { type EmitterOptions, EventEmitter, type EventName } from './emitter.ts';

type Options = EmitterOptions & { name?: string; triggerAsyncId?: number; requireManualDestroy?: boolean };

class EventEmitterReferencingAsyncResource extends AsyncResource {
  #owner: EventEmitter;

  constructor(owner: EventEmitter, name: string, options?: Options) {
    super(name, options);
    this.#owner = owner;
  }

  get eventEmitter(): EventEmitter {
    return this.#owner;
  }
}

export class EventEmitterAsyncResource extends EventEmitter {
  #resource: EventEmitterReferencingAsyncResource;

  constructor(nameOrOptions?: string | Options) {
    const options = typeof nameOrOptions === 'string' ? { name: nameOrOptions } : nameOrOptions;
    if (new.target === EventEmitterAsyncResource) validateString(options?.name, 'options.name');
    super(options);
    this.#resource = new EventEmitterReferencingAsyncResource(this, options?.name || new.target.name, options);
  }

  override emit(name: EventName, ...values: unknown[]): boolean {
    return this.#resource.runInAsyncScope(() => super.emit(name, ...values)) as boolean;
  }

  emitDestroy(): void {
    this.#resource.emitDestroy();
  }

  get asyncId(): number {
    return this.#resource.asyncId();
  }

  get triggerAsyncId(): number {
    return this.#resource.triggerAsyncId();
  }

  get asyncResource(): EventEmitterReferencingAsyncResource {
    return this.#resource;
  }
}

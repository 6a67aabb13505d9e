import { Transform } from '../../internal/stream/transform.ts';
import type { TestEvent } from '../../internal/test/events.ts';
import { createFormatter } from '../../internal/test/reporting.ts';

function asGenerator(name: string) {
  return async function* reporter(source: AsyncIterable<TestEvent>): AsyncGenerator<string> {
    const format = createFormatter(name);
    for await (const event of source) yield* [format(event)].filter(Boolean);
    yield format();
  };
}

/** Works with and without `new`. */
function asTransform(name: string) {
  return function reporter(): Transform {
    const format = createFormatter(name);
    return new Transform({
      writableObjectMode: true,
      transform: (event, _encoding, done) => done(null, format(event as TestEvent)),
      flush: (done) => done(null, format()),
    });
  };
}

export default {
  dot: asGenerator('dot'),
  junit: asGenerator('junit'),
  spec: asTransform('spec'),
  tap: asGenerator('tap'),
  lcov: asTransform('lcov'),
};

import { Assert, assertions, makeOk, strictForms } from '../internal/assert/assertions.ts';

const strict = Object.assign(makeOk('strict'), assertions, strictForms, { Assert });

export default Object.assign(makeOk('assert'), assertions, { strict: Object.assign(strict, { strict }), Assert });

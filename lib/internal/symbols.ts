// Symbols that several families share. Importing this loads nothing else.

/** The method by which an object prints itself. */
export const kInspect: unique symbol = Symbol.for('nodejs.util.inspect.custom');

/** A function's own promise form. */
export const kCustomPromisify: unique symbol = Symbol.for('nodejs.util.promisify.custom');

/** The library passes this to constructors that scripts may not call, or not in that way. */
export const kPermit: unique symbol = Symbol('permit');

/** A method that gives an object's private state, without which deep comparison would find all of its class equal. */
export const kComparable: unique symbol = Symbol('comparable');

/** On a request listener: the classes from which node:http is to make its messages, to spare changing their prototypes. */
export const kMessageClasses: unique symbol = Symbol('messageClasses');

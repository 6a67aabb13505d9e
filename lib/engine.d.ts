// V8's additions to the language.

interface ErrorConstructor {
  stackTraceLimit: number;
  captureStackTrace(target: object, above?: Function): void;
}

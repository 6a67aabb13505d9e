/** Keeps the loop alive until it is closed. Once a save has settled, `onChange` gets the added paths that it touched. */
export function open(onChange: (paths: string[]) => void): number;

/** `path` is absolute, and need not exist. A tree takes in everything below it. */
export function add(id: number, path: string, isTree: boolean): void;
export function close(id: number): void;

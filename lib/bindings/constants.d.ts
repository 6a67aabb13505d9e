// Plain data, made when the library is built: unlike a binding, it can be read inside the snapshot.

export const errors: [errno: number, name: string, message: string][];
export const errno: Record<string, number>;
export const signals: Record<string, number>;
export const fs: Record<string, number>;
export const dlopen: Record<string, number>;
export const platform: string;
export const arch: string;
/** The name of each file in `lib/node`. */
export const builtinModules: string[];

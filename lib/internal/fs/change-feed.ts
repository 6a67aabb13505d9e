// Shares the system's watches among watchers, and watches whole trees.

import * as native from 'binding:fs';
import { Buffer } from '../buffer/buffer.ts';
import type { Path } from './arguments.ts';
import { type Dirent, joinPath, readdir } from './listing.ts';

export type Listener = (name: Buffer, isEdit: boolean, isDirectory: boolean) => void;
export type Stop = () => void;

const listenersByWatch = new Map<number, Set<Listener>>();

const dispatch: native.OnChange = (watch, name, isEdit, isDirectory) => {
  const listeners = listenersByWatch.get(watch);
  for (const listener of Array.from(listeners ?? [])) {
    if (listeners!.has(listener)) listener(Buffer.from(name), isEdit, isDirectory);
  }
};

export function watchOne(path: Path, listener: Listener): Stop {
  const watch = native.watch(path, dispatch);
  const listeners = listenersByWatch.get(watch) ?? new Set();
  listenersByWatch.set(watch, listeners.add(listener));
  return () => {
    if (!listeners.delete(listener) || listeners.size > 0) return;
    listenersByWatch.delete(watch);
    native.unwatch(watch);
  };
}

interface TreeObserver {
  /** `name` is relative to the root. */
  report: Listener;
  skips(name: Buffer): boolean;
  fail(error: Error): void;
}

const isGone = (error: unknown) => ['ENOENT', 'ENOTDIR'].includes((error as { code: string }).code);

/** Watches each folder below `root`, also those that come later. Links are not followed. */
export function watchTree(root: Path, observer: TreeObserver): Stop {
  /** `found` collects what is already in a folder that has just appeared. */
  function watchFolder(relative: Buffer, found?: Buffer[]): Stop {
    const path = relative.length === 0 ? root : joinPath(root, relative);
    const children = new Map<string, Stop>();
    const descend = (name: Buffer, inside?: Buffer[]) => {
      const below = joinPath(relative, name) as Buffer;
      try {
        if (!observer.skips(below)) children.set(name.toString('latin1'), watchFolder(below, inside));
      } catch (error) {
        if (!isGone(error)) throw error;
      }
    };
    const stopOwn = watchOne(path, (name, isEdit, isDirectory) => {
      // A folder's own fate is told by its parent.
      if (name.length === 0) return relative.length === 0 ? observer.report(name, isEdit, isDirectory) : undefined;
      const names = [joinPath(relative, name) as Buffer];
      if (isDirectory && !isEdit) {
        const key = name.toString('latin1');
        children.get(key)?.();
        children.delete(key);
        try {
          descend(name, names);
        } catch (error) {
          return observer.fail(error as Error);
        }
      }
      for (const each of names) observer.report(each, isEdit, false);
    });
    const stop = () => {
      stopOwn();
      for (const stopChild of children.values()) stopChild();
    };
    try {
      for (const entry of readdir(undefined, path, { encoding: 'buffer', withFileTypes: true }) as Dirent[]) {
        found?.push(joinPath(relative, entry.name) as Buffer);
        if (entry.isDirectory()) descend(entry.name as Buffer, found);
      }
    } catch (error) {
      if (isGone(error)) return stop;
      stop();
      throw error;
    }
    return stop;
  }
  return watchFolder(Buffer.alloc(0));
}

import { execFileSync, execSync, spawnSync } from '../internal/child/blocking.ts';
import { ChildProcess } from '../internal/child/child-process.ts';
import { exec, execFile } from '../internal/child/exec.ts';
import { fork, spawn } from '../internal/child/spawn.ts';

export default { ChildProcess, exec, execFile, execFileSync, execSync, fork, spawn, spawnSync };

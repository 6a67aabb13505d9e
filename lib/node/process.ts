import { process } from '../internal/process/process.ts';

export default process;

import { os } from '../internal/os/os.ts';

export default os;

import { console } from '../internal/console/global.ts';

export default console;

import { MainModule } from '../internal/modules/main.ts';

export default MainModule;

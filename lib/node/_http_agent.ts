import { agents } from '../internal/http/agent.ts';

export default agents;

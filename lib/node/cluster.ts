import defer * as primary from '../internal/cluster/primary.ts';
import { isClusterWorker } from '../internal/cluster/role.ts';
import defer * as worker from '../internal/cluster/this-worker.ts';

export default isClusterWorker() ? worker.cluster : primary.cluster;

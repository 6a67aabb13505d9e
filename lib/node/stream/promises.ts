import { finishedPromise } from '../../internal/stream/finished.ts';
import { pipelinePromise } from '../../internal/stream/pipeline.ts';

export default { finished: finishedPromise, pipeline: pipelinePromise };

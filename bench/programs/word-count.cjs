// Counts the words of many documents on a pool of two workers.
const { once } = require('node:events');
const { isMainThread, parentPort, Worker } = require('node:worker_threads');

function countWords(document) {
  const counts = new Map();
  for (const [word] of document.toLowerCase().matchAll(/\p{L}+/gu)) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

function* documents(count) {
  for (let id = 0; id < count; id++) {
    yield Array.from({ length: 300 }, (_, index) => `Über${((id + index * index) % 900).toString(36)}`).join(' ');
  }
}

async function main() {
  const [waiting, totals] = [documents(process.argv[2] * 100), new Map()];
  const work = async (worker) => {
    for (const document of waiting) {
      worker.postMessage(document);
      const [counts] = await once(worker, 'message');
      for (const [word, count] of counts) totals.set(word, (totals.get(word) ?? 0) + count);
    }
    await worker.terminate();
  };
  await Promise.all([new Worker(__filename), new Worker(__filename)].map(work));
  console.log(totals.size, totals.get('über'));
}

if (isMainThread) main();
else parentPort.on('message', (document) => parentPort.postMessage(countWords(document)));

// The classic cluster program: a worker for each core, all on one port.
const cluster = require('node:cluster');
const http = require('node:http');
const os = require('node:os');

if (cluster.isMaster) {
  for (let i = 0; i < os.cpus().length; i++) cluster.fork();
  cluster.on('online', (worker) => console.log(`Worker ${worker.process.pid} is online`));
  cluster.on('listening', (worker, { port }) => console.log(`Worker ${worker.process.pid} listens on port ${port}`));
  cluster.on('exit', (worker, code, signal) => {
    console.log(`Worker ${worker.process.pid} ended with ${signal ?? code}; starting another`);
    cluster.fork();
  });
} else {
  http.createServer((req, res) => res.end(`Hello from worker ${process.pid}\n`)).listen(process.env.PORT ?? 8888);
}

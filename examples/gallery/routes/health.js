export const GET = (_req, res) => res.json({ pid: process.pid });

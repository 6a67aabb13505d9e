import { setTimeout as delayed } from 'node:timers/promises';
import * as Pictures from '../models/pictures.js';

function totals(pictures) {
  return { count: pictures.length, bytes: pictures.reduce((sum, { size }) => sum + size, 0) };
}

/** The delays stand in for slow services, so that the pagelets can be seen to come in their own time. */
export function index(req, res) {
  const all = Pictures.list(req.session.user);
  res.bigPipe('dashboard/index', {
    totals: { view: 'dashboard/totals', data: async () => delayed(900, totals(await all)) },
    formats: {
      view: 'dashboard/formats',
      data: async () => delayed(500, { groups: Object.groupBy(await all, ({ format }) => format) }),
    },
    recent: {
      view: 'dashboard/recent',
      data: async () => delayed(100, { pictures: (await all).slice(0, 4) }),
      fallback: '<p class="quiet">The newest pictures could not be loaded.</p>',
    },
  });
}
